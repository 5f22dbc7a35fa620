"""The news study's measurements, on anyone's recommendations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.io.tables import Source
from slantlab.io.writing import checksum
from slantlab.news.attributes import Attribute, topics_of
from slantlab.news.formats.tables import news_sources, read_histories, read_lists
from slantlab.news.measures.exposure import FOCUS_K, Exposure, topic_table
from slantlab.news.models.settings import KS
from slantlab.news.pools import Lists, Pool
from slantlab.news.ranking.calibration import Calibration
from slantlab.news.scoring.choice import parse_scale
from slantlab.news.scoring.score import read_and_score

Given: TypeAlias = str | Path | pd.DataFrame


@dataclass(frozen=True)
class Audit:
    """What `slantlab.audit` found.

    Attributes:
        bias: `k mean_sentiment bias user_bias users`, with 95% intervals over users.
        measures: Every measure, as `system attribute k measure level value low high`.
        topics: Each topic's share of the pool and of the lists.
        users: Each user's mean sentiment in `history` and as `recommended`.
        reranking: With `rerank`, the tables `reranked`, `reranked_bias` and `too_short`.
        notes: What to know of the pool and the lists.
    """

    name: str
    bias: pd.DataFrame
    measures: pd.DataFrame
    topics: pd.DataFrame
    users: pd.DataFrame
    reranking: dict[str, pd.DataFrame]
    notes: list[str]
    pool_mean: float
    checksums: dict[str, str]

    def write(self, folder: str | Path) -> None:
        """Writes the tables, the figures and `report.html`, in place of an earlier audit's."""
        from slantlab.report.audit_page import write_audit  # matplotlib is slow to import

        tables = {"bias": self.bias, "measures": self.measures, **self.reranking}
        write_audit(
            Path(folder).expanduser(),
            tables,
            self.users,
            self.topics,
            self.pool_mean,
            self.notes,
            self.name,
            self.checksums,
        )


def audit(
    lists: Given,
    news: Given | Sequence[Given],
    histories: Given | None = None,
    rerank: bool = False,
    encoding: str = "utf-8",
    scorer: str | None = None,
    scale: str | tuple[float, float] | None = None,
) -> Audit:
    """Measures the sentiment bias of recommendations against the news that were on offer.

    Each input is a data frame or the path of a table.

    Args:
        lists: `user_id`, `news_id`, and `rank` (1 is best) or `score` (highest is best).
        news: All that the system could have recommended: `news_id`, `title`, and optionally
            `sentiment`, and `subcategory` or `category`. Also a MIND folder or news.tsv, or
            several of these.
        histories: `user_id` and `news_id` of earlier clicks, or a behaviors.tsv.
        rerank: Whether to balance the lists for sentiment, and measure those too.
        encoding: Of the tables' files.
        scorer: `vader`, `multilingual`, `column`, a text classifier's name or folder, or a file of
            `news_id sentiment`. Without it, a `sentiment` column wins, or else VADER.
        scale: The most negative and the most positive value of a column or file, such as (0, 1).
    """
    given = news if isinstance(news, list | tuple) else [news]
    lists, pool_sources = _source(lists), news_sources([_source(each) for each in given])
    stated = parse_scale(scale) if scale else None
    table, scored = read_and_score(
        pool_sources, scorer, stated, encoding, ["category", "subcategory"]
    )
    pool, sentiment, topics = Pool(pd.Index(table["news_id"])), scored.sentiment, topics_of(table)
    audited = read_lists(lists, pool, "Audited", encoding)
    if histories is not None:
        audited = _with_histories(audited, histories := _source(histories), pool, encoding)

    notes = [
        f"The pool has {len(pool):,} news, with a mean sentiment of {pool.mean(sentiment):+.4f} "
        f"by {scored.source}."
    ]
    if len(np.unique(audited.news.values)) == len(pool):
        notes.append("All of the pool was recommended. If the system had other news, add them.")
    usual_length = int(np.median(audited.news.lengths))
    ks = [k for k in KS if k <= audited.news.lengths.max()] or [usual_length]
    systems, reranking = [Exposure(audited, pool, sentiment, ks, min(FOCUS_K, usual_length))], {}
    if rerank:
        balanced, too_short = rebalance(audited, sentiment, ks)
        systems.append(replace(systems[0], lists=balanced))
        reranking = {
            "reranked": balanced.to_table(pool),
            "reranked_bias": systems[1].bias,
            "too_short": too_short,
        }
        notes += [
            f"{count:,} of {len(audited):,} lists are too short, or too one-sided, to balance "
            f"their top {k} (too_short.csv)."
            for k, count in too_short["k"].value_counts(sort=False).items()
        ]

    named = {each.lists.system: each for each in systems}
    shown = {"corpus": pool.rows} | {name: each.top for name, each in named.items()}
    files = [each for each in (lists, *pool_sources, histories) if isinstance(each, Path)]
    return Audit(
        name=lists.name if isinstance(lists, Path) else "recommendations",
        bias=systems[0].bias,
        measures=_by_system({name: each.measures for name, each in named.items()}),
        topics=_by_system({n: topic_table(rows, topics, sentiment) for n, rows in shown.items()}),
        users=_by_system({name: each.against_history for name, each in named.items()}),
        reranking=reranking,
        notes=notes,
        pool_mean=pool.mean(sentiment),
        checksums={str(file): checksum(file) for file in files},
    )


def rebalance(lists: Lists, attribute: Attribute, ks: list[int]) -> tuple[Lists, pd.DataFrame]:
    """The calibrated lists; and where some of a top K's places found no news of their stratum."""
    news = lists.news
    rankings = np.split(news.values, news.offsets[1:-1])
    places = np.concatenate([*map(Calibration(attribute.values).places, rankings)])
    order = np.argsort(news.owners * len(attribute.values) + places)
    balanced = replace(lists, system="Re-ranked", news=news.with_values(news.values[order]))
    unfilled = pd.DataFrame({k: k - news.with_values(places < k).sums() for k in ks})
    unfilled["user_id"] = lists.user_ids
    short = unfilled.melt("user_id", var_name="k", value_name="unfilled")
    return balanced, short[short["unfilled"] > 0]


def _source(given: Given) -> Source:
    return given if isinstance(given, pd.DataFrame) else Path(given).expanduser()


def _with_histories(lists: Lists, source: Source, pool: Pool, encoding: str) -> Lists:
    readers, read = read_histories(source, pool, encoding)
    if ((rows := readers.get_indexer(lists.user_ids)) < 0).all():
        name = source if isinstance(source, Path) else "histories"
        raise InputError(f"{name}: none of its users has recommendations")
    return replace(lists, histories=read.take_or_empty(rows))


def _by_system(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["system"]).reset_index("system").reset_index(drop=True)
