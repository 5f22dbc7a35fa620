"""The files and settings of the news study's rules, where they depend on the config."""

from collections.abc import Callable
from pathlib import Path

from snakemake.iocontainers import Wildcards

from slantlab.errors import InputError
from slantlab.news.models.catalogue import ARCHITECTURES, OBJECTIVES, pretrained_for
from slantlab.news.models.settings import CalibrationSettings, Recipe, Values
from slantlab.pipeline.fingerprint import Code
from slantlab.pipeline.news_config import NewsStudy
from slantlab.pipeline.presets import ABLATIONS
from slantlab.pipeline.rules import Need, Run

MIND_SIZES = ("mind-demo", "mind-small", "mind-large")
MIND_FILES = ("news.tsv", "behaviors.tsv", "entity_embedding.vec", "relation_embedding.vec")


class NewsPlan:
    def __init__(self, run: Run, study: NewsStudy) -> None:
        self.run, self.study, self.models = run, study, study.reported
        self.trained = [name for name, model in self.models.items() if model.recipe]
        self.generated, self.data = f"{run.folder}/synthetic/news", f"{run.folder}/news/data"
        self.synthetic = "synthetic" in (study.data, study.word_vectors, study.triples)
        self.splits, self.archives = ["train", "dev"], {}
        if study.data == "synthetic":
            self.mind = self.generated
        elif study.data in MIND_SIZES:
            self.mind = f"{run.folder}/news/{study.data}"
            self.archives = {s: run.locate(f"{study.data}-{s}", "news.data") for s in self.splits}
        else:
            self.mind = str(Path(study.data).expanduser())
            if not Path(self.mind).is_dir():
                named = ", ".join(["synthetic", *MIND_SIZES])
                raise InputError(
                    f"config: news.data: {self.mind} is not a folder, nor one of {named}"
                )
            self.splits += ["test"] if Path(self.mind, "test").is_dir() else []
        self.files = {split: self._split_files(split) for split in self.splits}
        self.word_vectors = self._optional(study.word_vectors, "word_vectors", "word-vectors.txt")
        self.triples = self._optional(study.triples, "triples", "triples.tsv")
        self.scorers = {
            n: run.existing(f, f"news.sentiments.{n}") for n, f in study.sentiments.items()
        }

    def _split_files(self, split: str) -> dict[str, str]:
        folder = Path(self.mind, split)
        if self.study.data in ("synthetic", *MIND_SIZES):
            return {name: str(folder / name) for name in MIND_FILES}
        nested = list(folder.glob("*/news.tsv"))
        if len(nested) == 1 and not (folder / "news.tsv").exists():
            folder = nested[0].parent  # some of MIND's zips unpack into a folder
        names = [name for name in MIND_FILES if name.endswith(".tsv") or (folder / name).exists()]
        return {name: self.run.existing(folder / name, "news.data") for name in names}

    def _optional(self, name: str | None, key: str, generated: str) -> dict[str, str]:
        """A rule's input of that key, or none."""
        if name is None or name == "random":
            return {}
        if name == "synthetic":
            return {key: f"{self.generated}/{generated}"}
        return {key: self.run.locate(name, f"news.{key}")}

    def of_all_splits(self, name: str) -> list[str]:
        return [files[name] for files in self.files.values() if name in files]

    @property
    def inputs(self) -> list[str]:
        """All that the study reads from outside."""
        mind = [file for files in self.files.values() for file in files.values()]
        others = [*self.word_vectors.values(), *self.triples.values(), *self.scorers.values()]
        return [*(self.archives.values() or mind), *others]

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
            if "entities" in reads and not self.of_all_splits("entity_embedding.vec"):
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
            *("news_tradeoff", "news_training", "news_probe"),
        ]

    @property
    def departures(self) -> list[str]:
        """How the data and settings differ from the paper's."""
        study = self.study
        checks = {
            "the log is not MINDlarge": study.data != "mind-large",
            "the word vectors are not GloVe": study.word_vectors != "glove",
            "the settings are not the paper's": study.preset != "paper" or study.settings.given(),
        }
        return [note for note, differs in checks.items() if differs]
