"""An audit's figures. Intervals are 95%, clustered by user."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, DayLocator
from matplotlib.figure import Figure

from slantlab.io.results import Results
from slantlab.report import exposure_plots as plots
from slantlab.report import style

WIDTH, LEVELS, PAIRS = 5.6, 12, 28


class AuditFigures:
    def __init__(self, tables: Results, k: int) -> None:
        self.tables, self.k = tables, k
        self.systems = tables["bias"]["system"].unique().tolist()
        self.measures = tables["measures"][tables["measures"]["k"] == k]

    def drawings(self) -> style.Drawings:
        """Those that the tables have something for."""
        drawings = {"bias": self.bias, "lists": self.lists}
        if len(self.tables["topics"]):
            drawings["topics"] = self.topics
        if len(self.tables["differences"]):
            drawings["differences"] = self.differences
        if "day" in (daily := self.tables["daily"]) and daily["day"].nunique() > 1:
            drawings["daily"] = self.daily
        others = [
            name for name in self.measures["attribute"].unique() if name not in ("", "sentiment")
        ]
        return drawings | ({"attributes": partial(self.attributes, others)} if others else {})

    def look(self, system: str) -> dict[str, Any]:
        return {"label": system, **style.series(self.systems.index(system))}

    def _aside(self, system: str) -> float:
        """From -0.5 to 0.5, so that the systems' intervals stand side by side."""
        return (self.systems.index(system) + 0.5) / len(self.systems) - 0.5

    def bias(self) -> Figure:
        titles = {"bias": "As recommended", "reranked_bias": "Re-ranked"}
        names = [name for name in titles if name in self.tables]
        if self.tables["bias"]["k"].nunique() == 1:
            return self._bias_at_one_k({name: titles[name] * (len(names) > 1) for name in names})
        figure, (row,) = style.panels(1, len(names), WIDTH, 3.4, sharey=True)
        for axes, name in zip(row, names, strict=True):
            for system, line in self.tables[name].groupby("system", sort=False):
                places = np.arange(len(line)) + 0.3 * self._aside(system)
                margins = style.margins(line, "bias", "bias_low", "bias_high")
                axes.errorbar(places, line["bias"], margins, linewidth=1.2, **self.look(system))
            axes.set_xticks(range(len(line)), line["k"])
            axes.set(
                xlabel="K", xlim=(-0.5, len(line) - 0.5), title=titles[name] * (len(names) > 1)
            )
            style.baseline(axes)
        row[0].set_ylabel("Sentiment bias of the top K")
        self._legend(figure, row[0])
        return figure

    def _bias_at_one_k(self, titles: dict[str, str]) -> Figure:
        size = WIDTH - 1 + style.text_inches(self.systems), 1.1 + 0.3 * len(self.systems)
        figure, (row,) = style.panels(1, len(titles), *size, sharex=True, sharey=True)
        names = {"system": "model", "bias": "mean", "bias_low": "low", "bias_high": "high"}
        for axes, (name, title) in zip(row, titles.items(), strict=True):
            summary = self.tables[name].rename(columns=names).assign(measure="bias")
            label = f"Sentiment bias of the top {self.k}"
            plots.by_model(axes, summary, "bias", self.systems, label, self.look)
            axes.set_title(title)
            style.baseline(axes, vertical=True)
        return figure

    def daily(self) -> Figure:
        figure, ((axes,),) = style.panels(1, 1, WIDTH, 3.6)
        table = self.tables["daily"].query("attribute == 'sentiment' and k == @self.k")
        days = pd.date_range(table["day"].min(), table["day"].max())
        for system, own in table.groupby("system", sort=False):
            line, look = own.set_index(pd.to_datetime(own["day"])).reindex(days), self.look(system)
            if len(days) <= 31:
                margins = style.margins(line, "bias")
                aside = pd.Timedelta(days=0.4 * self._aside(system))
                axes.errorbar(days + aside, line["bias"], margins, linewidth=1.2, **look)
            else:
                axes.plot(days, line["bias"], linewidth=1, markersize=2, **look)
                axes.fill_between(
                    days, line["low"], line["high"], color=look["color"], alpha=0.2, linewidth=0
                )
        locator = DayLocator() if len(days) <= 10 else AutoDateLocator()
        axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
        axes.set(xlabel="Day (UTC)", ylabel=f"Sentiment bias of the top {self.k}")
        style.baseline(axes)
        self._legend(figure, axes)
        return figure

    def differences(self) -> Figure:
        table = self.tables["differences"]
        table = table.query("attribute == 'sentiment' and measure == 'bias' and k == @self.k")
        count, table = len(table), table.sort_values("difference", key=abs, ascending=False)[:PAIRS]
        pairs = table["system"] + " − " + table["reference"]
        size = WIDTH - 1.5 + style.text_inches(pairs), 1 + 0.25 * len(table)
        figure, ((axes,),) = style.panels(1, 1, *size)
        axes.set_title(f"The {PAIRS} largest of {count} pairs" * (count > PAIRS))
        margins = style.margins(table, "difference")
        axes.errorbar(
            table["difference"], range(len(table)), xerr=margins, fmt="o", color="black", capsize=2
        )
        style.name_rows(axes, pairs)
        axes.set_xlabel(f"Difference in the sentiment bias of the top {self.k}")
        style.baseline(axes, vertical=True)
        return figure

    def attributes(self, names: list[str]) -> Figure:
        """A number's bias, or the levels whose shares are furthest from the pool's."""
        gaps = self.measures[self.measures["measure"].isin(["bias", "share_gap"])]
        tables = [gaps[gaps["attribute"] == name] for name in names]
        levels = [
            each["value"].abs().groupby(each["level"]).max().nlargest(LEVELS).index
            for each in tables
        ]
        heights = [0.7 + len(each) * (0.14 + 0.08 * len(self.systems)) for each in levels]
        figure, grid = style.panels(len(names), 1, WIDTH, 0.4 + sum(heights), height_ratios=heights)
        for axes, name, table, shown in zip(grid.flat, names, tables, levels, strict=True):
            for system, own in table.groupby("system", sort=False):
                rows = own.set_index("level").reindex(shown)
                places = np.arange(len(shown)) + 0.7 * self._aside(system)
                margins = style.margins(rows, "value")
                axes.errorbar(
                    rows["value"], places, xerr=margins, linestyle="", **self.look(system)
                )
            style.name_rows(axes, shown.str[:24])
            style.baseline(axes, vertical=True)
            if has_levels := shown[0] != "":
                axes.xaxis.set_major_formatter(style.percent())
            what = "Share" if has_levels else "Mean"
            axes.set(
                title=name,
                xlabel=f"{what} of the top {self.k}, minus the pool's{', in points' * has_levels}",
            )
        self._legend(figure, axes)
        return figure

    def lists(self) -> Figure:
        own = self.measures[self.measures["attribute"] == "sentiment"]
        summary = own.rename(columns={"system": "model", "value": "mean"})
        summary["measure"] = own["level"].where(own["level"] != "", own["measure"])
        classes = own.loc[own["measure"] == "share", "level"].unique().tolist()
        users = self.tables["users"].rename(columns={"system": "model"})
        return plots.lists_figure(summary, users, self.systems, classes, self.k, self.look)

    def topics(self) -> Figure:
        table = self.tables["topics"].rename(columns={"system": "model"})
        return plots.topics_figure(table, self.look)

    def _legend(self, figure: Figure, axes: Axes) -> None:
        if len(self.systems) > 1:
            style.legend_below(figure, axes)
