"""The news study's measurements, on anyone's recommendations."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.io.names import Aliases, plain_names
from slantlab.io.results import Results
from slantlab.io.tables import Given, as_source
from slantlab.io.writing import checksum
from slantlab.news.attributes import Attribute, topics_of
from slantlab.news.formats import list_table, spells
from slantlab.news.formats.histories import Histories, read_histories
from slantlab.news.measures.audit_tables import Measuring
from slantlab.news.measures.exposure import WEIGHTS, focus_among
from slantlab.news.models.settings import KS
from slantlab.news.offer import Offer
from slantlab.news.pools import Lists, Pool
from slantlab.news.ranking.balance import Balancer
from slantlab.news.ranking.targets import Target


@dataclass(frozen=True)
class Audit:
    """What `slantlab.audit` found. The manual's page on audits gives each table's columns.

    Attributes:
        bias: Each system's sentiment bias at each K, with 95% intervals clustered by user.
        measures: Every measure, as `system attribute k measure level value low high p_value`.
        differences: Each system minus each earlier one; empty with one system.
        daily: Each day's bias; empty for lists without a `time`.
        topics: Each topic's share of the pool (`corpus`) and of the lists.
        users: Each user's mean sentiment in `history` and as `recommended`.
        reranking: With `rerank`, the tables `reranked`, `reranked_bias`, `reranked_measures`,
            `reranked_cost` and `too_short`.
        notes: What to know of the pool and the lists.
        k: The K of the findings, and of the figures that have only one.
    """

    bias: pd.DataFrame
    measures: pd.DataFrame
    differences: pd.DataFrame
    daily: pd.DataFrame
    topics: pd.DataFrame
    users: pd.DataFrame
    reranking: Results
    notes: list[str]
    k: int
    name: str
    checksums: dict[str, str]

    @property
    def tables(self) -> Results:
        names = ("bias", "measures", "differences", "daily", "topics", "users")
        return {name: getattr(self, name) for name in names} | self.reranking

    @property
    def findings(self) -> list[str]:
        """The sentences that the report opens with."""
        from slantlab.report.audit_findings import audit_findings

        return [text for part in audit_findings(self.tables, self.k).values() for text in part]

    def write(self, folder: str | Path) -> None:
        """Writes the tables, the figures and `report.html`, in place of an earlier audit's."""
        from slantlab.report.audit_page import write_audit  # matplotlib is slow to import

        write_audit(
            Path(folder).expanduser(), self.tables, self.k, self.notes, self.name, self.checksums
        )


