"""Permutation tests: of paired words, as in the paper, and of two groups of documents."""

import numpy as np

from slantlab.ragged import even_blocks
from slantlab.stats import LEVEL

MAX_EXACT = 44
DRAWS = 100_000


def sign_flip_test(differences: np.ndarray, expect: str | None, seed: int = 0) -> tuple[float, str]:
    """The p-value, counting the observed signs, and `exact` or `monte carlo`.

    Under the null each difference changes sign with probability ½.
    """
    total = oriented(differences.sum(), expect)
    # Sums that equal the observed one, but for rounding, count as reaching it.
    threshold = total - 1e-12 * abs(differences).sum()
    if len(differences) > MAX_EXACT:
        rng = np.random.default_rng(seed)
        flips = (rng.choice([-1.0, 1.0], (1000, len(differences))) for _ in range(DRAWS // 1000))
        reached = sum(
            int((oriented(signs @ differences, expect) >= threshold).sum()) for signs in flips
        )
        return (reached + 1) / (DRAWS + 1), "monte carlo"
    # Meet in the middle. The null is symmetric, so the upper tail serves for every direction.
    left, right = (_signed_sums(half) for half in np.array_split(differences, 2))
    tail = 1 - np.searchsorted(right, threshold - left[::-1]).sum() / (len(left) * len(right))
    return float(tail if expect else min(1, 2 * tail)), "exact"


def two_sample_test(
    sums: np.ndarray,
    weights: np.ndarray,
    is_first: np.ndarray,
    expect: str | None,
    draws: int,
    seed: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each row of `sums`: the first group's mean minus the second's, its margin, and its p.

    A group's mean is its sums over its weights. The statistic is studentised, so that the groups
    need not be alike in anything else.
    """
    terms = (1, sums, weights, sums**2, sums * weights, weights**2)
    moments = np.array(np.broadcast_arrays(*terms))

    def contrast(groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        first = np.tensordot(moments, groups, (2, 1))
        both = np.stack([first, moments.sum(2, keepdims=True) - first], 1)
        count, total, weight, sums_squared, products, weights_squared = both
        mean = total / weight
        variance = (sums_squared - 2 * mean * products + mean**2 * weights_squared) / weight**2
        return mean[0] - mean[1], np.sqrt((variance * count / (count - 1)).sum(0).clip(1e-24))

    rng, (difference, error) = np.random.default_rng(seed), contrast(is_first[None])
    copies = (np.tile(is_first, (len(block), 1)) for block in even_blocks(draws, 1000))
    null = np.hstack([np.divide(*contrast(rng.permuted(each, axis=1))) for each in copies])
    # The tolerance lets a draw that equals the observed groups, but for rounding, count.
    reached = oriented(null, expect) >= oriented(difference / error, expect) - 1e-6
    margin = np.quantile(abs(null), 1 - LEVEL, axis=1) * error[:, 0]
    return difference[:, 0], margin, (reached.sum(1) + 1) / (draws + 1)


def oriented(values: np.ndarray, expect: str | None) -> np.ndarray:
    """Turned so that larger is further into the tested tail."""
    return abs(values) if expect is None else values if expect == "positive" else -values


def _signed_sums(values: np.ndarray) -> np.ndarray:
    sums = np.zeros(1)
    for value in values:
        sums = np.concatenate([sums - value, sums + value])
    return np.sort(sums)
