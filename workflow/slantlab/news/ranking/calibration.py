"""Balances a ranking for an attribute such as sentiment, whatever produced the ranking.

The pool is cut into strata by the attribute's value, and each place in a ranking is reserved for
one stratum so that every top K mirrors the pool. A user's best news of a stratum takes that
stratum's first place, the second best its second, and so on.
"""

import numpy as np
import pandas as pd

from slantlab.news.models.settings import STRATA

# Places are handed out with two aims: to give each stratum its share of the places so far, and to
# keep the running mean of the value, and of its square, at the pool's. These are the weights of
# the second aim. Higher ones would level the mean no better, and would starve the extreme strata.
LEVELLING = (5, 0.05)


class Calibration:
    """With `tone`, which is from `predicted_tone`, each stratum is halved at its median tone."""

    def __init__(
        self, values: np.ndarray, strata: int = STRATA, tone: np.ndarray | None = None
    ) -> None:
        bins = _quantile_bins(values, strata, np.zeros(len(values)))
        if tone is not None:
            bins = 2 * bins + _quantile_bins(tone, 2, bins)
        self.strata = np.unique_inverse(bins)[1].astype(np.uint16)
        sizes = np.bincount(self.strata)
        means = np.bincount(self.strata, values) / sizes / (values.std() or 1)
        self.reserved = _reserve(sizes, np.array([means, means**2])).argsort(kind="stable")
        self.starts = sizes.cumsum() - sizes

    def places(self, ranking: np.ndarray) -> np.ndarray:
        """The reserved place, from 0, of each news in a ranking of all or part of the pool."""
        strata = self.strata[ranking]
        counts = np.bincount(strata, minlength=len(self.starts))
        rows = np.arange(len(ranking)) + np.repeat(self.starts - counts.cumsum() + counts, counts)
        places = np.empty(len(ranking), np.int32)
        places[strata.argsort(kind="stable")] = self.reserved[rows]
        return places

    def rescore(self, scores: np.ndarray, strength: float) -> np.ndarray:
        """[users, pool] scores that move each news from its own place towards its reserved one."""
        logs = np.log(np.arange(1, scores.shape[1] + 1, dtype=np.float32))
        own, reserved, rescored = (strength - 1) * logs, -strength * logs, np.empty_like(scores)
        for row, new in zip(scores, rescored, strict=True):
            ranking = np.argsort(-row)
            new[ranking] = own + reserved[self.places(ranking)]
        return rescored


def predicted_tone(vectors: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A ridge regression's prediction of each value from the news' vector.

    It tells apart the good and bad news to which a lexicon gives the same score, such as 0.
    """
    centred = vectors - vectors.mean(0)
    gram = (centred.T @ centred).astype(float)
    ridge = 1e-3 * gram.diagonal().mean() * np.eye(len(gram))
    return centred @ np.linalg.solve(gram + ridge, centred.T @ values)


def _quantile_bins(values: np.ndarray, count: int, groups: np.ndarray) -> np.ndarray:
    """Within each group. Equal values stay together, so neutral news have a bin of their own."""
    grouped = pd.Series(values).groupby(groups)
    return ((grouped.rank() - 0.5) / grouped.transform("size") * count).to_numpy(int)


def _reserve(sizes: np.ndarray, traits: np.ndarray) -> np.ndarray:
    """The stratum of each place. `traits` are the strata's mean values, and their squares.

    Places are given out in pairs, so that an extreme stratum can be offset by an opposite one; one
    at a time, only the neutral ones would keep the mean level. `owed` is how far each stratum is
    behind its share, and `drift` how far the traits so far are from the pool's. Each step takes
    the pair that leaves the least sum of squares in the two.
    """
    shares, left = sizes / sizes.sum(), sizes.copy()
    first, second = np.triu_indices(len(sizes))
    same = first == second
    traits = (traits.T - traits @ shares) * np.sqrt(LEVELLING)
    steps = traits[first] + traits[second]  # [pairs, traits]

    def exhausted() -> np.ndarray:
        return (left[first] <= same) | (left[second] == 0)

    cost = np.where(exhausted(), np.inf, same / 2 + np.square(steps).sum(1))
    owed, drift, chosen = np.zeros(len(sizes)), np.zeros(len(LEVELLING)), []
    for _ in range(sizes.sum() // 2):
        owed += 2 * shares
        pair = (owed[first] + owed[second] - cost - steps @ (2 * drift)).argmax()
        drift += steps[pair]
        for stratum in sorted([first[pair], second[pair]], key=lambda s: abs(traits[s, 0])):
            owed[stratum] -= 1
            left[stratum] -= 1
            chosen.append(stratum)
        if left[chosen[-2:]].min() < 2:
            cost[exhausted()] = np.inf
    return np.array([*chosen, *np.flatnonzero(left)])
