"""The config's `news` section, and the model behind each name in the tables."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    field_validator,
    model_validator,
)

from slantlab.io.names import plain_name
from slantlab.io.settings import Distinct, Encoding, Name, NotEmpty, Strict, unknown
from slantlab.news.models.catalogue import ARCHITECTURES, OBJECTIVES, Component, reads_words
from slantlab.news.models.settings import (
    KS,
    CalibrationSettings,
    Recipe,
    RecommenderSettings,
    Schedule,
    SemanticSettings,
    StabilisedSettings,
    Values,
)
from slantlab.news.scoring.choice import Scale, parse_scale
from slantlab.pipeline.presets import ABLATIONS, PRESETS

# The models that are an objective around a `base`, and that objective.
DEBIASING = {"debiased": "adversarial", "stabilised": "stabilised", "adversarial": "adversarial"}
BUILT_IN = (*ARCHITECTURES, *DEBIASING, "calibrated")


class Base(Strict):
    base: Name = "nrms"


class Overrides(Base, CalibrationSettings, StabilisedSettings, Schedule, SemanticSettings):
    """Any of the built-in settings, and those of the user's own models."""

    model_config = ConfigDict(extra="allow")

    def given(self) -> Values:
        return self.model_dump(exclude_unset=True, exclude={"model"})


class Variant(Overrides):
    model: Name


@dataclass(frozen=True)
class Reported:
    """A name in the tables. It has either a `recipe` to train it by, or a `calibration`.

    `kind` is the built-in or own model that it is a variant of, and `values` are its settings.
    """

    kind: str
    values: Values
    recipe: Recipe | None = None
    calibration: CalibrationSettings | None = None
    swept: str | None = None

    @property
    def wraps(self) -> str:
        """The model that it debiases or calibrates, if any."""
        return str(self.values.get("base", ""))


class TableData(Strict):
    log: str
    news: str
    histories: str | None = None
    test_from: str | None = None
    encoding: Encoding = "utf-8"
    columns: dict[str, str | list[str]] = {}

    @field_validator("test_from", mode="before")
    @classmethod
    def _as_text(cls, value: object) -> object:
        """YAML reads a date as a date."""
        return value if value is None else str(value)


class Feedback(Strict):
    models: Annotated[list[Name], Distinct, NotEmpty] | None = None
    rounds: PositiveInt = 10
    readers: int = Field(1500, ge=10)


def _table_or_name(data: object) -> object:
    """So that a fault in its keys is told once, and not for each form that `data` may have."""
    return TableData.model_validate(data) if isinstance(data, dict) else data


