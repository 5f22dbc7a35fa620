"""Which files and settings each of the encyclopedia study's rules gets."""

from pathlib import Path
from typing import Any

from slantlab.embeddings.lists import read_lists
from slantlab.embeddings.settings import Embeddings
from slantlab.errors import InputError
from slantlab.locations import WORKFLOW
from slantlab.rules import Run
from slantlab.strict import unknown

CLASSIFIERS = {"nb": "averaged.nb", "svm": "averaged.svm", "textcnn": "textcnn.textcnn"}
HEADLINE_TABLES = ("accuracy", "effects", "disagreements", "coverage", "counts")


class EmbeddingsPlan:
    def __init__(self, run: Run, settings: Embeddings) -> None:
        self.run, self.settings, self.headlines = run, settings, settings.headlines
        self.folder, self.generated = (
            f"{run.folder}/embeddings",
            f"{run.folder}/synthetic/embeddings",
        )
        self.synthetic = False
        self.sources = {source.name: source for source in settings.sources}
        self.compared = [name for name in self.sources if name != settings.reference]
        self.vectors, self.corpora = {}, {}
        for name, source in self.sources.items():
            if source.corpus:
                self.corpora[name] = run.locate(source.corpus, f"the corpus of {name}")
            elif source.vectors or name in run.config.downloads:
                made = "reference.txt" if name == settings.reference else "slanted.bin.gz"
                self.vectors[name] = self._file(
                    source.vectors or name, f"the vectors of {name}", made
                )
            else:
                hint = unknown("download", name, ["baike", "wikipedia", "peoples_daily"])
                raise InputError(f"config: the source {name} has no `vectors` or `corpus`: {hint}")

        words = str(WORKFLOW / "config/words.yaml") if settings.words == "paper" else settings.words
        self.words = self._file(words, "embeddings.words", "words.yaml")
        self.lists = None if run.is_made(self.words) else read_lists(Path(self.words))
        lexicons = self.lists.lexicons if self.lists else []
        self.lexicons = [run.locate(name, "antusd", Path(self.words).parent) for name in lexicons]
        given = (
            self.headlines.model_dump(include={"test", "train"}, exclude_none=True)
            if self.headlines
            else {}
        )
        self.labelled = {
            role: self._file(name, f"headlines.{role}", "headlines.csv")
            for role, name in given.items()
        }

    def _file(self, name: str, key: str, generated: str) -> str:
        if name != "synthetic":
            return self.run.locate(name, key)
        self.synthetic = True
        return f"{self.generated}/{generated}"

    def file(self, wildcards: Any) -> str:
        return (self.vectors | self.corpora)[wildcards.source]

    @property
    def generated_files(self) -> list[str]:
        names = ("reference.txt", "slanted.bin.gz", "words.yaml", "headlines.csv")
        return [f"{self.generated}/{name}" for name in names]

    @property
    def inputs(self) -> list[str]:
        texts = [*self.vectors.values(), *self.corpora.values(), *self.labelled.values()]
        return [*texts, self.words, *self.lexicons]

    @property
    def targets(self) -> Any:
        """All that segmenting and classifying take from a user's word lists."""
        return list(self.lists.categories.items()) if self.lists else None

    def stores(self, *names: str) -> list[str]:
        """Of the named sources, or of all with the reference first."""
        names = names or (self.settings.reference, *self.compared)
        return [f"{self.folder}/vectors/{name}/matrix.npy" for name in names]

    def shape(self, wildcards: Any) -> dict[str, Any]:
        download = self.run.config.downloads.get(
            self.sources[wildcards.source].vectors or wildcards.source
        )
        return {"shape": download and download.shape}

    def segmenting(self, wildcards: Any) -> dict[str, Any]:
        return {
            "language": self.settings.language,
            "encoding": self.sources[wildcards.source].encoding,
        }

    @property
    def predictions(self) -> list[str]:
        assert self.headlines
        return [
            f"{self.folder}/predictions/{name}/{vocabulary}-{classes}-{classifier}.parquet"
            for vocabulary in self.headlines.vocabulary
            for classes in self.headlines.classes
            for classifier in self.headlines.classifiers
            for name in self.sources
        ]

    def classifier(self, wildcards: Any) -> list[str]:
        return [f"slantlab.embeddings.{CLASSIFIERS[wildcards.classifier]}"]

    def is_neural(self, wildcards: Any) -> bool:
        return bool(wildcards.classifier == "textcnn")

    def classifying(self, wildcards: Any) -> dict[str, Any]:
        assert self.headlines
        option = {"nb": {"rotations"}, "svm": set(), "textcnn": {"runs"}}[wildcards.classifier]
        return {
            "embedding": wildcards.source,
            "function": self.classifier(wildcards)[0],
            "classes": int(wildcards.classes),
            "shared": wildcards.vocabulary == "shared",
            "training_size": self.headlines.training_size,
            "seed": self.settings.seed,
            "options": self.headlines.model_dump(include=option),
        }

    @property
    def headline_tables(self) -> list[str]:
        return self.run.tables(f"headline_{name}" for name in HEADLINE_TABLES if self.headlines)

    @property
    def tables(self) -> list[str]:
        return self.run.tables(["association", "association_words"]) + self.headline_tables

    @property
    def figures(self) -> list[str]:
        names = ["association", "association_words"]
        if self.headlines:
            names.append("headline_accuracy")
            names += [
                f"headline_effects_{v}_{c}"
                for v in self.headlines.vocabulary
                for c in self.headlines.classes
            ]
        return self.run.figures(names)

    @property
    def departures(self) -> list[str]:
        """How the data differs from the paper's."""
        own = [
            name
            for name in self.sources
            if self.vectors.get(name, "") != self.run.downloads.get(name)
        ]
        notes = [f"{name} is not the paper's embedding" for name in own]
        # ANTUSD is named by a path or by a download, so compare the written-out lists only.
        written: Any = {"targets": True, "attributes": {"propaganda"}}
        paper = read_lists(WORKFLOW / "config/words.yaml").model_dump(include=written)
        if not self.lists or self.lists.model_dump(include=written) != paper:
            notes.append("the words are not the paper's")
        if self.headlines and self.headlines.test != "political_headlines":
            notes.append("the test headlines are a local file")
        return notes
