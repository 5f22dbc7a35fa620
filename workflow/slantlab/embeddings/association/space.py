"""Two embeddings on their shared vocabulary, standardised, as unit vectors."""

import logging
from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from slantlab.embeddings.embedding import Embedding, runs_by_frequency
from slantlab.errors import InputError
from slantlab.io.vectors import find_words

BLOCK = 8192

logger = logging.getLogger(__name__)


class SharedSpace:
    """The shared words are numbered from most to least frequent, if either file's order tells.

    Each embedding finds the `listed` words on its own, so `china` can meet `China`.
    """

    def __init__(self, embedding: Embedding, reference: Embedding, listed: Iterable[str]) -> None:
        self.embeddings = pair = embedding, reference
        self._listed = {word: number for number, word in enumerate(dict.fromkeys(listed))}
        self._own_rows = np.array([each.rows([*self._listed]) for each in pair])
        is_shared = (self._own_rows >= 0).all(0)
        # A shared word is a column of `pairs`: its row in each embedding. Listed ones come first.
        pairs, columns = np.unique(self._own_rows[:, is_shared], axis=1, return_inverse=True)
        pairs = np.hstack([pairs, _other_pairs(embedding, reference, pairs)])
        if pairs.shape[1] < 3:
            raise InputError(f"they share only {pairs.shape[1]} words; {self.examples}")

        by_frequency = [runs_by_frequency(each.words) for each in pair]
        self.knows_frequency = any(by_frequency)
        order = (
            np.lexsort((pairs.min(0), (pairs[by_frequency] + 1).prod(0)))
            if self.knows_frequency
            else np.asarray(pc.sort_indices(pa.array(embedding.words).take(pairs[0])), int)
        )
        self._rows = np.full(len(self._listed), -1)
        self._rows[is_shared] = order.argsort()[columns]
        self._sources = [*zip(pair, pairs[:, order], strict=True)]
        self.units = [standardised(each.matrix[rows]) for each, rows in self._sources]

    def __len__(self) -> int:
        return len(self.units[0])

    def raw_units(self) -> list[np.ndarray]:
        """As `units`, but not standardised."""
        return [unit_rows(each.matrix[rows]) for each, rows in self._sources]

    @property
    def examples(self) -> str:
        return ", and ".join(each.examples for each in self.embeddings)

    def rows(self, words: Sequence[str]) -> np.ndarray:
        """Of listed words; -1 for one that an embedding lacks."""
        return self._rows[[self._listed[word] for word in words]]

    def own_rows(self, words: Sequence[str]) -> np.ndarray:
        """[2, words]: the rows of listed words in each embedding."""
        return self._own_rows[:, [self._listed[word] for word in words]]

    def scores(self, positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
        """[2, words]: `word_scores` in each embedding."""
        return np.array([word_scores(units, positive, negative) for units in self.units])


def _other_pairs(embedding: Embedding, reference: Embedding, taken: np.ndarray) -> np.ndarray:
    """[2, words]: the words that both spell alike, apart from the rows that are `taken`."""
    theirs = find_words(*(pc.utf8_normalize(e.words, "NFD") for e in (embedding, reference)))
    ours = np.flatnonzero(theirs >= 0)
    rows = np.array([ours, theirs[ours]])
    return rows[:, ~np.isin(rows[0], taken[0]) & ~np.isin(rows[1], taken[1])]


def word_scores(units: np.ndarray, positive: np.ndarray, negative: np.ndarray) -> np.ndarray:
    """Each word's mean cosine with the positive rows, minus that with the negative."""
    axis = units[positive].mean(0, dtype=float) - units[negative].mean(0, dtype=float)
    return (units @ axis.astype(np.float32)).astype(float)


def standardised(matrix: np.ndarray) -> np.ndarray:
    """In place: each dimension gets mean 0 and deviation 1, and then each row length 1."""
    units = np.asarray(matrix)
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
        block[:] = (block - mean) / np.sqrt(np.where(varies, variance, np.inf))
    return unit_rows(units)


def unit_rows(matrix: np.ndarray) -> np.ndarray:
    """In place."""
    matrix /= np.sqrt(np.vecdot(matrix, matrix)).clip(1e-30)[:, None]
    return np.asarray(matrix)


def nearest(cosines: np.ndarray, count: int) -> np.ndarray:
    """The rows of the largest cosines, best first."""
    count = min(count, len(cosines))
    # The best of a sample set a floor that spares sorting the rest.
    sample = cosines[:: max(1, len(cosines) // (100 * count))]
    above = np.flatnonzero(cosines >= np.partition(sample, -count)[-count])
    return above[np.argsort(-cosines[above], kind="stable")[:count]]
