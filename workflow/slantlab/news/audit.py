"""The news study's measurements, on anyone's recommendations."""

from collections.abc import Mapping, Sequence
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
from slantlab.news.attributes import topics_of
from slantlab.news.audit_notes import history_notes, pool_notes, reranking_notes, sameness_notes
from slantlab.news.formats import list_table, spells
from slantlab.news.formats.histories import read_histories
from slantlab.news.measures.audit_tables import Measuring
from slantlab.news.measures.exposure import WEIGHTS, focus_among
from slantlab.news.models.settings import KS
from slantlab.news.offer import Offer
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
    columns: Mapping[str, str | Sequence[str]] | None = None,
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
    if not rerank and (plain_names(balance) or strength != 1 or target is not None):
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
    known = ["category", "subcategory", "clicked", *list_table.COLUMNS, *spells.COLUMNS]
    aliases.require_used([*known, *offer.columns])

    if audited.times is None and window is not None:
        raise InputError("--window needs the lists' column `time`, which they lack")
    pool = offer.pool if audited.times is None else offer.moving_pool(window)
    measured = offer.attributes(read.outside if read else None)
    notes = [*pool_notes(offer, pool, audited), *notes]
    if read:
        notes += history_notes(read, audited, measured["sentiment"], pool)
    if "gender" in measured and "gender" not in offer.table:
        notes.append("Gender is read from a title's pronouns and a few nouns, which is crude.")
    if weights != "flat":
        notes.append(f"The places of a list have {weights} weights.")

    ks, focus = _lengths(k, audited.news.lengths)
    measuring = Measuring(pool, [*measured.values()], ks, focus, weights)
    notes += sameness_notes(audited, focus)
    tables = measuring.tables(audited, topics_of(offer.table))
    reranking = {}
    if rerank:
        reranking = measuring.reranking(audited, Balancer(pool.news_ids, aims, strength))
        notes += reranking_notes(wanted, strength, reranking["too_short"], len(audited))
        if weights == "flat" and audited.news.lengths.max() <= focus:
            notes.append(
                f"No list is longer than {focus}, so re-ranking cannot change what a top {focus} "
                "holds. Give longer lists, or a smaller --k."
            )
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