def audit(
    lists: Given,
    news: Given | Sequence[Given],
    histories: Given | None = None,
    rerank: bool = False,
    encoding: str = "utf-8",
    scorer: str | None = None,
    scale: str | tuple[float, float] | None = None,
    *,
    k: int | Sequence[int] | None = None,
    weights: str = "flat",
    attributes: str | Sequence[str] | None = None,
    window: str | timedelta | None = None,
    columns: Mapping[str, str] | None = None,
    balance: str | Sequence[str] | None = None,
    strength: float = 1,
    target: Given | None = None,
) -> Audit:
    """Measures how recommendations lean, each list against the news that were on offer for it.

    Each input is a data frame or the path of a table.

    Args:
        lists: `user_id`, `news_id`, and `rank` (1 is best) or `score` (highest is best). A user's
            several lists differ in `system`, `list_id` or `time`.
        news: All that the system could have recommended: `news_id`, `title` or `sentiment`, and
            optionally `published`, `expires`, `category` and any attributes. Also a MIND folder
            or news.tsv, or several of these.
        histories: `user_id`, `news_id` and optionally `time` of clicks, or a behaviors.tsv.
        rerank: Whether to balance the lists, and measure those too. `balance`, `strength` and
            `target` are those of `Reranker`.
        encoding: Of the tables' files.
        scorer: `vader`, `multilingual`, `column`, a text classifier's name or folder, or a file of
            `news_id sentiment`. Without it, a `sentiment` column wins, or else VADER.
        scale: The most negative and the most positive value of a column or file, such as (0, 1).
        k: The lengths of top list. By default, those of 10, 50, 100 and 500 that a list reaches.
        weights: Of a list's places: `flat`, `reciprocal` (1/rank) or `log` (1/log2(1 + rank)).
        attributes: Columns of the news to measure beside sentiment, or `gender`.
        window: How long a news is on offer after `published`, such as "2d".
        columns: Your names for ours, such as {"news_id": "article_id"}.
    """
    if weights not in WEIGHTS:
        raise InputError(f"`weights` is {weights!r}, not one of {', '.join(WEIGHTS)}")
    if not rerank and (balance or strength != 1 or target is not None):
        raise InputError("--balance, --strength and --target are for --rerank; add that")
    lists, aliases = as_source(lists), Aliases(columns)
    histories, target = (None if each is None else as_source(each) for each in (histories, target))
    wanted = Target(target, plain_names(balance), encoding, aliases)
    names = [*plain_names(attributes), *wanted.names]
    offer = Offer.read(news, names, scorer, scale, encoding, aliases)
    audited, notes = list_table.read_lists(lists, offer.pool, encoding, aliases)
    read = None
    if histories is not None:
        read = read_histories(histories, offer.pool, encoding, offer.columns, aliases)
        audited = replace(audited, histories=read.before(audited))
    aims = wanted.aims(offer) if rerank else []
    known = ["category", "subcategory", *list_table.COLUMNS, *spells.COLUMNS, *offer.columns]
    aliases.require_used(known)

    if audited.times is None and window is not None:
        raise InputError("--window needs the lists' column `time`, which they lack")
    pool = offer.pool if audited.times is None else offer.moving_pool(window)
    measured = offer.attributes(read.outside if read else None)
    notes = [*_pool_notes(offer, pool, audited), *notes]
    if read:
        notes += _history_notes(read, audited, measured["sentiment"], len(pool))
    if read and pool.spells:
        notes.append("A history is older than its list, so their gap holds any change in the news.")
    if "gender" in measured and "gender" not in offer.table:
        notes.append("Gender is read from a title's pronouns and a few nouns, which is crude.")
    if weights != "flat":
        notes.append(f"The places of a list have {weights} weights.")

    ks, focus = _lengths(k, audited.news.lengths)
    measuring = Measuring(pool, [*measured.values()], ks, focus, weights)
    tables = measuring.tables(audited, topics_of(offer.table))
    reranking = {}
    if rerank:
        reranking = measuring.reranking(audited, Balancer(pool.news_ids, aims, strength))
        notes += _reranking_notes(wanted, strength, reranking["too_short"], len(audited))
    files = [each for each in (lists, *offer.sources, histories, target) if isinstance(each, Path)]
    return Audit(
        **tables,
        reranking=reranking,
        notes=notes,
        k=focus,
        name=lists.name if isinstance(lists, Path) else "recommendations",
        checksums={str(file): checksum(file) for file in files},
    )


def _lengths(given: int | Sequence[int] | None, lengths: np.ndarray) -> tuple[list[int], int]:
    """Every K, and the one to dwell on."""
    usual = int(np.median(lengths))
    if given is None:
        ks = [k for k in KS if k <= lengths.max()] or [usual]
    elif (ks := np.unique(given).tolist()) == [] or any(type(k) is not int or k < 1 for k in ks):
        raise InputError("each `k` must be a whole number of at least 1")
    return ks, focus_among(ks, usual)


def _pool_notes(offer: Offer, pool: Pool, lists: Lists) -> Iterator[str]:
    yield (
        f"The pool has {len(pool):,} news, with a mean sentiment of "
        f"{pool.mean(offer.scored.sentiment):+.4f} by {offer.scored.source}."
    )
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


def _history_notes(
    read: Histories, lists: Lists, sentiment: Attribute, pool_size: int
) -> Iterator[str]:
    if (read.users.get_indexer(lists.keys["user_id"]) < 0).all():
        raise InputError("histories: none of its users has recommendations")
    clicks, unknown = len(read.news.values), np.isnan(sentiment.values)[read.news.values].sum()
    if unknown == clicks > 0:
        first = read.outside.iloc[0]
        raise InputError(
            f"{first['place']}: neither news {first['news_id']} nor any other of the histories is "
            "in the pool. Check the ids, or give the histories the columns of their news"
        )
    if outside := np.count_nonzero(read.news.values >= pool_size):
        yield f"{outside:,} of {clicks:,} earlier clicks are on news outside the pool." + (
            f" {unknown:,} of them lack what the scorer reads, and have no sentiment."
            * bool(unknown)
        )


def _reranking_notes(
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
