"""Re-ranks an audit's lists, and tells what that changed and what it cost."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from slantlab.news.measures.exposure import Exposure, Measured
from slantlab.news.pools import Lists, Pool
from slantlab.news.ranking.balance import Balancer
from slantlab.ragged import Ragged


def rerank(lists: Lists, pool: Pool, balancer: Balancer) -> tuple[Lists, Ragged]:
    """The new lists, and the place that each of their news had before, from 0."""
    former = balancer.orders(lists.news, pool.at(lists.times))
    slots = lists.news.offsets[:-1].repeat(lists.news.lengths) + former.values
    scores = None if lists.scores is None else lists.scores[slots]
    return replace(lists, news=former.with_values(lists.news.values[slots]), scores=scores), former


def costs(after: Exposure, before: Lists, former: Ragged) -> Iterator[Measured]:
    """How much of each top K stayed, and how far its original ranks and scores fell."""
    places = former.first(after.k)
    yield Measured("kept", after.over_places(places.values < after.k))
    yield Measured("rank_change", after.over_places(places.values - places.places))
    if before.scores is not None and after.lists.scores is not None:
        old, new = (
            after.over_places(former.with_values(scores).first(after.k).values)
            for scores in (before.scores, after.lists.scores)
        )
        yield Measured("score_before", old)
        yield Measured("score_change", new - old)


def too_short(lists: Lists, pool: Pool, balancer: Balancer, ks: Sequence[int]) -> pd.DataFrame:
    """The lists' keys, `k` and `unfilled`, where a list lacked news of some level or class."""
    unfilled = balancer.unfilled(lists.news, pool.at(lists.times), ks).T
    columns, rows = np.nonzero(unfilled)
    table = lists.keys.take(rows).reset_index(drop=True)
    return table.assign(k=np.array(ks)[columns], unfilled=unfilled[columns, rows])