class NewsStudy(Strict):
    data: Annotated[str | TableData, BeforeValidator(_table_or_name)]
    scorer: str | None = None
    scale: (
        Annotated[Scale, BeforeValidator(parse_scale, json_schema_input_type=str | Scale)] | None
    ) = None
    attributes: Annotated[list[Annotated[str, AfterValidator(plain_name)]], Distinct] = []
    word_vectors: str = "glove"
    encoder: str | None = None
    triples: str | None = None
    sentiments: dict[Name, str] = {}
    preset: Literal["paper", "fast", "quick"] = "paper"
    models: Annotated[list[Name], Distinct, NotEmpty] | None = None
    own_models: dict[Name, str] = {}
    seeds: Annotated[list[NonNegativeInt], Distinct, NotEmpty] = [0, 1, 2, 3, 4]
    settings: Overrides = Field(default_factory=Overrides)
    variants: dict[Name, Variant] = {}
    sweeps: dict[str, Annotated[list[float], Distinct]] = {}
    strengths: Annotated[list[float], Distinct] = [0.25, 0.5, 0.75]
    k: list[PositiveInt] = [20, 200]
    users: PositiveInt = 10_000
    feedback: Feedback | None = None

    @property
    def ks(self) -> list[int]:
        return sorted({*self.k, *KS})

    @cached_property
    def architectures(self) -> dict[str, Component]:
        return ARCHITECTURES | {name: _own_entry(file) for name, file in self.own_models.items()}

    @property
    def _default_models(self) -> list[str]:
        baselines = [
            name
            for name, entry in ARCHITECTURES.items()
            if reads_words(entry.reads) or (self.encoder and "vectors" in entry.reads)
        ]
        return [*baselines, "debiased", "stabilised", "calibrated"]

    @cached_property
    def reported(self) -> dict[str, Reported]:
        """Every name in the tables but `random`."""
        names = self.models or [*self._default_models, *ABLATIONS, *self.own_models, *self.variants]
        names = [*names, *((self.feedback and self.feedback.models) or [])]
        reported = {name: self.resolve(name) for name in names if name != "random"}
        sweeps = [("debiased", key, values) for key, values in self.sweeps.items()]
        if any(self.sweeps.values()):
            reported.setdefault("debiased", self.resolve("debiased"))
        if "calibrated" in reported:
            sweeps.append(("calibrated", "strength", self.strengths))
        for model, key, values in sweeps:
            for value in values:
                usual = self.resolve(model).values.get(key, 0)
                if value != usual:  # or else it is the model itself
                    reported[f"{model}_{key}_{value:g}"] = self.resolve(model, {key: value}, key)
        # A calibration needs the model that it wraps; `adversarial` is judged against its own.
        bases = [r.wraps for r in reported.values() if r.kind in ("calibrated", "adversarial")]
        return {base: self.resolve(base) for base in bases if base not in reported} | reported

    def resolve(
        self, name: str, overrides: Values | None = None, swept: str | None = None
    ) -> Reported:
        """Defaults, then the preset, then `settings`, then each variant on the way to `name`."""
        kind, overrides = self._follow_variants(name, overrides or {})
        if kind == "calibrated":
            values = self._values([Base, CalibrationSettings], [kind], overrides)
            calibration = CalibrationSettings.model_validate(_only(CalibrationSettings, values))
            return Reported(kind, values, calibration=calibration, swept=swept)
        architecture, objective = kind, "clicks"
        presets: list[str] = [kind]
        takes: list[type[Strict]] = []
        if kind in DEBIASING:
            # `settings.base` leaves the two named models, which the paper's claims need, on NRMS.
            usual = self.settings.base if kind == "adversarial" else "nrms"
            base = str(overrides.get("base", usual))
            architecture, inherited = self._follow_variants(base, {})
            if architecture not in self.architectures:
                raise ValueError(f"the `base` of `{name}` must be a model that is not debiased")
            if architecture == "popular":
                raise ValueError(f"`popular` has no news vectors for `{name}` to debias")
            objective, takes = DEBIASING[kind], [Base]
            overrides = inherited | overrides | {"base": base}
            presets = [architecture, "debiased" if kind == "adversarial" else kind, kind]
        entry, options = self.architectures[architecture], OBJECTIVES[objective].settings
        values = self._values([*takes, entry.settings, Schedule, options], presets, overrides)
        size = RecommenderSettings.model_validate(_only(RecommenderSettings, values))
        if size.width % size.heads:
            raise ValueError(f"`width` must be a multiple of `heads`, which is {size.heads}")
        recipe = Recipe(
            architecture=architecture,
            reads=tuple(each for each in entry.reads if each != "graph" or self.triples),
            settings=_only(entry.settings, values),
            objective=objective,
            objective_settings=_only(options, values),
            schedule=Schedule.model_validate(_only(Schedule, values)),
        )
        return Reported(kind, values, recipe, swept=swept)

    def _follow_variants(self, name: str, overrides: Values) -> tuple[str, Values]:
        variants = {n: Variant.model_validate(v) for n, v in ABLATIONS.items()} | self.variants
        seen = set()
        while name in variants:
            if name in seen:
                raise ValueError(f"the variant `{name}` is based on itself")
            seen.add(name)
            name, overrides = variants[name].model, variants[name].given() | overrides
        if name not in (known := [*BUILT_IN, *self.own_models]):
            raise unknown("model", name, [*known, *variants])
        return name, overrides

    def _values(self, takes: list[type[Strict]], presets: list[str], overrides: Values) -> Values:
        """Every setting of the classes that a model `takes`. The last preset names the model."""
        keys = [key for each in takes for key in each.model_fields]
        for key in overrides.keys() - keys:
            raise unknown(f"{presets[-1]} setting", key, keys)
        layers: Values = {}
        for name in ["*", *presets]:
            layers |= PRESETS[self.preset].get(name, {})
        layers |= self.settings.given() | overrides
        parts = (each.model_validate(_only(each, layers)).model_dump(mode="json") for each in takes)
        return {key: value for part in parts for key, value in part.items()}

    @model_validator(mode="after")
    def _resolvable(self) -> NewsStudy:
        taken = {*BUILT_IN, *ABLATIONS, "random", "corpus"}
        for name in [*self.own_models, *self.variants]:
            if name in taken:
                raise ValueError(f"the name `{name}` is taken; choose another")
            taken.add(name)
        own = (key for entry in self.architectures.values() for key in entry.settings.model_fields)
        keys = [*Overrides.model_fields, *own]
        for given in (self.settings, *self.variants.values()):
            for key in given.given().keys() - keys:
                raise unknown("setting", key, keys)
        if clash := self.sentiments.keys() & {*self.attributes, "sentiment"}:
            raise ValueError(f"`{clash.pop()}` names both one of `sentiments` and an attribute")
        if not self.reported:
            raise ValueError("`models` needs one that is trained; `random` is always reported")
        for name, each in self.reported.items():
            if each.calibration and not self.resolve(each.wraps).recipe:
                raise ValueError(f"the `base` of `{name}` must be a trained model")
            if each.recipe and "vectors" in each.recipe.reads and not self.encoder:
                raise ValueError(
                    f"`{name}` needs an `encoder`, such as sentence-transformers/all-MiniLM-L6-v2"
                )
            for scorer in self.sentiments.keys() & (
                each.calibration.balance if each.calibration else []
            ):
                raise ValueError(f"no model may see `{scorer}`, which is one of `sentiments`")
        return self


def _only(settings: type[Strict], values: Values) -> Values:
    return {key: values[key] for key in settings.model_fields if key in values}


def _own_entry(name: str) -> Component:
    from slantlab.news.models.own import own_recommender  # it imports torch

    if not (file := Path(name).expanduser()).is_file() or file.suffix != ".py":
        raise ValueError(f"own_models: there is no Python file {file}")
    recommender = own_recommender(file)
    return Component(str(file), recommender.Settings, tuple(recommender.reads))
