"""The news study's settings. The defaults are the paper's, or else its released code's."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from slantlab.news.catalogue import ARCHITECTURES, PRESETS, VARIANTS
from slantlab.strict import Distinct, Name, NotEmpty, Strict, unknown

SIZE = ("width", "heads", "attention_width", "dropout")
SCHEDULE = (
    *("learning_rate", "batch_size", "negatives", "epochs", "patience", "checks_per_epoch"),
    *("max_steps", "averaging", "bias_weight", "bf16"),
)
CALIBRATION = ("strength", "strata", "by_tone")
MODELS = (*ARCHITECTURES, "calibrated")
REPORTED_KS = (10, 50, 100, 500)


class Settings(Strict):
    width: int = Field(400, ge=4)
    heads: PositiveInt = 20
    attention_width: PositiveInt = 200
    dropout: float = Field(0.2, ge=0, le=0.9)

    learning_rate: PositiveFloat = 1e-4
    batch_size: PositiveInt = 30
    negatives: PositiveInt = 4
    epochs: PositiveInt = 5
    patience: PositiveInt = 2  # epochs without a better checkpoint
    checks_per_epoch: PositiveInt = 1  # validations, each with a checkpoint
    max_steps: PositiveInt | None = None
    averaging: NonNegativeFloat = 0  # the memory, in epochs, of a moving average of the weights
    bias_weight: NonNegativeFloat = 0  # keep the best of validation AUC - this × |bias|
    bf16: bool = True  # where the hardware gains from it

    alpha: NonNegativeFloat = 0.3
    beta: NonNegativeFloat = 1
    decompose: bool = True
    discriminator_rate: PositiveFloat = 2e-4
    discriminator_width: NonNegativeInt = 0  # 0 is equation 2; the released code has 400
    discriminator_steps: PositiveInt = 5
    warmup: NonNegativeFloat = 1  # epochs over which the debiasing terms rise to full weight
    exposure_weight: NonNegativeFloat = 10

    base: Name = "nrms"
    strength: float = Field(1, ge=0, le=1)
    strata: int = Field(20, ge=2, le=100)
    by_tone: bool = True

    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True, exclude={"model"})


class Variant(Settings):
    model: Name


@dataclass(frozen=True)
class Resolved:
    """A name in the tables: its model, and just the settings that this model uses."""

    model: str
    settings: dict[str, Any]
    swept: str | None = None

    def pick(self, names: tuple[str, ...]) -> dict[str, Any]:
        return {name: self.settings[name] for name in names}


def used_by(model: str) -> tuple[str, ...]:
    if model == "calibrated":
        return ("base", *CALIBRATION)
    return SIZE + SCHEDULE + ARCHITECTURES[model].options


class News(Strict):
    data: str
    word_vectors: str = "glove"
    triples: str | None = None
    sentiments: dict[Name, str] = {}
    preset: Literal["paper", "quick"] = "paper"
    models: Annotated[list[Name], Distinct, NotEmpty] | None = None
    seeds: Annotated[list[NonNegativeInt], Distinct, NotEmpty] = [0, 1, 2, 3, 4]
    settings: Settings = Settings()
    variants: dict[Name, Variant] = {}
    sweeps: dict[str, Annotated[list[float], Distinct]] = {}
    strengths: Annotated[list[float], Distinct] = [0.25, 0.5, 0.75]
    k: list[PositiveInt] = [20, 200]
    users: PositiveInt = 10_000

    @property
    def ks(self) -> list[int]:
        return sorted({*self.k, *REPORTED_KS})

    @cached_property
    def reported(self) -> dict[str, Resolved]:
        """Every name in the tables but `random`."""
        names = self.models or [*MODELS, *VARIANTS, *self.variants]
        reported = {name: self.resolve(name) for name in names if name != "random"}
        sweeps = [("debiased", key, values) for key, values in self.sweeps.items()]
        if any(self.sweeps.values()):
            reported.setdefault("debiased", self.resolve("debiased"))
        if "calibrated" in reported:
            sweeps.append(("calibrated", "strength", self.strengths))
        for model, key, values in sweeps:
            for value in values:
                if value == self.resolve(model).settings.get(key):
                    continue  # that is the model itself
                settings = self.resolve(model, {key: value}).settings
                reported[f"{model}_{key}_{value:g}"] = Resolved(model, settings, key)
        # A calibration is judged against the model that it calibrates.
        bases = [r.settings["base"] for r in reported.values() if r.model == "calibrated"]
        return {base: self.resolve(base) for base in bases if base not in reported} | reported

    def resolve(self, name: str, overrides: dict[str, Any] | None = None) -> Resolved:
        """Defaults, then the preset, then `settings`, then each variant on the way to `name`."""
        variants = {n: Variant(**v) for n, v in VARIANTS.items()} | self.variants
        overrides, seen = overrides or {}, set()
        while name in variants and name not in seen:
            seen.add(name)
            name, overrides = variants[name].model, variants[name].given() | overrides
        if name not in MODELS:
            if name in seen:
                raise ValueError(f"the variant `{name}` is based on itself")
            raise unknown("model", name, [*MODELS, *variants])
        for key in overrides.keys() - set(used_by(name)):
            raise unknown(f"{name} setting", key, used_by(name))
        preset = PRESETS[self.preset]
        layers = preset.get("*", {}) | preset.get(name, {}) | self.settings.given() | overrides
        settings = Settings(**layers)
        if settings.width % settings.heads:
            raise ValueError("`width` must be a multiple of `heads`")
        # Through the validator again, so that a default of 1 and a given 1.0 are the same value.
        values = Settings(**settings.model_dump()).model_dump()
        return Resolved(name, {key: values[key] for key in used_by(name)})

    @model_validator(mode="after")
    def _resolvable(self) -> "News":
        if taken := self.variants.keys() & {*MODELS, *VARIANTS, "random"}:
            raise ValueError(f"the variant name `{taken.pop()}` is built in; choose another")
        if not self.reported:
            raise ValueError("`models` needs one that is trained; `random` is always reported")
        for name, resolved in self.reported.items():
            if (
                resolved.model == "calibrated"
                and self.resolve(resolved.settings["base"]).model == "calibrated"
            ):
                raise ValueError(f"the `base` of `{name}` must be a trained model")
        return self
