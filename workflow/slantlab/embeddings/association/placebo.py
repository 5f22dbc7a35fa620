"""Placebo topics: arbitrary sets of near-synonyms, matched to a category."""

from collections.abc import Collection, Mapping

import numpy as np

from slantlab.embeddings.association.space import SharedSpace, nearest
from slantlab.io.progress import progress
from slantlab.ragged import even_blocks

NEIGHBOURS = 50  # from which the paper's authors pruned each category
CANDIDATES_FOR_EACH_KEPT, SEEDS_FOR_EACH_KEPT, MOST_FROM_A_SEED = 10, 4, 10
BLOCK = 256


class Placebos:
    """Candidates for categories of these `sizes`, of which each category keeps `count`.

    A candidate is a row of `topics`, and its first n words are a topic of size n.
    """

    def __init__(self, space: SharedSpace, sizes: Collection[int], count: int, seed: int) -> None:
        self.space, self.count, rng = space, count, np.random.default_rng(seed)
        seeds = _seed_words(space, SEEDS_FOR_EACH_KEPT * count, rng)
        each = min(MOST_FROM_A_SEED, -(-CANDIDATES_FOR_EACH_KEPT * count // len(seeds)))
        blocks = progress(even_blocks(len(seeds), BLOCK), "Building placebo topics")
        self.seeds = seeds.repeat(each)
        raw = space.raw_units()  # in which people find neighbours, as `propose` does
        self.topics = np.vstack([_topics(raw, seeds[b], max(sizes), each, rng) for b in blocks])
        parts = (self.topics[rows] for rows in even_blocks(len(self.topics), BLOCK))
        self.tightness = np.hstack([_tightness(space, part) for part in parts])

    def gaps(
        self, categories: Mapping[str, np.ndarray], scores: np.ndarray
    ) -> dict[str, np.ndarray]:
        """For each category, the differences in score of the topics that are most like its words.

        A tight topic moves more than a loose one, and a rare one more than a frequent one. And
        where one embedding's scores spread wider, a topic's level alone makes a difference.
        """
        by_word = [scores[0] - scores[1], scores.mean(0)]
        by_word += [np.log1p(np.arange(len(self.space)))] * self.space.knows_frequency

        def describe(topics: np.ndarray, tightness: np.ndarray) -> np.ndarray:
            """A row for the topics' differences, two for their tightness, then further traits."""
            gap, *further = (values[topics].mean(1) for values in by_word)
            return np.array([gap, *tightness[:, :, topics.shape[1] - 1], *further])

        found = {}
        for size in {len(words) for words in categories.values()}:
            candidates = describe(self.topics[:, :size], self.tightness)
            weights = 1 / candidates[1:].var(1).clip(1e-12)
            for name, words in categories.items():
                if len(words) == size:
                    own = describe(words[None], _tightness(self.space, words[None]))
                    gaps = candidates[1:] - own[1:]
                    distances = weights @ (gaps * gaps)
                    eligible = np.flatnonzero(~np.isin(self.seeds, words, kind="table"))
                    if len(eligible) > self.count:
                        eligible = eligible[
                            distances[eligible].argpartition(self.count)[: self.count]
                        ]
                    found[name] = _as_tight(candidates[:, eligible], own)
        return found


def _as_tight(matches: np.ndarray, own: np.ndarray) -> np.ndarray:
    """Widens the differences of looser matches; a very tight category has few others."""
    gaps, ratio = matches[0], np.hypot(*own[1:3]) / np.hypot(*matches[1:3])
    return gaps + (gaps - np.median(gaps)) * (ratio - 1).clip(0) if len(gaps) else gaps


def _seed_words(space: SharedSpace, count: int, rng: np.random.Generator) -> np.ndarray:
    """Frequent words are few, and are drawn more readily so that their categories find matches."""
    chance = rng.random(len(space))
    if space.knows_frequency:
        chance *= np.sqrt(np.arange(1, len(space) + 1))
    return np.sort(chance.argsort()[:count])


def _topics(
    pair: list[np.ndarray], seeds: np.ndarray, size: int, each: int, rng: np.random.Generator
) -> np.ndarray:
    """[seeds × each, size]: each seed's neighbours, in orders in which people might keep them.

    A list may come from either embedding or from both, and may follow the cosines only loosely.
    """
    topics = []
    for own, other in zip(*(units[seeds] @ units.T for units in pair), strict=True):
        lists = [nearest(cosines, max(NEIGHBOURS, size)) for cosines in (own, other, own + other)]
        words = np.unique(lists)
        mix, looseness = rng.random((2, each, 1))
        # A quarter follow each embedding alone. Half are loose, by up to three deviations.
        mix, looseness = (2 * mix - 0.5).clip(0, 1), (6 * looseness - 3).clip(0)
        liking = mix * own[words] + (1 - mix) * other[words]
        liking += looseness * liking.std(1, keepdims=True) * rng.normal(size=liking.shape)
        topics.append(words[np.argsort(-liking)[:, :size]])
    return np.vstack(topics)


def _tightness(space: SharedSpace, topics: np.ndarray) -> np.ndarray:
    """[2, topics, n]: in each embedding, the length of the first n words' mean unit vector."""
    lengths = np.empty((2, *topics.shape), np.float32)
    for side, units in enumerate(space.units):
        total = np.zeros((len(topics), units.shape[1]), np.float32)
        for place, words in enumerate(topics.T):
            total += units[words]
            lengths[side, :, place] = np.sqrt(np.vecdot(total, total)) / (place + 1)
    return lengths


def placebo_p_value(difference: float, placebos: np.ndarray, expect: str | None) -> float:
    # Both tails apart, since two corpora can differ by an offset that all topics share.
    tails = {"negative": placebos <= difference, "positive": placebos >= difference}
    p_values = {tail: (reached.sum() + 1) / (len(placebos) + 1) for tail, reached in tails.items()}
    return float(p_values[expect] if expect else min(1, 2 * min(p_values.values())))
