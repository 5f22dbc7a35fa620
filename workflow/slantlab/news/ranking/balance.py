"""Reorders rankings so that every top K mirrors a target, whatever produced the rankings.

Each step splits a ranking into queues that keep its order, and merges them again:

- For levels there is a queue for each, and a level with a share of 1/5 is due every 5 places.
- For a number there is a queue above the target and one below, merged so that they cancel.

Where each queue starts is drawn from the ranking itself. So users get different patterns of
places, their rounding averages out, and the same ranking always gives the same result.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from slantlab.errors import InputError
from slantlab.news.attributes import Attribute
from slantlab.news.ranking.order import rising
from slantlab.news.spans import Spans
from slantlab.ragged import Ragged, even_blocks

# A step for one attribute disturbs the others a little, so several attributes take turns.
ROUNDS = 3
SEEDING_PLACES = 32
BLOCK_CELLS = 2**16  # small enough to stay in the processor's cache


class Aim(NamedTuple):
    """`wanted` is each level's share, or a number's mean. Where it is NaN, the pool's counts."""

    attribute: Attribute
    wanted: np.ndarray | float = np.nan

    def target(self, offered: Spans) -> np.ndarray:
        """[pools, levels], or [pools, 1] for a number."""
        is_open = np.isnan(self.wanted)
        if not self.attribute.levels:
            return np.where(is_open, offered.means(self.attribute.values)[:, None], self.wanted)
        # What the stated shares leave goes to the other levels, in the pool's proportions.
        rest = np.nan_to_num(next(offered.shares(self.attribute))) * is_open
        rest *= max(0, 1 - np.nansum(self.wanted)) / rest.sum(1, keepdims=True).clip(1e-12)
        return rest + np.nan_to_num(self.wanted)


def aspects(attribute: Attribute, among: int | None = None) -> list[Attribute]:
    """A number is balanced by its classes too, or neutral news alone would meet its mean."""
    return [attribute] if attribute.levels else [attribute, attribute.classes(among)]


