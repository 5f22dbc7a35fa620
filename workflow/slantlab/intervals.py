"""95% intervals."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

BOOTSTRAP_DRAWS = 2000


def around(mean: float, error: float, freedom: float) -> dict[str, float]:
    """A t-interval; NaN without degrees of freedom."""
    margin = stdtrit(freedom, 0.975) * error if freedom > 0 else np.nan
    return {"low": mean - margin, "high": mean + margin}


def t_interval(values: ArrayLike) -> dict[str, float]:
    """The mean of independent values. One value has no interval."""
    sample = np.asarray(values, float)
    mean = sample.mean() if len(sample) else np.nan
    error = sample.std(ddof=1) / np.sqrt(len(sample)) if len(sample) > 1 else np.nan
    return {"mean": mean, **around(mean, error, len(sample) - 1)}


def bootstrap_means(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """[draws, columns]: means over resampled users, from each user's `sums` over `counts` values.

    Every column sees the same draws, so their differences are paired.
    """
    rng, users = np.random.default_rng(0), len(sums)
    draws = []
    for _ in range(BOOTSTRAP_DRAWS // 50):
        times = np.array(
            [np.bincount(row, minlength=users) for row in rng.integers(users, size=(50, users))],
            float,
        )
        draws.append(times @ sums / (times @ counts)[:, None])
    return np.concatenate(draws)
