"""Which files and settings each of the news study's rules gets."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from slantlab.errors import InputError
from slantlab.news.catalogue import ARCHITECTURES, VARIANTS
from slantlab.news.settings import CALIBRATION, SCHEDULE, SIZE, News, Resolved
from slantlab.rules import Run

CALIBRATED = "slantlab.news.calibrated.CalibratedRanker"
MIND_SIZES = ("mind-demo", "mind-small", "mind-large")
MIND_FILES = ("news.tsv", "behaviors.tsv", "entity_embedding.vec", "relation_embedding.vec")
MODEL_COLUMNS = ("model", "base", "swept", "value", "base_value", "note")
TABLES = (
    *("sentiment", "classes", "accuracy", "bias", "other_bias", "profile", "users", "topics"),
    *("summary", "comparisons", "training", "curves", "probe", "models"),
)


class NewsPlan:
    def __init__(self, run: Run, settings: News) -> None:
        self.run, self.settings, self.models = run, settings, settings.reported
        self.folder, self.generated = f"{run.folder}/news", f"{run.folder}/synthetic/news"
        self.data = f"{self.folder}/data"
        self.synthetic = "synthetic" in (settings.data, settings.word_vectors, settings.triples)
        self.splits, self.archives = ["train", "dev"], {}
        if settings.data == "synthetic":
            self.mind = self.generated
        elif settings.data in MIND_SIZES:
            self.mind = f"{self.folder}/{settings.data}"
            self.archives = {
                s: run.locate(f"{settings.data}-{s}", "news.data") for s in self.splits
            }
        else:
            self.mind = str(Path(settings.data).expanduser())
            if not Path(self.mind).is_dir():
                named = ", ".join(["synthetic", *MIND_SIZES])
                raise InputError(
                    f"config: news.data: {self.mind} is not a folder, nor one of {named}"
                )
            self.splits += ["test"] if Path(self.mind, "test").is_dir() else []
        self.files = {split: self._split_files(split) for split in self.splits}
        self.entity_vectors = self.of_all_splits("entity_embedding.vec")
        self.relation_vectors = self.of_all_splits("relation_embedding.vec")
        self.word_vectors = self._file(settings.word_vectors, "word_vectors", "word-vectors.txt")
        self.triples = self._file(settings.triples, "triples", "triples.tsv")
        self.scorers = {
            n: run.existing(f, f"news.sentiments.{n}") for n, f in settings.sentiments.items()
        }

    def _split_files(self, split: str) -> dict[str, str]:
        folder = Path(self.mind, split)
        if self.settings.data in ("synthetic", *MIND_SIZES):
            return {name: str(folder / name) for name in MIND_FILES}
        if (
            len(nested := list(folder.glob("*/news.tsv"))) == 1
            and not (folder / "news.tsv").exists()
        ):
            folder = nested[0].parent  # some of MIND's zips unpack into a folder
        names = [name for name in MIND_FILES if name.endswith(".tsv") or (folder / name).exists()]
        return {name: self.run.existing(folder / name, "news.data") for name in names}

    def _file(self, name: str | None, key: str, generated: str) -> dict[str, str]:
        """A rule's optional input."""
        if name is None or name == "random":
            return {}
        return {
            "file": f"{self.generated}/{generated}"
            if name == "synthetic"
            else self.run.locate(name, f"news.{key}")
        }

    def of_all_splits(self, name: str) -> list[str]:
        return [files[name] for files in self.files.values() if name in files]

    def behaviors(self, wildcards: Any) -> str:
        return self.files[wildcards.split]["behaviors.tsv"]

    def preparing(self, wildcards: Any) -> dict[str, bool]:
        return {"labelled": wildcards.split != "test"}

    def scorer(self, wildcards: Any) -> str:
        return self.scorers[wildcards.name]

    @property
    def generated_files(self) -> list[str]:
        names = [f"{split}/{name}" for split in ("train", "dev") for name in MIND_FILES]
        return [f"{self.generated}/{name}" for name in ["word-vectors.txt", "triples.tsv", *names]]

    @property
    def inputs(self) -> list[str]:
        mind = [file for files in self.files.values() for file in files.values()]
        return [
            *(self.archives.values() or mind),
            *self.word_vectors.values(),
            *self.triples.values(),
            *self.scorers.values(),
        ]

    def _trained(self, name: str) -> tuple[str, Resolved]:
        """The trained model behind a name."""
        name = self.models[name].settings.get("base", name)
        return name, self.models[name]

    def is_trained(self, wildcards: Any) -> bool:
        return bool(wildcards.model != "random")

    def architecture(self, wildcards: Any) -> list[str]:
        if not self.is_trained(wildcards):
            return []
        trained, resolved = self._trained(wildcards.model)
        return [ARCHITECTURES[resolved.model].target] + [CALIBRATED] * (trained != wildcards.model)

    def memory(self, base: float, rate: float) -> Callable[[Any], tuple[float, float]]:
        """For a job's resources."""

        def scaled(wildcards: Any) -> tuple[float, float]:
            trained = self.is_trained(wildcards) and self._trained(wildcards.model)[1]
            return base, rate * (ARCHITECTURES[trained.model].memory if trained else 1)

        return scaled

    def corpus(self, wildcards: Any) -> dict[str, Any]:
        names = []
        if self.is_trained(wildcards):
            reads = ARCHITECTURES[self._trained(wildcards.model)[1].model].reads
            reads = "entities" if reads == "graph" and not self.triples else reads
            names = ["words", reads] if reads else ["words"]
        return {
            "news": f"{self.data}/news.parquet",
            "sentiment": f"{self.data}/sentiment.parquet",
            "training": f"{self.data}/impressions-train.parquet",
            "pretrained": [f"{self.data}/{name}.safetensors" for name in names],
        }

    def ranker(self, wildcards: Any) -> dict[str, Any]:
        if not self.is_trained(wildcards):
            return self.corpus(wildcards)
        folder = f"{self.folder}/models/{self._trained(wildcards.model)[0]}/{wildcards.seed}"
        return self.corpus(wildcards) | {"weights": f"{folder}/weights.safetensors"}

    def training(self, wildcards: Any) -> dict[str, Any]:
        resolved = self.models[wildcards.model]
        architecture = ARCHITECTURES[resolved.model]
        recipe = {"architecture": architecture.target, "seed": int(wildcards.seed)}
        parts = {"size": SIZE, "schedule": SCHEDULE, "options": architecture.options}
        recipe |= {part: resolved.pick(names) for part, names in parts.items()}
        return {"label": f"{wildcards.model} seed {wildcards.seed}", "recipe": recipe}

    def ranking(self, wildcards: Any) -> dict[str, Any]:
        settings: dict[str, Any] = {"seed": int(wildcards.seed)}
        if CALIBRATED in self.architecture(wildcards):
            options = self.models[wildcards.model].pick(CALIBRATION)
            settings["calibration"] = {"ranker": CALIBRATED, "options": options}
        return settings

    def evaluating(self, wildcards: Any) -> dict[str, Any]:
        return self.ranking(wildcards) | {
            "depth": max(self.settings.ks),
            "users": self.settings.users,
        }

    def evaluations(self, name: str) -> list[str]:
        return self._each(["random", *self.models], f"{self.folder}/evaluations", name)

    @property
    def curves(self) -> list[str]:
        trained = [name for name, resolved in self.models.items() if resolved.model != "calibrated"]
        return self._each(trained, f"{self.folder}/models", "curve.parquet")

    @property
    def exports(self) -> list[str]:
        names = [
            "recommendations.parquet",
            *(f"prediction-{split}.zip" for split in self.splits[1:]),
        ]
        unswept = [name for name, resolved in self.models.items() if not resolved.swept]
        return [
            file
            for name in names
            for file in self._each(unswept, f"{self.run.folder}/exports", name)
        ]

    def _each(self, models: list[str], folder: str, name: str) -> list[str]:
        return [
            f"{folder}/{model}/{seed}/{name}" for model in models for seed in self.settings.seeds
        ]

    @property
    def described(self) -> list[dict[str, Any]]:
        """The rows of news_models.csv."""
        rows: list[tuple[Any, ...]] = [("random", "random", None, None, None, "")]
        for name, resolved in self.models.items():
            reads, notes = ARCHITECTURES[self._trained(name)[1].model].reads, []
            if reads == "graph" and not self.triples:
                notes.append("no knowledge graph")
            if reads and not self.entity_vectors:
                notes.append("entity vectors learned")
            swept: Any = resolved.swept
            values = (
                self.models[n].settings[swept] if swept else None for n in (name, resolved.model)
            )
            rows.append((name, resolved.model, swept, *values, ", ".join(notes)))
        return [dict(zip(MODEL_COLUMNS, row, strict=True)) for row in rows]

    @property
    def tables(self) -> list[str]:
        return self.run.tables(f"news_{name}" for name in TABLES)

    @property
    def figures(self) -> list[str]:
        names = ["3_sentiment", "4_bias", "5_debiasing", "6_topics"]
        names += ["7_ablations"] if self.models.keys() & VARIANTS.keys() else []
        names += (
            ["sweeps"]
            if any(r.swept and r.model == "debiased" for r in self.models.values())
            else []
        )
        return self.run.figures(
            f"news_{name}" for name in [*names, "tradeoff", "training", "probe"]
        )

    @property
    def departures(self) -> list[str]:
        """How the data and settings differ from the paper's."""
        settings = self.settings
        checks = {
            "the log is not MINDlarge": settings.data != "mind-large",
            "the word vectors are not GloVe": settings.word_vectors != "glove",
            "the settings are not the paper's": settings.preset != "paper"
            or settings.settings.given(),
        }
        return [note for note, differs in checks.items() if differs]
