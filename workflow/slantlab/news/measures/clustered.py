"""Means over lists or impressions, with intervals that allow for one user having many.

The error is the bias-reduced cluster-robust one (Bell and McCaffrey 2002). Where each user has one
value it gives the plain t-interval, and a difference over the same users gives the paired one.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import stdtr

from slantlab.stats import ROUNDING, around


@dataclass(frozen=True)
class Estimate:
    """The means of some columns.

    `pulls` are [users, columns]: how far each user moves each mean. `noise` is the variance that
    each user would add to it if all values were independent, with a variance of 1.
    """

    means: np.ndarray
    pulls: np.ndarray
    noise: np.ndarray

    def __sub__(self, other: Estimate) -> Estimate:
        """What a user does to both sides cancels, so it is paired wherever users are shared."""
        return Estimate(
            self.means - other.means, self.pulls - other.pulls, self.noise + other.noise
        )

    def summary(self) -> np.ndarray:
        """[columns, 4]: the mean, its 95% interval, and its p-value against zero."""
        errors = np.sqrt(np.einsum("uc,uc->c", self.pulls, self.pulls))
        # Where a few users have most of the lists, the sample is as uncertain as a small one.
        freedom = max(1, self.noise.sum() ** 2 / (self.noise @ self.noise or np.inf) - 1)
        p_values = 2 * stdtr(freedom, -abs(self.means) / errors.clip(min=ROUNDING))
        return np.column_stack(
            [self.means, *around(self.means, errors, freedom).values(), p_values]
        )


class Clusters:
    """Some `rows` of a table, grouped by the number that `users` gives to each of its rows."""

    def __init__(self, users: np.ndarray, rows: np.ndarray | slice = slice(None)) -> None:
        own = users[rows]
        entries = np.ones(len(own)), (own, np.arange(len(own)))
        self.rows, self.by_user = rows, csr_array(entries, (users.max() + 1, len(own)))

    def mean(self, values: np.ndarray) -> Estimate:
        """Of the table's [rows] or [rows, columns], without the rows that are NaN."""
        columns = values.reshape(len(values), -1)[self.rows]
        is_known = ~np.isnan(columns[:, 0])
        count = is_known.sum() or np.nan
        if not is_known.all():
            columns = np.where(is_known[:, None], columns, 0)
        sums, sizes = self.by_user @ columns, self.by_user @ is_known
        means, shares = sums.sum(0) / count, sizes / count
        # The mean lies close to a large user's own, so their residual is scaled back up.
        scale = count * np.sqrt(np.where(shares < 1, 1 - shares, np.nan))
        return Estimate(means, (sums - sizes[:, None] * means) / scale[:, None], shares / count)