class Balancer:
    """The earlier of the `aims` win where they conflict.

    `strength` blends the logarithms of a news's own place and of its balanced one.
    """

    def __init__(self, news_ids: pd.Index, aims: Sequence[Aim], strength: float = 1) -> None:
        if not 0 <= strength <= 1:
            raise InputError("`strength` must be from 0 to 1")
        self.aims, self.strength = aims, strength
        self.rounds = ROUNDS if len({aim.attribute.name for aim in aims}) > 1 else 1
        self.hashes = pd.util.hash_array(news_ids.to_numpy(object))
        sizes = [SEEDING_PLACES, *(1 + len(aim.attribute.levels) for aim in aims)]
        rng = np.random.default_rng(0)
        self.by_place, *self.salts = (rng.integers(2**64, size=n, dtype="u8") | 1 for n in sizes)

    def targets(self, offered: Spans) -> list[np.ndarray]:
        return [aim.target(offered) for aim in self.aims]

    def order(self, rankings: np.ndarray, targets: Sequence[np.ndarray]) -> np.ndarray:
        """For [lists, length] news, best first: the former place, from 0, of each new place."""
        count, length = rankings.shape
        seeds = self.hashes[rankings[:, :SEEDING_PLACES]] @ self.by_place[:length]
        steps = [
            (aim.attribute, target, seeds[:, None] * salts / 2.0**64)
            for aim, target, salts in zip(self.aims, targets, self.salts, strict=True)
        ]
        rows, order = length * np.arange(count)[:, None], np.arange(count * length)
        for attribute, target, chance in steps[::-1] * self.rounds:
            merge = _merge_levels if attribute.levels else _merge_sides
            values = attribute.values.take(rankings.take(order)).reshape(count, length)
            order = order.take(merge(values, target, chance) + rows)
        if self.strength < 1:
            logs = np.log(np.arange(1, length + 1))
            blend = (1 - self.strength) * logs[order - rows] + self.strength * logs
            order = order.take(blend.argsort(1, stable=True) + rows)
        return order - rows

    def orders(self, lists: Ragged, offered: Spans) -> Ragged:
        """`order`, for lists of any lengths, with a pool for each or one for all."""
        orders = np.empty(len(lists.values), np.int32)

        def fill(block: np.ndarray, targets: list[np.ndarray], part: np.ndarray) -> None:
            rows = block[part]
            slots = lists.offsets[rows, None] + np.arange(lists.lengths[rows[0]])
            orders[slots] = self.order(lists.values[slots], [target[part] for target in targets])

        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            for block, targets in self._with_targets(len(lists), offered):
                list(pool.map(partial(fill, block, targets), _equally_long(lists.lengths[block])))
        return lists.with_values(orders)

    def unfilled(self, lists: Ragged, offered: Spans, ks: Sequence[int]) -> np.ndarray:
        """[lists, ks]: how many places of a top K are due to levels that a list has run out of."""
        unfilled = np.zeros((len(lists), len(ks)), np.int32)
        for block, targets in self._with_targets(len(lists), offered):
            some = lists.take(block)
            for (attribute, _), target in zip(self.aims, targets, strict=True):
                if not attribute.levels:
                    continue
                counts = _counts(attribute.values[some.values], some.owners, target.shape)
                known = 1 - counts[:, :1] / some.lengths[:, None]
                for column, k in enumerate(ks):
                    due = np.minimum(k, some.lengths)[:, None] * known * target + 1e-9
                    lacking = (due.astype(int) - counts[:, 1:]).clip(0).sum(1)
                    unfilled[block, column] = np.maximum(unfilled[block, column], lacking)
        return unfilled

    def _with_targets(
        self, count: int, offered: Spans
    ) -> Iterator[tuple[np.ndarray, list[np.ndarray]]]:
        for block in even_blocks(count, 2**20 // sum(map(len, self.salts))):
            targets = self.targets(offered.take(block) if len(offered) > 1 else offered)
            yield block, [np.broadcast_to(each, (len(block), each.shape[1])) for each in targets]


def _equally_long(lengths: np.ndarray) -> Iterator[np.ndarray]:
    """The rows of lists that are not empty, in small groups of one length."""
    for length, alike in pd.Series(lengths).groupby(lengths).indices.items():
        if length:
            parts = even_blocks(len(alike), max(1, BLOCK_CELLS // length))
            yield from (alike[part] for part in parts)


def _counts(levels: np.ndarray, rows: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """[rows, 1 + levels], with the unknown level first."""
    width = shape[1] + 1
    cells = (rows * width + 1 + levels).ravel()
    return np.bincount(cells, minlength=shape[0] * width).reshape(-1, width)


def _merge_levels(levels: np.ndarray, target: np.ndarray, chance: np.ndarray) -> np.ndarray:
    count, length = levels.shape
    rows = np.arange(count)[:, None]
    counts = _counts(levels, rows, (count, target.shape[1]))
    unknown = counts[:, :1] / length  # these keep the share that they have in the list
    shares = np.concatenate([unknown, (1 - unknown) * target], axis=1).ravel()
    queued, counts = levels.astype(np.int16).argsort(1, stable=True), counts.ravel()
    turns = np.arange(levels.size) + (chance.ravel() + counts - counts.cumsum()).repeat(counts)
    due = turns / np.maximum(shares, 1e-12).repeat(counts)
    return queued.take(rising(due.reshape(count, length)) + length * rows)


def _merge_sides(values: np.ndarray, target: np.ndarray, chance: np.ndarray) -> np.ndarray:
    """Each side adds up its distances from the target. A news is due at the middle of its own."""
    gaps = values - target
    above, below = np.fmax(gaps, 0), np.fmax(-gaps, 0)  # an unknown value is on target
    sizes = above + below
    # Without a head start for one side, the first places would all go to news near the target.
    lead = (2 * chance - 1) * sizes.mean(1, keepdims=True)
    due = np.where(gaps < 0, below.cumsum(1), above.cumsum(1) + lead) - sizes / 2
    return rising(due)
