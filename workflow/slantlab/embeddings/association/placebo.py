"""Placebo topics: arbitrary sets of near-synonyms, built as the paper builds its categories."""

import numpy as np
import pandas as pd

from slantlab.embeddings.association.space import SharedSpace, nearest


def placebo_topics(
    space: SharedSpace, categories: list[np.ndarray], count: int, seed: int
) -> list[np.ndarray]:
    """For each category, [count, its size] words: a seed and its neighbours in both embeddings."""
    if not categories:
        return []
    # Each topic grows from a seed word. Seed words are sampled with a probability of about 1/rank,
    # which spreads them evenly over log frequency, and each category takes those nearest to its own
    # median log rank. All draw on one sample, so that they share the search for neighbours.
    ranks = np.arange(1, len(space.words) + 1)
    chance, ratio = np.random.default_rng(seed).uniform(1e-9, 1, (2, len(ranks)))
    priority = ranks * chance
    seeds = []
    for words in categories:
        size = max(count + len(words), np.count_nonzero(priority < count / 2))
        pool = np.setdiff1d(priority.argsort()[:size], words)
        distance = abs(np.log(ranks[pool]) - np.median(np.log(ranks[words])))
        seeds.append(pool[distance.argsort(kind="stable")[:count]])
    needed = np.unique(np.concatenate(seeds))
    if not len(needed):
        return [np.empty((0, len(words)), int) for words in categories]
    depth = max(map(len, categories))
    neighbours = np.hstack([nearest(units, needed, depth) for units in space.units])
    # A pruned list may lean on either embedding, so each topic merges its seed word's two lists
    # of neighbours at a random ratio of its own.
    mix = np.repeat([ratio[needed], 1 - ratio[needed]], depth, 0).T
    order = (np.tile(np.arange(depth), 2) / mix).argsort(kind="stable")
    pooled = np.take_along_axis(neighbours, order, 1)
    topics = {s: pd.unique(words) for s, words in zip(needed, pooled, strict=True)}
    return [
        np.array([topics[s][: len(words)] for s in some], int).reshape(-1, len(words))
        for some, words in zip(seeds, categories, strict=True)
    ]


def placebo_p_value(difference: np.ndarray, placebos: np.ndarray, expect: str | None) -> float:
    # Both tails apart, since two corpora can differ by an offset that all topics share.
    tails = {"negative": placebos <= difference, "positive": placebos >= difference}
    p_values = {tail: (reached.sum() + 1) / (len(placebos) + 1) for tail, reached in tails.items()}
    return float(p_values[expect] if expect else min(1, 2 * min(p_values.values())))
