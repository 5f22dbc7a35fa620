"""Balances a ranking for sentiment, whatever produced it.

The pool is cut into strata of sentiment, and each place in a ranking is reserved for one stratum so
that every top K mirrors the pool. A user's best news of a stratum takes that stratum's first place,
the second best its second, and so on.
"""

import numpy as np

STRATA = 20
# How much a level running sentiment, and intensity, count against a stratum's being due.
LEVELLING = (30, 3)


class Calibration:
    def __init__(self, sentiment: np.ndarray, strata: int = STRATA) -> None:
        _, value, counts = np.unique(sentiment, return_inverse=True, return_counts=True)
        # Equal scores stay together, so the large neutral group is a stratum of its own.
        middle = (counts.cumsum() - counts / 2) / len(sentiment)
        self.strata = np.unique_inverse((middle * strata).astype(int))[1].astype(np.uint8)[value]
        sizes = np.bincount(self.strata)
        means = np.bincount(self.strata, sentiment) / sizes / (sentiment.std() or 1)
        self.reserved = _reserve(sizes, means).argsort(kind="stable")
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


def _reserve(sizes: np.ndarray, means: np.ndarray) -> np.ndarray:
    """The stratum of each place. Places are given out in pairs, so that an extreme stratum can be
    offset by an opposite one; one at a time, only the neutral ones would keep the mean level."""
    shares, left = sizes / sizes.sum(), sizes.copy()
    first, second = np.triu_indices(len(sizes))
    same = first == second
    # Each pair's effect on the running sums of sentiment and of intensity.
    traits = np.stack([means - shares @ means, abs(means) - shares @ abs(means)])
    steps = (traits[:, first] + traits[:, second]) * np.sqrt(LEVELLING)[:, None]
    owed, drift, chosen = np.zeros(len(sizes)), np.zeros((2, 1)), []
    for _ in range(sizes.sum() // 2):
        owed += 2 * shares
        merit = owed[first] + owed[second] - same - np.square(drift + steps).sum(0)
        pair = np.where((left[first] > same) & (left[second] > 0), merit, -np.inf).argmax()
        drift += steps[:, pair, None]
        for stratum in sorted([first[pair], second[pair]], key=lambda s: abs(traits[0, s])):
            owed[stratum] -= 1
            left[stratum] -= 1
            chosen.append(stratum)
    return np.array([*chosen, *np.flatnonzero(left)])
