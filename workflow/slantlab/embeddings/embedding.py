"""What the association test and the classifiers take, wherever its vectors came from."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from slantlab.embeddings.lookup import look_up
from slantlab.io.vectors import Vectors


@dataclass(frozen=True)
class Embedding(Vectors):
    """`corpus` is the segmented text that it was trained on, a document a line, if that is here."""

    name: str
    corpus: Path | None = None

    @classmethod
    def of(cls, vectors: Vectors, name: str, corpus: Path | None = None) -> Embedding:
        """Without its zero vectors, which stand for words that the file's maker did not have."""
        if (known := vectors.matrix.any(1)).all():
            return cls(vectors.words, vectors.matrix, name, corpus)
        words = [vectors.words[row] for row in np.flatnonzero(known)]
        return cls(words, vectors.matrix[known], name, corpus)

    def rows(self, words: Collection[str]) -> np.ndarray:
        """Each word's row; -1 if it has none."""
        return look_up(words, self.words)

    @property
    def examples(self) -> str:
        """For a message, since tags such as `radio_NOUN` are a common reason for missing words."""
        some = self.words[len(self.words) // 100 :][:3]
        return f"the words of {self.name} look like {', '.join(some)}"


def runs_by_frequency(words: list[str]) -> bool:
    """Trainers write frequent words first, and in any language those are the shorter ones."""
    sample = np.array(words[:: len(words) // 2000 + 1], object)
    if len(sample) < 20:
        return False
    places = np.arange(len(sample))
    for keys in (sample, [word.lower() for word in sample]):
        if abs(np.corrcoef(places, np.argsort(keys))[0, 1]) > 0.5:  # alphabetical
            return False
    first = np.array([len(word) for word in words[: min(len(words) // 10, 1000)]])
    usual = np.array([len(word) for word in sample])
    return bool(first.mean() < usual.mean() - 4 * usual.std() / np.sqrt(len(first)))
