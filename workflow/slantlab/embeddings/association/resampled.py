"""Does a category's tone differ between two corpora by more than other documents would give?

This is embedding regression (Rodriguez, Spirling and Stewart 2023): each occurrence of a word is
rated by the words around it, on one scale for both corpora, and whole documents are permuted.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from slantlab.embeddings.association.permutation import two_sample_test
from slantlab.embeddings.association.pooled import CHUNK, WINDOW, PooledCorpora
from slantlab.embeddings.association.space import word_scores
from slantlab.embeddings.lexicons import Poles
from slantlab.embeddings.lookup import look_up
from slantlab.ragged import Ragged

USUAL_BLOCKS, FEWEST_BLOCKS, MOST_BLOCKS, LONG_BLOCK = 100, 20, 2000, 10_000
MIN_BLOCKS_WITH_WORDS = 5
DRAWS = 9999
UNLISTED = 0.25  # the most that a word counts which only resembles the attribute words
FREQUENT = 1e-3  # a word with a larger share of the text counts for less, as in skip-gram


class Resampler:
    """For the `targets` of all categories. Each corpus is segmented, with a document a line."""

    def __init__(self, corpus: Path, reference: Path, targets: Sequence[str]) -> None:
        self.pooled = pooled = PooledCorpora(corpus, reference)
        text = pooled.documents
        self.blocks, self.own_blocks = _blocks(*np.split(text.lengths, pooled.sizes[:1]))
        self.weights = np.sqrt(FREQUENT * len(text.values) / pooled.counts).clip(max=1)
        own_text = text.values[: text.offsets[pooled.sizes[0]]]
        own_counts = np.bincount(own_text, minlength=len(pooled.counts))
        self.counts = np.array([own_counts, pooled.counts - own_counts])

        self.rows = dict(zip(targets, look_up(targets, pooled.words), strict=True))
        is_target = np.isin(np.arange(len(pooled.counts)), [*self.rows.values()])
        places = np.flatnonzero(is_target[text.values])
        order = text.values[places].argsort(kind="stable")
        self.occurrences = Ragged(places[order], pooled.counts * is_target)

    def valence(self, poles: Poles) -> np.ndarray:
        """[2, words]: each word's tone from -1 to 1, less the mean tone of each corpus.

        Attribute words count fully. Others count by their score in the pooled vectors.
        """
        units, tones = self.pooled.units, np.zeros(len(self.weights))
        listed = [np.setdiff1d(look_up(words, self.pooled.words), -1) for words in poles[:2]]
        positive, negative = (rows[rows < len(units)] for rows in listed)
        if len(positive) and len(negative):
            scores = word_scores(units, positive, negative)
            span = max(scores[positive].mean() - scores[negative].mean(), 1e-9)
            tones[: len(units)] = UNLISTED * ((scores - scores.mean()) / span).clip(-1, 1)
        tones[listed[0]], tones[listed[1]] = 1, -1
        return np.array([tones - np.average(tones, weights=n * self.weights) for n in self.counts])

    def test(
        self, words: Sequence[str], valence: np.ndarray, expect: str | None, draws: int, seed: int
    ) -> dict[str, float]:
        """Only the counts of blocks, if too few hold the words."""
        rows = np.setdiff1d([self.rows[word] for word in words], -1)
        weights, sums = self._block_sums(rows, valence)
        held = np.flatnonzero(weights.sum(0))
        is_own = held < self.own_blocks
        own_held = int(is_own.sum())
        counts: dict[str, float] = {
            "n_blocks": own_held,
            "n_reference_blocks": len(held) - own_held,
        }
        own, other = (part.sum(1) for part in np.split(weights, [self.own_blocks], 1))
        if min(counts.values()) < MIN_BLOCKS_WITH_WORDS or not own @ other:
            return counts
        differences, margins, p_values = two_sample_test(
            sums[:, held], weights.sum(0)[held], is_own, expect, max(DRAWS, draws), seed
        )
        # The words' own means take up part of the difference, where the corpora favour other words.
        scale = own.sum() * other.sum() / (own.sum() + other.sum()) / (own @ other)
        return counts | {
            "p_resampled": p_values.max() if expect or differences.prod() > 0 else 1,
            "resampled_difference": scale * differences[0],
            "resampled_low": scale * (differences - margins).min(),
            "resampled_high": scale * (differences + margins).max(),
        }

    def _block_sums(self, rows: np.ndarray, valence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The weights of these words' neighbours, [words, blocks]; and their tones, [2, blocks].

        The second tones allow for how close a neighbour is to the topic. Words that were chosen as
        one embedding's nearest neighbours have more such company in its corpus by that very choice,
        which would pass for slant. A finding must hold both ways.
        """
        units, closeness = self.pooled.units, np.zeros(len(self.weights))
        known = rows[rows < len(units)]
        closeness[: len(units)] = units @ units[known].sum(0)
        sums = np.stack([self._neighbours(row, valence, closeness) for row in rows], 1)
        sums /= sums[0].sum(1, keepdims=True).clip(1e-30)  # each word counts alike
        _, tone, near, tone_squared, product, near_squared = sums.sum(2)  # each word's means
        tone_variance = (tone_squared - tone**2).sum()
        near_variance = (near_squared - near**2).sum()
        covariance = (product - tone * near).sum()
        # The regression of tone on closeness. The more the two are one thing, the more of a true
        # slant it would erase; shrunk by the share that it explains, it erases at most a quarter.
        explained = covariance**2 / max(tone_variance * near_variance, 1e-18)
        slope = covariance / max(near_variance, 1e-9) * (1 - explained)
        # Against each word's own mean: to favour a word whose company is grim anywhere is no slant.
        tones, nears = sums[1].sum(0) - tone @ sums[0], sums[2].sum(0) - near @ sums[0]
        return sums[0], np.array([tones, tones - slope * nears])

    def _neighbours(self, word: int, valence: np.ndarray, closeness: np.ndarray) -> np.ndarray:
        """[6, blocks]: weighted sums of 1, tone, closeness, and the three products of those two."""
        text, places = self.pooled.documents, self.occurrences.take(np.array([word])).values
        gaps, totals = np.r_[-WINDOW:0, 1 : WINDOW + 1], np.zeros((6, self.blocks[-1] + 1))
        for some in np.array_split(places[:, None], len(places) // CHUNK + 1):
            documents = text.offsets.searchsorted(some, "right") - 1
            inside = (some + gaps).clip(text.offsets[documents], text.offsets[documents + 1] - 1)
            neighbours, blocks = text.values[inside], self.blocks[documents]
            weights = (inside == some + gaps) * self.weights[neighbours] / abs(gaps)
            tone = valence[(blocks >= self.own_blocks).astype(int), neighbours]
            near = closeness[neighbours]
            terms = 1, tone, near, tone**2, tone * near, near**2
            for total, term in zip(totals, terms, strict=True):
                total += np.bincount(blocks[:, 0], (weights * term).sum(1), len(total))
        return totals


def _blocks(*lengths: np.ndarray) -> tuple[np.ndarray, int]:
    """Each document's block, and how many blocks the first corpus has.

    A row or a line may be one sentence, and its neighbours the rest of its article. So neighbouring
    documents move together, in blocks that are long but still many.
    """
    smaller = min(each.sum() for each in lengths)
    size = max(smaller / USUAL_BLOCKS, min(LONG_BLOCK, smaller / FEWEST_BLOCKS))
    own, other = (
        np.unique_inverse((each.cumsum() - each) // max(size, each.sum() / MOST_BLOCKS))[1]
        for each in lengths
    )
    return np.concatenate([own, own[-1] + 1 + other]), own[-1] + 1
