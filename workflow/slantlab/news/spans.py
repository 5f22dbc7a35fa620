"""Means and shares of many sets of news at once: top lists, histories, or a pool over time."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from slantlab.news.attributes import Attribute
from slantlab.ragged import Ragged


@dataclass(frozen=True)
class Spans:
    """Row i is `news[starts[i]:ends[i]]`, and each news counts by its entry in `weights`.

    Rows may overlap, as a user's histories on successive days do. Totals are differences of running
    sums, so overlapping costs neither time nor memory.
    """

    news: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    weights: np.ndarray | None = None

    @classmethod
    def of(cls, rows: Ragged, weights: np.ndarray | None = None) -> Spans:
        return cls(rows.values, rows.offsets[:-1], rows.offsets[1:], weights)

    def __len__(self) -> int:
        return len(self.starts)

    def take(self, rows: np.ndarray) -> Spans:
        return replace(self, starts=self.starts[rows], ends=self.ends[rows])

    def to_ragged(self) -> Ragged:
        return Ragged.of_spans(self.news, self.starts, self.ends - self.starts)

    @cached_property
    def sizes(self) -> np.ndarray:
        """Each row's total weight."""
        return self._totals(self._pieces[0], self.weights)[:, 0]

    def means(self, values: np.ndarray) -> np.ndarray:
        """Of a value for each news, leaving out NaN. A row without any value gets NaN."""
        is_known = ~np.isnan(values)
        return self._sums(np.where(is_known, values, 0)) / self._divisors(is_known)

    def shares(self, attribute: Attribute, block: int | None = None) -> Iterator[np.ndarray]:
        """[rows, levels], a `block` of levels at a time, among the news whose level is known."""
        count, divisors = len(attribute.levels), self._divisors(attribute.values >= 0)
        for first in range(0, count, block or count):
            width = min(block or count, count - first)
            # The levels before and after this block are counted in two columns that are dropped.
            cells = (attribute.values - first + 1).clip(0, width + 1)[self.news]
            cells += self._pieces[0] * (width + 2)
            yield self._totals(cells, self.weights, width + 2)[:, 1:-1] / divisors[:, None]

    def presence(self, news_count: int) -> np.ndarray:
        """Each news's share of a row, summed over the rows."""
        pieces, count, first, last = self._pieces
        each = np.divide(1, self.sizes, out=np.zeros(len(self)), where=self.sizes > 0)
        changes = np.bincount(first + 1, each, count) - np.bincount(last + 1, each, count)
        rows = np.bincount(first + 1, minlength=count) - np.bincount(last + 1, minlength=count)
        by_piece = np.where(rows.cumsum() > 0, changes.cumsum(), 0)
        return np.bincount(self.news, self._weighted(by_piece[pieces]), news_count)

    @cached_property
    def _pieces(self) -> tuple[np.ndarray, int, np.ndarray, np.ndarray]:
        """Cuts the news at each start and end.

        Gives the piece of each news, their number, and the last piece before each start and end.
        """
        cuts, places = np.unique_inverse(np.concatenate([self.starts, self.ends]))
        lengths = np.diff(cuts, prepend=0, append=len(self.news))
        first, last = np.split(places, 2)
        return np.arange(len(lengths)).repeat(lengths), len(lengths), first, last

    def _weighted(self, values: np.ndarray) -> np.ndarray:
        return values if self.weights is None else values * self.weights

    def _sums(self, values: np.ndarray) -> np.ndarray:
        return self._totals(self._pieces[0], self._weighted(values[self.news]))[:, 0]

    def _divisors(self, is_known: np.ndarray) -> np.ndarray:
        totals = self.sizes if is_known.all() else self._sums(is_known)
        return np.where(totals > 0, totals, np.nan)

    def _totals(self, cells: np.ndarray, weights: np.ndarray | None, width: int = 1) -> np.ndarray:
        _, count, first, last = self._pieces
        by_piece = np.bincount(cells, weights, count * width).reshape(count, width)
        # In extra precision, or the rounding of a long running sum would show in a short row.
        running = by_piece.cumsum(0, np.longdouble if width == 1 else float)
        return (running.take(last, 0) - running.take(first, 0)).astype(float, copy=False)
