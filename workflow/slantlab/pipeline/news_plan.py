"""The files and settings of the news study's rules, where they depend on the config."""

from collections.abc import Callable
from pathlib import Path

from snakemake.iocontainers import Wildcards

from slantlab.io.hub import model_files, require_model
from slantlab.news.models.catalogue import ARCHITECTURES, OBJECTIVES, pretrained_for
from slantlab.news.models.settings import CalibrationSettings, Recipe, Values
from slantlab.news.scoring.choice import Scorer
from slantlab.pipeline.fingerprint import Code
from slantlab.pipeline.log_files import LogFiles
from slantlab.pipeline.news_config import NewsStudy
from slantlab.pipeline.presets import ABLATIONS
from slantlab.pipeline.rules import Need, Run


class NewsPlan:
    def __init__(self, run: Run, study: NewsStudy) -> None:
        self.run, self.study, self.models = run, study, study.reported
        self.trained = [name for name, model in self.models.items() if model.recipe]
        self.generated, self.data = f"{run.folder}/synthetic/news", f"{run.folder}/news/data"
        self.synthetic = "synthetic" in (study.data, study.word_vectors, study.triples)
        self.log = LogFiles(run, study.data)
        self.word_vectors = self._optional(study.word_vectors, "word_vectors", "word-vectors.txt")
        self.triples = self._optional(study.triples, "triples", "triples.tsv")
        self.scorers = {
            n: run.existing(f, f"news.sentiments.{n}") for n, f in study.sentiments.items()
        }
        self.attributes = [name for name in study.attributes if name != "sentiment"]
        # EB-NeRD is Danish, and brings its own scores.
        self.scorer = Scorer.named(
            study.scorer or ("column" if self.log.layout == "ebnerd" else "vader")
        )
        self.scorer_inputs = self._scorer_inputs()

    def _scorer_inputs(self) -> dict[str, str | list[str]]:
        if self.scorer.kind == "column":
            return {"tables": self.log.news}
        if self.scorer.kind == "file":
            return {"file": self.scorer.source}
        if not self.scorer.has_model:
            return {}
        if (folder := Path(self.scorer.source).expanduser()).is_dir():
            return {"model_files": [str(file) for file in model_files(require_model(folder))]}
        self.run.downloads["scorer"] = f"{self.run.folder}/downloads/scorer.json"
        return {"fetched": self.run.downloads["scorer"]}

    def _optional(self, name: str | None, key: str, generated: str) -> dict[str, str]:
        """A rule's input of that key, or none."""
        if name is None or name == "random":
            return {}
        if name == "synthetic":
            return {key: f"{self.generated}/{generated}"}
        return {key: self.run.locate(name, f"news.{key}")}

    @property
    def inputs(self) -> list[str]:
        """All that the study reads from outside."""
        others = [*self.word_vectors.values(), *self.triples.values(), *self.scorers.values()]
        return [*self.log.inputs, *others, *[self.scorer.source] * (self.scorer.kind == "file")]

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

    def training_inputs(self, wildcards: Wildcards) -> dict[str, str | list[str]]:
        """What only some models train on."""
        recipe = self.recipe(wildcards.model)
        vectors = [f"{self.data}/{name}.safetensors" for name in pretrained_for(recipe.reads)]
        sentiment = (
            {"sentiment": f"{self.data}/sentiment.parquet"} if recipe.needs_attribute else {}
        )
        return {"pretrained": vectors, **sentiment, **self.own_code(wildcards.model)}

    def until_trained(self, checks: list[str]) -> Callable[[Wildcards], list[str]]:
        """A first training waits for these files, so that a fault in the data shows at once.

        After that it must not depend on them, or adding an attribute would run it again.
        """
        records = Path(self.run.folder, "records/train")
        return lambda job: [] if (records / job.model / f"{job.seed}.json").exists() else checks

    def model_inputs(self, wildcards: Wildcards) -> dict[str, str | list[str]]:
        """The files of the trained model that ranks for a name."""
        if not (name := self.trained_behind(wildcards.model)):
            return {}
        folder = f"{self.run.folder}/news/models/{name}/{wildcards.seed}"
        return {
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
        rows: list[Values] = [{"model": "random", "base": "random"}]
        for name, model in self.models.items():
            reads, notes = self.study.architectures[self.recipe(name).architecture].reads, []
            if "graph" in reads and not self.triples:
                notes.append("no knowledge graph")
            if "entities" in reads and not self.log.of_all_splits("entity_embedding.vec"):
                notes.append("entity vectors learned")
            # The column `base` has always been the kind; the config's `base` is under `wraps`.
            rows.append({"model": name, "base": model.kind, "wraps": model.wraps})
            rows[-1]["note"] = ", ".join(notes)
            if key := model.swept:
                unswept = self.models[model.kind].values[key]
                rows[-1] |= {"swept": key, "value": model.values[key], "base_value": unswept}
        return rows

    @property
    def figures(self) -> list[str]:
        swept = any(model.swept and model.recipe for model in self.models.values())
        return [
            *("news_3_sentiment", "news_4_bias", "news_5_debiasing", "news_6_topics"),
            *(["news_7_ablations"] if self.models.keys() & ABLATIONS else []),
            *(["news_sweeps"] if swept else []),
            *(["news_side_effects"] if self.attributes or self.scorers else []),
            *("news_tradeoff", "news_training", "news_probe"),
        ]

    @property
    def departures(self) -> list[str]:
        """How the data and settings differ from the paper's."""
        study = self.study
        checks = {
            "the log is not MINDlarge": study.data != "mind-large",
            "the scorer is not VADER": self.scorer.kind != "vader",
            "the word vectors are not GloVe": study.word_vectors != "glove",
            "the settings are not the paper's": study.preset != "paper" or study.settings.given(),
        }
        return [note for note, differs in checks.items() if differs]
