"""The files and settings of the encyclopedia study's rules, where they depend on the config."""

from itertools import product
from pathlib import Path

from snakemake.iocontainers import Wildcards

from slantlab.embeddings.settings import EmbeddingStudy
from slantlab.embeddings.word_lists import PAPERS_WORDS, read_word_lists
from slantlab.errors import InputError
from slantlab.io.settings import unknown
from slantlab.pipeline.model_source import text_model_inputs
from slantlab.pipeline.rules import Run

CLASSIFIERS = {"nb": "averaged.nb", "svm": "averaged.svm", "textcnn": "textcnn.textcnn"}


class EmbeddingsPlan:
    def __init__(self, run: Run, study: EmbeddingStudy) -> None:
        self.run, self.study, self.headlines = run, study, study.headlines
        self.generated, self.synthetic = f"{run.folder}/synthetic/embeddings", False
        self.sources = {source.name: source for source in study.sources}
        self.compared = [name for name in self.sources if name != study.reference]
        self.names = [study.reference, *self.compared]
        self.vectors, self.corpora, self.models = {}, {}, {}
        for name, source in self.sources.items():
            if source.corpus:
                self.corpora[name] = self._corpus(source.corpus, f"the corpus of {name}")
            elif source.model:
                self.models[name] = text_model_inputs(run, source.model, f"model-{name}")
            elif source.vectors or name in run.config.downloads:
                made = "reference.txt" if name == study.reference else "slanted.bin.gz"
                self.vectors[name] = self._file(
                    source.vectors or name, f"the vectors of {name}", made, "vectors"
                )
            else:
                hint = unknown("download", name, ["baike", "wikipedia", "peoples_daily"])
                raise InputError(
                    f"config: the source {name} has no `vectors`, `corpus` or `model`: {hint}"
                )
        self.frequent_words, self.lenders = {}, [*self.vectors, *self.corpora]
        if study.frequent_words:
            file = run.locate(study.frequent_words, "embeddings.frequent_words")
            self.frequent_words, self.lenders = {"frequent_words": file}, []

        words = str(PAPERS_WORDS) if study.words == "paper" else study.words
        self.words = self._file(words, "embeddings.words", "words.yaml")
        # Generated or downloaded lists cannot be read before the run.
        later = words == "synthetic" or words in run.downloads
        self.lists = None if later else read_word_lists(Path(self.words))
        lexicons = self.lists.lexicons if self.lists else []
        self.lexicons = [run.locate(name, "antusd", Path(self.words).parent) for name in lexicons]
        self.labelled = {
            role: self._file(given, f"headlines.{role}", "headlines.csv", "headlines")
            for role in ("test", "train")
            if (given := getattr(self.headlines, role, None))
        }

    def _corpus(self, name: str, key: str) -> str:
        if not (folder := Path(name).expanduser()).is_dir():
            return self.run.locate(name, key)
        if Path(self.run.folder).resolve().is_relative_to(folder.resolve()):
            raise InputError(
                f"config: {key} holds the results too; give the texts a folder of their own"
            )
        return str(folder)

    def _file(self, name: str, key: str, generated: str, content: str = "") -> str:
        if name != "synthetic":
            return self.run.locate(name, key, content=content)
        self.synthetic = True
        return f"{self.generated}/{generated}"

    @property
    def inputs(self) -> list[str]:
        """All that the study reads from outside."""
        texts = [*self.vectors.values(), *self.corpora.values(), *self.labelled.values()]
        return [*texts, self.words, *self.lexicons, *self.frequent_words.values()]

    @property
    def only_targets(self) -> dict[str, object]:
        """For `counts_as`, in rules that use the target words but not the attributes."""
        return {"words": list(self.lists.categories.items())} if self.lists else {}

    @property
    def only_phrases(self) -> dict[str, object]:
        """For `counts_as`: the listed words that decide how a corpus is cut."""
        if not self.lists:
            return {}
        words = self.lists.written_attributes
        phrases = [word for word in words if self.study.language == "chinese" or not word.isalpha()]
        return {"words": [self.lists.target_words, phrases]}

    def corpus_pair(self, source: str) -> list[str]:
        """That source and the reference, if both are corpora."""
        pair = [source, self.study.reference]
        return pair if self.corpora.keys() >= {*pair} else []

    @property
    def predictions(self) -> list[tuple[str, int, str, str]]:
        """Each vocabulary, classes, classifier and source."""
        headlines = self.headlines
        assert headlines
        return [
            *product(headlines.vocabulary, headlines.classes, headlines.classifiers, self.names)
        ]

    def classifier(self, wildcards: Wildcards) -> str:
        return f"slantlab.embeddings.headlines.{CLASSIFIERS[wildcards.classifier]}"

    def classifier_options(self, wildcards: Wildcards) -> dict[str, int]:
        assert self.headlines
        names = {"nb": {"rotations"}, "svm": set(), "textcnn": {"runs"}}[wildcards.classifier]
        return self.headlines.model_dump(include=names)

    @property
    def figures(self) -> list[str]:
        names = ["association", "association_words"]
        names += ["association_resampled"] * any(map(self.corpus_pair, self.compared))
        if self.headlines:
            settings = product(self.headlines.vocabulary, self.headlines.classes)
            names += ["headline_accuracy", *(f"headline_effects_{v}_{c}" for v, c in settings)]
        return names

    @property
    def _own_sources(self) -> list[str]:
        return [n for n in self.sources if self.vectors.get(n, "") != self.run.downloads.get(n)]

    @property
    def has_papers_data(self) -> bool:
        return len(self.sources) - len(self._own_sources) > 1

    @property
    def departures(self) -> list[str]:
        """How the data differs from the paper's."""
        notes = [f"{name} is not the paper's embedding" for name in self._own_sources]
        # ANTUSD is named by a path or by a download, so compare the written-out lists only.
        ours, papers = self.lists, read_word_lists(PAPERS_WORDS)
        if not (
            ours
            and ours.targets == papers.targets
            and ours.attributes.get("propaganda") == papers.attributes["propaganda"]
        ):
            notes.append("the words are not the paper's")
        if self.headlines and self.headlines.test != "political_headlines":
            notes.append("the test headlines are a local file")
        return notes
