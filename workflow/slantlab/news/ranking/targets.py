"""What a re-ranking aims at: the pool's mix, stated shares and means, or the mix of other news."""

from collections.abc import Mapping, Sequence

import numpy as np

from slantlab.errors import InputError
from slantlab.io.chunks import has_column
from slantlab.io.coded import read_coded
from slantlab.io.names import Aliases, plain_name
from slantlab.io.tables import Source, Table, read_table
from slantlab.news.attributes import Attribute
from slantlab.news.formats.histories import number_after_pool
from slantlab.news.offer import Offer
from slantlab.news.ranking.balance import Aim, aspects
from slantlab.news.spans import Spans
from slantlab.ragged import Ragged

SLACK = 0.015  # three thirds may be written as 0.33


class Target:
    """Reads a target, if there is one. `names` are the attributes to balance."""

    def __init__(
        self, source: Source | None, balance: Sequence[str] | None, encoding: str, aliases: Aliases
    ) -> None:
        self.source, self.encoding, self.aliases = source, encoding, aliases
        self.stated: dict[str, Table] = {}
        if source is not None and has_column(source, "attribute", encoding):
            optional = ["level", "share", "mean"]
            table = read_table(source, ["attribute"], optional, encoding, called="target")
            cells = table.cells.reindex(columns=optional, fill_value="")
            for name, rows in cells.groupby(table.text("attribute").map(plain_name), sort=False):
                self.stated[name] = Table(table.origin, rows, table.unit)
        self.names = [*dict.fromkeys(balance or self.stated or ["sentiment"])]
        for name in self.stated.keys() - self.names:
            raise self.stated[name].fault(0, f"`{name}` is not among the attributes to balance")

    def aims(self, offer: Offer) -> list[Aim]:
        attributes = offer.attributes()
        if self.source is not None and not self.stated:
            return self._as_these_news(self.source, offer, attributes)
        return [
            aim
            for name in self.names
            for aim in (
                _as_stated(attributes[name], self.stated[name])
                if name in self.stated
                else map(Aim, aspects(attributes[name]))
            )
        ]

    def _as_these_news(
        self, source: Source, offer: Offer, attributes: Mapping[str, Attribute]
    ) -> list[Aim]:
        table = read_table(
            source, ["news_id"], offer.columns, self.encoding, called="target", aliases=self.aliases
        )
        rows, outside = number_after_pool(read_coded([table]), offer.pool)
        wider, news, aims = offer.attributes(outside), Spans.of(Ragged.of_matrix(rows[None])), []
        for name in self.names:
            both = aspects(attributes[name]), aspects(wider[name], len(offer.pool))
            for own, theirs in zip(*both, strict=True):
                wanted = Aim(theirs).target(news)[0]
                if own.levels:
                    wanted = wanted[[theirs.levels.index(level) for level in own.levels]]
                if np.isnan(wanted).all() or (own.levels and not wanted.any()):
                    raise InputError(f"{table.origin}: none of its news has a known `{name}`")
                aims.append(Aim(own, wanted))
        return aims


def _as_stated(attribute: Attribute, rows: Table) -> list[Aim]:
    has_mean, aims = rows.cells["mean"] != "", []
    means, shares = (Table(rows.origin, rows.cells[at], rows.unit) for at in (has_mean, ~has_mean))
    if has_mean.any():
        means.require_all([not attribute.levels], f"`{attribute.name}` has levels, and so no mean")
        means.require_all(np.arange(has_mean.sum()) < 1, f"`{attribute.name}` has a mean already")
        lowest, highest = np.nanmin(attribute.values), np.nanmax(attribute.values)
        (mean,) = means.numbers("mean")
        means.require_all(
            [lowest < mean < highest], f"the news' values run only from {lowest:g} to {highest:g}"
        )
        aims.append(Aim(attribute, mean))
    if not has_mean.all():
        classes, levels, given = attribute.classes(), shares.text("level"), shares.numbers("share")
        shares.require_all(
            levels.isin(classes.levels),
            lambda row: f"`{levels.iloc[row]}` is not one of {', '.join(classes.levels[:20])}",
        )
        shares.require_all(~levels.duplicated(), "this level has a share already")
        shares.require_all(
            (given >= 0) & (given.cumsum() <= 1 + SLACK),
            "shares are from 0 to 1, and an attribute's add up to at most 1",
        )
        wanted = np.full(len(classes.levels), np.nan)
        wanted[[*map(classes.levels.index, levels)]] = given
        shares.require_all(
            [np.isnan(wanted).any() or given.sum() >= 1 - SLACK],
            "the shares of all levels must add up to 1",
        )
        aims.append(Aim(classes, wanted))
    return aims
