"""A user's table of news, as a pool with its attributes. Audits and `Reranker` start from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.io.names import Aliases
from slantlab.io.tables import Given, Source, as_source
from slantlab.news import known_attributes
from slantlab.news.attributes import Attribute
from slantlab.news.formats import spells
from slantlab.news.formats.tables import news_sources
from slantlab.news.pools import Pool
from slantlab.news.scoring.choice import Scale, parse_scale
from slantlab.news.scoring.score import Scored, read_and_score, score_further


@dataclass(frozen=True)
class Offer:
    """`names` are those of the attributes beside sentiment."""

    sources: list[Source]
    table: pd.DataFrame
    scored: Scored
    names: Sequence[str]
    scale: Scale | None

    @classmethod
    def read(
        cls,
        news: Given | Sequence[Given],
        names: Sequence[str],
        scorer: str | None,
        scale: str | Scale | None,
        encoding: str,
        aliases: Aliases,
    ) -> Offer:
        given = news if isinstance(news, list | tuple) else [news]
        sources = news_sources([as_source(each) for each in given])
        stated = parse_scale(scale) if scale else None
        names = [name for name in dict.fromkeys(names) if name != "sentiment"]
        columns = ["category", "subcategory", *spells.COLUMNS, *names]
        table, scored = read_and_score(sources, scorer, stated, encoding, columns, aliases)
        for name in names:
            if name not in table and not (name == "gender" and "title" in table):
                raise InputError(f"the attribute `{name}` is no column of the news")
        return cls(sources, table, scored, names, stated)

    @cached_property
    def pool(self) -> Pool:
        """All of the news."""
        return Pool(pd.Index(self.table["news_id"]))

    def moving_pool(self, window: str | timedelta | None) -> Pool:
        """Each news while it is on offer, if the table says when that is."""
        length = None if window is None else spells.parse_window(window)
        return replace(self.pool, spells=spells.read_spells(self.table, length))

    @property
    def columns(self) -> list[str]:
        """Those that describe a news."""
        return ["title", "sentiment", *self.names]

    def attributes(self, outside: pd.DataFrame | None = None) -> dict[str, Attribute]:
        """Of the pool, and then of the news `outside` it, as far as their own columns tell."""
        sentiment, table = self.scored.sentiment, self.table
        if outside is not None and len(outside):
            further = score_further(outside, self.scored.scorer, self.scale)
            sentiment = replace(sentiment, values=np.concatenate([sentiment.values, further]))
            shared = outside.columns.intersection(table.columns).drop("sentiment", "ignore")
            table = pd.concat([table, outside[shared]], ignore_index=True)
        return {"sentiment": sentiment} | {
            name: known_attributes.column_attribute(name, table)
            if name in table
            else known_attributes.gender(table["title"])
            for name in self.names
        }
