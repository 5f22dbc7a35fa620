"""Two embeddings on their shared vocabulary, standardised, as unit vectors."""

import logging
from collections.abc import Sequence

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.io.vectors import Vectors, find_words

BLOCK = 8192

logger = logging.getLogger(__name__)


class SharedSpace:
    """Words are numbered from most to least frequent, going by their rows in both files."""

    def __init__(self, embedding: Vectors, reference: Vectors) -> None:
        theirs = find_words(embedding.words, reference.words)
        ours = np.flatnonzero(theirs >= 0)
        if len(ours) < 3:
            raise InputError(f"the embeddings share only {len(ours)} words")
        theirs = theirs[ours]
        order = np.lexsort((np.minimum(ours, theirs), (ours + 1) * (theirs + 1)))
        self.words = pd.Index(embedding.words)[ours[order]]
        self.units = _units(embedding.matrix, ours[order]), _units(reference.matrix, theirs[order])

    def rows(self, lists: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """For each list, its words' rows; -1 for a word that an embedding lacks."""
        rows = find_words([word for words in lists for word in words], self.words, any_case=True)
        return np.split(rows, np.cumsum([len(words) for words in lists])[:-1])

    def scores(self, positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
        """[2, words]: mean cosine with the positive attributes minus that with the negative."""
        axes = (
            u[positive].mean(0, dtype=float) - u[negative].mean(0, dtype=float) for u in self.units
        )
        return np.array(
            [u @ axis.astype(np.float32) for u, axis in zip(self.units, axes, strict=True)], float
        )


def _units(matrix: np.ndarray, rows: np.ndarray) -> np.ndarray:
    units = np.array(matrix[rows], copy=None, subok=False)
    blocks = np.array_split(units, -(-len(units) // BLOCK))
    varies = units.max(0) > units.min(0)
    if not varies.any():
        raise InputError("an embedding gives every shared word the same vector")
    if not varies.all():
        logger.warning(
            "Left out %d constant dimension(s), which cannot be standardised", (~varies).sum()
        )
    mean = units.mean(0, dtype=float)
    variance = sum(np.square(block - mean).sum(0) for block in blocks) / len(units)
    for block in blocks:
        block[:] = unit_rows((block - mean) / np.sqrt(np.where(varies, variance, np.inf)))
    return units


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    return matrix / np.linalg.norm(matrix, axis=1, keepdims=True).clip(1e-30)


def nearest(units: np.ndarray, seeds: np.ndarray, count: int) -> np.ndarray:
    """[seeds, count] nearest rows by cosine, best first, including the seed itself."""
    count, found = min(count, len(units)), []
    for some in np.array_split(seeds, -(-len(seeds) // 256)):
        for cosines in units[some] @ units.T:
            # The best of a sample set a floor that spares sorting the rest.
            sample = cosines[:: max(1, len(cosines) // (100 * count))]
            above = np.flatnonzero(cosines >= np.partition(sample, -count)[-count])
            found.append(above[np.argsort(-cosines[above], kind="stable")[:count]])
    return np.array(found)
