"""95% intervals, and the tests that go with them."""

from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

LEVEL = 0.05
BOOTSTRAP_DRAWS = 2000
ROUNDING = 1e-12  # a mean this small is zero, however narrow its interval

Number = TypeVar("Number", float, np.ndarray)


def around[Number: (float, np.ndarray)](
    mean: Number, error: Number, freedom: float
) -> dict[str, Number]:
    """A t-interval; NaN without degrees of freedom."""
    margin = stdtrit(freedom, 0.975) * error if freedom > 0 else np.nan
    return {"low": mean - margin, "high": mean + margin}


def t_interval(values: ArrayLike) -> dict[str, float]:
    """The mean of independent values. One value has no interval."""
    row = column_intervals(np.asarray(values, float)[:, None])[0]
    return dict(zip(("mean", "low", "high"), row, strict=True))


def column_intervals(samples: np.ndarray) -> np.ndarray:
    """[columns, 3]: `t_interval` of each column of [values, columns]."""
    means, errors = _means_and_errors(samples)
    return np.column_stack([means, *around(means, errors, len(samples) - 1).values()])


def column_p_values(samples: np.ndarray) -> np.ndarray:
    """Of each column's mean against zero. Equal values give 0, or 1 if they are zero."""
    means, errors = _means_and_errors(samples)
    return 2 * stdtr(len(samples) - 1, -abs(means.round(12)) / errors.clip(min=1e-15))


def _means_and_errors(samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    count, unknown = len(samples), np.full(samples.shape[1:], np.nan)
    errors = samples.std(0, ddof=1) / np.sqrt(count) if count > 1 else unknown
    return samples.mean(0) if count else unknown, errors


def tested(mean: float, error: float, freedom: float) -> dict[str, float]:
    """The interval, and the two-sided p-value against zero."""
    p_value = 2 * stdtr(freedom, -abs(mean) / error) if error > 0 else np.nan
    return {**around(mean, error, freedom), "p_value": p_value}


def welch_from_moments(
    means: ArrayLike, variances: ArrayLike, counts: ArrayLike
) -> dict[str, float]:
    """The first of two independent samples minus the second."""
    difference, sizes = -np.diff(means)[0], np.asarray(counts)
    if sizes.min() < 2:
        return {"mean": difference, **tested(difference, np.nan, 0)}
    squared_errors = np.asarray(variances) / sizes
    total = squared_errors.sum()
    freedom = total**2 / (squared_errors**2 / (sizes - 1)).sum() if total else 1
    return {"mean": difference, **tested(difference, np.sqrt(total), freedom)}


def welch(*pair: np.ndarray) -> dict[str, float]:
    variances = [sample.var(ddof=1) if len(sample) > 1 else np.nan for sample in pair]
    return welch_from_moments([s.mean() for s in pair], variances, [len(s) for s in pair])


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


def holm(p_values: pd.Series) -> pd.Series:
    """Holm's step-down correction over the p-values that exist."""
    rising = p_values.astype(float).reset_index(drop=True).sort_values()  # unknown ones last
    corrected = (rising * (rising.count() - np.arange(len(rising)))).cummax().clip(upper=1)
    return corrected.sort_index().set_axis(p_values.index)
