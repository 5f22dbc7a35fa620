"""The files and settings of the news study's rules, where they depend on the config."""

from collections.abc import Callable
from pathlib import Path

from snakemake.iocontainers import Wildcards

from slantlab.errors import InputError
from slantlab.io.locations import WORKFLOW
from slantlab.io.yaml_files import read_yaml
from slantlab.news.models.catalogue import ARCHITECTURES, OBJECTIVES, pretrained_for, reads_words
from slantlab.news.models.settings import CalibrationSettings, Recipe, Values
from slantlab.news.scoring.choice import Scorer
from slantlab.pipeline.fingerprint import Code
from slantlab.pipeline.log_files import LogFiles
from slantlab.pipeline.model_source import Inputs, encoder_inputs, text_model_inputs
from slantlab.pipeline.news_config import NewsStudy
from slantlab.pipeline.presets import ABLATIONS
from slantlab.pipeline.rules import Need, Run


class NewsPlan:
    def __init__(self, run: Run, study: NewsStudy) -> None:
        self.run, self.study, self.models = run, study, study.reported
        self.generated, self.data = f"{run.folder}/synthetic/news", f"{run.folder}/news/data"
        self.log = LogFiles(run, study)
        self.skipped = [] if self.log.is_timed else self._reading("clicks")
        self.models = {name: each for name, each in self.models.items() if name not in self.skipped}
        if not self.models:
            raise InputError(f"config: news.models: {self.why_skipped} That leaves no model")
        self.trained = [name for name, model in self.models.items() if model.recipe]
        # What no model reads is not downloaded.
        has_words = any(reads_words(self.recipe(name).reads) for name in self.trained)
        words = study.word_vectors if has_words or (study.feedback and not study.encoder) else None
        self.word_vectors = self._optional(words, "word_vectors", "word-vectors.txt")
        encoder = study.encoder if self._reading("vectors") or study.feedback else None
        generated = f"{self.generated}/title-vectors.txt"
        self.encoder_inputs = encoder_inputs(run, encoder, generated) if encoder else {}
        self.synthetic = "synthetic" in (study.data, words, encoder, study.triples)
        self.triples = self._optional(study.triples, "triples", "triples.tsv")
        self.scorers = {
            n: run.existing(f, f"news.sentiments.{n}") for n, f in study.sentiments.items()
        }
        balanced = (
            name
            for each in self.models.values()
            if each.calibration
            for name in each.calibration.balance
        )
        self.attributes = [
            name for name in dict.fromkeys([*study.attributes, *balanced]) if name != "sentiment"
        ]
        # EB-NeRD is Danish, and brings its own scores.
        self.scorer = Scorer.named(
            study.scorer or ("column" if self.log.layout == "ebnerd" else "vader")
        )
        self.scorer_inputs = self._scorer_inputs()

    def _reading(self, what: str) -> list[str]:
        return [name for name in self.models if what in self.recipe(name).reads]

    @property
    def why_skipped(self) -> str:
        if self.log.is_timed:
            return ""
        names = ", ".join(["the live pool", *(f"`{name}`" for name in self.skipped)])
        return f"Skipped, since the log has no `time`: {names}."

    def _scorer_inputs(self) -> Inputs:
        if self.scorer.kind == "column":
            return {"tables": self.log.news}
        if self.scorer.kind == "file":
            return {"file": self.scorer.source}
        return (
            text_model_inputs(self.run, self.scorer.source, "scorer")
            if self.scorer.has_model
            else {}
        )

    def _optional(self, name: str | None, key: str, generated: str) -> dict[str, str]:
        """A rule's input of that key, or none."""
        if name is None or name == "random":
            return {}
        if name == "synthetic":
            return {key: f"{self.generated}/{generated}"}
        content = "vectors" if key == "word_vectors" else ""
        return {key: self.run.locate(name, f"news.{key}", content=content)}

    @property
    def inputs(self) -> list[str]:
        """All that the study reads from outside."""
        others = [*self.word_vectors.values(), *self.triples.values(), *self.scorers.values()]
        given = (inputs.get("file") for inputs in (self.scorer_inputs, self.encoder_inputs))
        return [*self.log.inputs, *others, *(str(file) for file in given if file)]

    def trained_behind(self, name: str) -> str | None:
        """The model itself, the one that it calibrates, or None for `random`."""
        if name == "random":
            return None
        return name if self.models[name].recipe else self.models[name].wraps

    def recipe(self, name: str) -> Recipe:
        recipe = self.models[self.trained_behind(name) or ""].recipe
        assert recipe
        return recipe

    def calibration(self, wildcards: Wildcards) -> CalibrationSettings | None:
        return self.models[wildcards.model].calibration if self.is_trained(wildcards) else None

    def is_trained(self, wildcards: Wildcards) -> bool:
        return bool(wildcards.model != "random")

    def own_code(self, name: str) -> dict[str, str]:
        """The input that holds a user's own model, or none."""
        if (architecture := self.recipe(name).architecture) in ARCHITECTURES:
            return {}
        return {"own_code": self.study.architectures[architecture].path}

    def training_inputs(self, wildcards: Wildcards) -> Inputs:
        """What only some models train on."""
        recipe = self.recipe(wildcards.model)
        vectors = [f"{self.data}/{name}.safetensors" for name in pretrained_for(recipe.reads)]
        further = self._data_if(
            sentiment=("sentiment.parquet", recipe.needs_attribute),
            encoded_by=("encoder.json", "vectors" in recipe.reads),
            # Only a table can lack non-clicks.
            facts=("log.json", "clicks" in recipe.reads and self.log.layout == "table"),
        )
        return {"pretrained": vectors, **further, **self.own_code(wildcards.model)}

    def _data_if(self, **files: tuple[str, bool]) -> dict[str, str]:
        return {key: f"{self.data}/{file}" for key, (file, is_read) in files.items() if is_read}

    def until_trained(self, checks: list[str]) -> Callable[[Wildcards], list[str]]:
        """A first training waits for these files, so that a fault in the data shows at once.

        After that it must not depend on them, or adding an attribute would run it again.
        """
        records = Path(self.run.folder, "records/train")
        return lambda job: [] if (records / job.model / f"{job.seed}.json").exists() else checks

    def model_inputs(self, wildcards: Wildcards) -> Inputs:
        """The files of the trained model that ranks for a name."""
        if not (name := self.trained_behind(wildcards.model)):
            return {}
        folder = f"{self.run.folder}/news/models/{name}/{wildcards.seed}"
        calibration = self.calibration(wildcards)
        further = self._data_if(
            titles=("titles.safetensors", "vectors" in self.recipe(name).reads),
            attributes=(
                "attributes.parquet",
                bool(calibration and calibration.balance != ["sentiment"]),
            ),
        )
        return {
            **further,
            "weights": f"{folder}/weights.safetensors",
            "vocabulary": f"{folder}/vocabulary.parquet",
            "card": f"{folder}/model.json",
            **self.own_code(name),
        }

    def _recommender_code(self, name: str) -> str:
        own = self.own_code(name).get("own_code")
        return own or ARCHITECTURES[self.recipe(name).architecture].target

    def training_code(self, wildcards: Wildcards) -> Code:
        objective = OBJECTIVES[self.recipe(wildcards.model).objective].target
        recommender = self._recommender_code(wildcards.model)
        return Code(("slantlab.news.training.loop", recommender, objective), trains=True)

    def ranking_code(self, wildcards: Wildcards) -> list[str]:
        """The recommender and calibration that a ranking job looks up by name."""
        targets = [self._recommender_code(wildcards.model)] if self.is_trained(wildcards) else []
        return targets + ["slantlab.news.ranking.calibrated_ranker"] * bool(
            self.calibration(wildcards)
        )

    @property
    def simulated(self) -> list[str]:
        """The feedback loop's models: by default `semantic`, or else NRMS, or else the first."""
        usual = [name for name in ("semantic", "nrms", *self.models) if name in self.models][:1]
        named = self.study.feedback.models if self.study.feedback else None
        return ["random", *(name for name in named or usual if name in self.models)]

    def simulation_code(self, wildcards: Wildcards) -> Code:
        targets = ["slantlab.pipeline.stages.simulate", *self.ranking_code(wildcards)]
        if self.is_trained(wildcards):
            targets += self.training_code(wildcards).targets
        return Code(tuple(targets))

    def memory(self, base: float, rate: float) -> Callable[[Wildcards], Need]:
        def scaled(wildcards: Wildcards) -> Need:
            if not self.is_trained(wildcards):
                return base, rate
            entry = self.study.architectures[self.recipe(wildcards.model).architecture]
            return base, rate * entry.memory

        return scaled

    def runs(self, models: list[str]) -> list[tuple[str, int]]:
        return [(model, seed) for model in models for seed in self.study.seeds]

    @property
    def described(self) -> list[Values]:
        """The rows of news_models.csv."""
        rows: list[Values] = [{"model": "random", "base": "random", "uses_test_clicks": False}]
        for name, model in self.models.items():
            reads, notes = self.study.architectures[self.recipe(name).architecture].reads, []
            if "graph" in reads and not self.triples:
                notes.append("no knowledge graph")
            if "entities" in reads and not self.log.of_all_splits("entity_embedding.vec"):
                notes.append("entity vectors learned")
            # The column `base` has always been the kind; the config's `base` is under `wraps`.
            rows.append({"model": name, "base": model.kind, "wraps": model.wraps})
            rows[-1]["note"] = ", ".join(notes)
            rows[-1]["uses_test_clicks"] = "clicks" in reads
            rows[-1]["balance"] = " ".join(model.calibration.balance) if model.calibration else ""
            if key := model.swept:
                unswept = self.models[model.kind].values.get(key, 0)
                rows[-1] |= {"swept": key, "value": model.values.get(key, 0), "base_value": unswept}
        return rows

    @property
    def figures(self) -> list[str]:
        swept = any(model.swept and model.recipe for model in self.models.values())
        return [
            *("news_3_sentiment", "news_4_bias", "news_5_debiasing", "news_6_topics"),
            *(["news_7_ablations"] if self.models.keys() & ABLATIONS else []),
            *(["news_sweeps"] if swept else []),
            *(["news_side_effects"] if self.attributes or self.scorers else []),
            *(["news_live"] if self.log.is_timed else []),
            *(["news_feedback"] if self.study.feedback else []),
            *("news_tradeoff", "news_training", "news_probe"),
        ]

    @property
    def has_papers_data(self) -> bool:
        return bool(self.log.archives)

    @property
    def departures(self) -> list[str]:
        """How the data and settings differ from the paper's."""
        study, given = self.study, self.study.settings.given()
        papers = read_yaml(WORKFLOW / "config/paper.yaml")["news"]["settings"]
        checks = {
            "the log is not MINDlarge": study.data != "mind-large",
            "the scorer is not VADER": self.scorer.kind != "vader",
            "the word vectors are not GloVe": study.word_vectors != "glove",
            "the settings are not the paper's": (study.preset, given) != ("paper", papers),
        }
        return [note for note, differs in checks.items() if differs]
