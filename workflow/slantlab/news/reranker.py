"""Re-ranks one request at a time, for a live system. It is `audit --rerank` for a single list."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from slantlab.errors import InputError
from slantlab.io.names import Aliases, plain_names
from slantlab.io.tables import Given, as_source, as_text
from slantlab.io.times import as_time
from slantlab.news.formats import spells
from slantlab.news.offer import Offer
from slantlab.news.ranking.balance import Balancer
from slantlab.news.ranking.targets import Target

Id = TypeVar("Id")
CHANGES_AT_ONCE = 1024  # the targets after this many changes to the pool are computed together


class Reranker:
    """Reorders candidates so that every top K mirrors the news on offer, or a target.

    Args:
        news: All news, as for `audit`. Build a new `Reranker` when there are new ones.
        balance: The attributes, the foremost first: `sentiment`, or columns of the news.
        strength: From 0, which changes nothing, to 1.
        target: A table of `attribute level share` or `attribute mean`, or of news to mirror.
        window: How long a news is on offer after `published`, such as "2d".

    `scorer`, `scale`, `columns` and `encoding` are those of `audit`.
    """

    def __init__(
        self,
        news: Given | Sequence[Given],
        balance: str | Sequence[str] | None = None,
        strength: float = 1,
        target: Given | None = None,
        window: str | timedelta | None = None,
        scorer: str | None = None,
        scale: str | tuple[float, float] | None = None,
        columns: Mapping[str, str | Sequence[str]] | None = None,
        encoding: str = "utf-8",
    ) -> None:
        aliases, source = Aliases(columns), None if target is None else as_source(target)
        wanted = Target(source, plain_names(balance), encoding, aliases)
        offer = Offer.read(news, wanted.names, scorer, scale, encoding, aliases)
        moves = window is not None or "expires" in offer.table
        self._pool = pool = offer.moving_pool(window) if moves else offer.pool
        self._offer, self._balancer = offer, Balancer(pool.news_ids, wanted.aims(offer), strength)
        aliases.require_used(["news_id", *spells.COLUMNS, *offer.columns])
        self._rows = {news_id: row for row, news_id in enumerate(pool.news_ids.tolist())}
        self._whole_pool = self._balancer.targets(pool.at(None))
        self._after_changes = lru_cache(64)(self._targets_after)

    def rerank(
        self,
        news_ids: Iterable[Id],
        scores: ArrayLike | None = None,
        time: datetime | str | None = None,
    ) -> list[Id]:
        """The same ids in their new order, best first.

        Args:
            news_ids: The candidates. Give several times as many as the user will see.
            scores: The highest is best. Without them, and in a tie, the ids' order counts.
            time: Of the request, to mirror the news on offer then. Without it, all news count.
        """
        ids = news_ids.tolist() if hasattr(news_ids, "tolist") else list(news_ids)
        rows, best = self._find(ids), np.arange(len(ids))
        if scores is not None:
            values = np.asarray(scores, float)
            if values.shape != best.shape or np.isnan(values).any():
                raise InputError(f"give one number in `scores` for each of the {len(ids)} news")
            best = np.argsort(-values, stable=True)
        if not ids:
            return []
        order = self._balancer.order(rows[best][None], self._targets(time))[0]
        return [ids[place] for place in best[order].tolist()]

    def _find(self, ids: list[Id]) -> np.ndarray:
        rows = [self._rows.get(str(each), -1) for each in ids]
        if -1 in rows:  # the id 7 may have come as 7.0
            rows = [self._rows.get(each, -1) for each in as_text(pd.Series(ids))]
        if -1 in rows:
            raise InputError(f"news {ids[rows.index(-1)]} is not in the pool of news")
        if len({*rows}) < len(rows):
            raise InputError(f"news {ids[pd.Index(rows).duplicated().argmax()]} is listed twice")
        return np.array(rows, int)

    def _targets(self, time: datetime | str | None) -> list[np.ndarray]:
        if time is None:
            return self._whole_pool
        if not (moving := self._pool.spells):
            self._offer.moving_pool(None)  # which asks for a window, if the news have `published`
            return self._whole_pool
        change = int(moving.changes[0].searchsorted(moment := as_time(time), "right")) - 1
        block, row = divmod(max(0, change), CHANGES_AT_ONCE)
        sizes, targets = self._after_changes(block)
        if change < 0 or not sizes[row]:
            raise InputError(f"no news is on offer at {pd.Timestamp(moment)}")
        return [target[row, None] for target in targets]

    def _targets_after(self, block: int) -> tuple[np.ndarray, list[np.ndarray]]:
        assert self._pool.spells
        times = self._pool.spells.changes[0][block * CHANGES_AT_ONCE :][:CHANGES_AT_ONCE]
        offered = self._pool.at(times)
        return offered.sizes, self._balancer.targets(offered)
