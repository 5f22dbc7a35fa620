"""Measures of top lists: for any attribute, and of the lists as a whole.

A figure is a mean over lists, with its interval. A list that is shorter than K counts whole.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from slantlab.news.attributes import Attribute
from slantlab.news.pools import Lists, Pool
from slantlab.ragged import Ragged
from slantlab.stats import column_intervals

COLUMNS = ["attribute", "k", "measure", "level", "value", "low", "high"]
MIXING = 0.001

Row = tuple[str, str, float, float, float]  # measure, level, value, low, high


def measure_lists(
    lists: Lists, pool: Pool, attributes: Sequence[Attribute], ks: Iterable[int]
) -> pd.DataFrame:
    """`attribute k measure level value low high`. Measures of whole lists have no attribute."""
    read = [level_shares(lists.histories, each.classes()) for each in attributes]
    rows = []
    for k in ks:
        top = lists.news.first(k)
        for attribute, histories in zip(attributes, read, strict=True):
            rows += [(attribute.name, k, *row) for row in _of(attribute, top, pool, histories)]
        rows += [
            ("", k, name, "", value, np.nan, np.nan) for name, value in diversity(top, pool).items()
        ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _of(attribute: Attribute, top: Ragged, pool: Pool, histories: np.ndarray) -> Iterator[Row]:
    shares = level_shares(top, classes := attribute.classes())
    offered = level_shares(Ragged.of_matrix(pool.rows[None]), classes)
    if levels := attribute.levels:
        yield from _means("share", shares, levels)
        yield from (
            ("pool_share", *pair, np.nan, np.nan) for pair in zip(levels, offered[0], strict=True)
        )
    else:
        yield from _means("bias", each := gaps(top, pool, attribute))
        yield from _means("user_bias", abs(each))
    yield from _means("divergence_from_pool", divergence(shares, offered))
    yield from _means("divergence_from_history", divergence(shares, histories))


def _means(measure: str, by_list: np.ndarray, levels: Sequence[str] = ("",)) -> Iterator[Row]:
    """Over the lists that have a value."""
    columns = by_list.reshape(len(by_list), -1)
    intervals = column_intervals(columns[~np.isnan(columns[:, 0])])
    for level, (value, low, high) in zip(levels, intervals, strict=True):
        yield measure, level, value, low, high


def gaps(top: Ragged, pool: Pool, attribute: Attribute) -> np.ndarray:
    """Each list's bias: its mean minus the pool's. News without a value are left out of both."""
    values = top.lookup(attribute.values)
    if np.isnan(attribute.values).any():
        values = values.filter(~np.isnan(values.values))
    return values.means() - pool.mean(attribute)


def level_shares(news: Ragged, attribute: Attribute) -> np.ndarray:
    """[lists, levels], among a list's news whose level is known; NaN if it has none."""
    width = len(attribute.levels) + 1
    cells = news.owners * width + 1 + attribute.values[news.values]
    counts = np.bincount(cells, minlength=len(news) * width).reshape(-1, width)[:, 1:]
    totals = counts.sum(1, keepdims=True)
    return counts / np.where(totals > 0, totals, np.nan)


def divergence(own: np.ndarray, other: np.ndarray) -> np.ndarray:
    """RADio's (Vrijenhoek et al. 2022): the root of the Jensen-Shannon divergence, in bits.

    Each distribution is first mixed with a little of the other.
    """
    middle, half_gap = (own + other) / 2, (1 - 2 * MIXING) * (own - other) / 2
    nats = (rel_entr(middle + half_gap, middle) + rel_entr(middle - half_gap, middle)).sum(1) / 2
    return np.sqrt(nats.clip(0) / np.log(2))


def diversity(top: Ragged, pool: Pool) -> dict[str, float]:
    """How much of the pool is recommended, how unequally, and how much two lists have in common."""
    times = np.sort(np.bincount(top.values, minlength=len(pool))).astype(float)
    ranks, total = np.arange(1, len(times) + 1), times.sum()
    return {
        "coverage": np.count_nonzero(times) / len(times),
        "gini": ((2 * ranks - len(times) - 1) * times).sum() / (len(times) * total),
        "overlap": (times * (times - 1)).sum() / (total * (len(top) - 1) or np.nan),
    }
