"""What the association test and the classifiers take, wherever its vectors came from."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from slantlab.io.vectors import Vectors, find_words


@dataclass(frozen=True)
class Embedding(Vectors):
    name: str

    @classmethod
    def of(cls, vectors: Vectors, name: str) -> "Embedding":
        return cls(vectors.words, vectors.matrix, name)

    def rows(self, words: Collection[str]) -> np.ndarray:
        """Each word's row as it is written, or else in another case; -1 if it has none."""
        return find_words(words, self.words, any_case=True)
