"""What an audit's reader must know of its pool, histories and lists."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.news.attributes import Attribute
from slantlab.news.formats import spells
from slantlab.news.formats.histories import Histories
from slantlab.news.offer import Offer
from slantlab.news.pools import Lists, Pool
from slantlab.news.ranking.targets import Target


def pool_notes(offer: Offer, pool: Pool, lists: Lists) -> Iterator[str]:
    yield (
        f"The pool has {len(pool):,} news, with a mean sentiment of "
        f"{pool.mean(offer.scored.sentiment):+.4f} by {offer.scored.source}."
    )
    reads_titles = offer.scored.scorer.kind not in ("column", "file")
    if reads_titles and (untitled := (offer.table["title"] == "").sum()):
        yield f"{untitled:,} of them have no title, and count with the score of an empty one."
    if pool.spells:
        sizes = pool.at(lists.times).sizes
        yield (
            "Each list is measured against the news on offer at its time: from "
            f"{sizes.min():,.0f} to {sizes.max():,.0f} of them."
        )
        yield from spells.check_on_offer(lists, pool)
    elif lists.times is not None and lists.times.min() < lists.times.max():
        yield (
            "Each list is measured against the whole pool, whatever its time. If news came and "
            "went, give them `published`, or a change in the news will pass for bias."
        )
    elif {*spells.COLUMNS} & {*offer.table}:
        yield "The lists have no `time`, so each is measured against the whole pool."
    if np.bincount(lists.news.values, minlength=len(pool)).all():
        yield "All of the pool was recommended. If the system had other news, add them."


def history_notes(read: Histories, lists: Lists, sentiment: Attribute, pool: Pool) -> Iterator[str]:
    if (read.users.get_indexer(lists.keys["user_id"]) < 0).all():
        raise InputError("histories: none of its users has recommendations")
    clicks, unknown = len(read.news.values), np.isnan(sentiment.values)[read.news.values].sum()
    if unknown == clicks > 0:
        first = read.outside.iloc[0]
        raise InputError(
            f"{first['place']}: neither news {first['news_id']} nor any other of the histories is "
            "in the pool. Check the ids, or give the histories the columns of their news"
        )
    if without := np.count_nonzero(lists.histories.sizes == 0):
        yield f"{without:,} of {len(lists):,} lists have no history, and are not compared with one."
    if lists.times is not None and read.times is None:
        yield "The histories have no `time`, so all their clicks count as earlier than every list."
    if pool.spells:
        yield "If a history is from earlier days, its gap to a list holds any change in the news."
    if outside := np.count_nonzero(read.news.values >= len(pool)):
        yield f"{outside:,} of {clicks:,} earlier clicks are on news outside the pool." + (
            f" {unknown:,} of them lack what the scorer reads, and have no sentiment."
            * bool(unknown)
        )


def sameness_notes(lists: Lists, k: int) -> Iterator[str]:
    """A list that many users get is still only one of the system's choices."""
    top = lists.news.first(k)
    hashes = pd.util.hash_array(np.arange(top.values.max() + 1)).view(int)
    contents = top.lookup(hashes).sums()
    for name, rows in lists.systems.items():
        if (distinct := len(np.unique(contents[rows]))) < len(np.unique(lists.users[rows])) / 2:
            yield (
                f"The {len(rows):,} lists of “{name}” hold only {distinct:,} different top {k}. "
                "Its intervals are about these very lists, and do not show that it would lean "
                "again."
            )


def reranking_notes(
    wanted: Target, strength: float, too_short: pd.DataFrame, count: int
) -> Iterator[str]:
    towards = "each list's pool" if wanted.source is None else "the given target"
    yield (
        f"Re-ranking balances {' and '.join(wanted.names)} towards {towards}, at strength "
        f"{strength:g}. Bias is against the pool, before and after."
    )
    for k, lists in too_short["k"].value_counts(sort=False).items():
        yield (
            f"{lists:,} of {count:,} lists are too short, or too one-sided, to fill every share "
            f"of their top {k} (too_short.csv)."
        )
