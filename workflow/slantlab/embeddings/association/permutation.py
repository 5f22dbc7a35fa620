"""The paired permutation test: under the null each difference changes sign with probability ½."""

import numpy as np

MAX_EXACT = 44
DRAWS = 100_000


def sign_flip_test(differences: np.ndarray, expect: str | None, seed: int = 0) -> tuple[float, str]:
    """The p-value, counting the observed signs, and `exact` or `monte carlo`."""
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


def oriented(values: np.ndarray, expect: str | None) -> np.ndarray:
    """Turned so that larger is further into the tested tail."""
    return abs(values) if expect is None else values if expect == "positive" else -values


def _signed_sums(values: np.ndarray) -> np.ndarray:
    sums = np.zeros(1)
    for value in values:
        sums = np.concatenate([sums - value, sums + value])
    return np.sort(sums)
