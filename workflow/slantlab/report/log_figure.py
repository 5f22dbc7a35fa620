"""Figure 3: sentiment in the corpus, in the log, and in NRMS's lists."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from slantlab.io.results import Results
from slantlab.report import exposure_plots as plots
from slantlab.report import style


def sentiment(results: Results) -> Figure:
    classes, colours = results["news_classes"], style.SENTIMENT(np.linspace(0.1, 0.9, 5))
    count = 2 + int(classes["click_rate"].notna().any())  # a log of clicks alone has no rates
    figure, ((shares, *rates, stages),) = style.panels(1, count, 3.7 * count, 3.5)
    ticks = plots.two_lines(classes["class"])
    bars = {"color": colours, "edgecolor": style.GREY, "linewidth": 0.5}
    shares.bar_label(shares.bar(ticks, classes["share"], **bars), fmt="{:.1%}")
    shares.set(title="Sentiment of all news", ylabel="Share")
    shares.yaxis.set_major_formatter(style.percent())
    if rates:
        _click_rates(rates[0], classes, bars)
    _stages(stages, results["news_sentiment"].dropna(subset="mean_sentiment").set_index("stage"))
    return figure


def _stages(axes: Axes, stages: pd.DataFrame) -> None:
    table = stages[~stages.index.str.endswith("_with_histories")]
    names = table.index.str.replace("recommended", "NRMS\ntop 50")
    names += table["mean_sentiment"].map("\n{:+.4f}".format)
    colours = np.where(table.index == "recommended", style.look("nrms")["color"], style.GREY)
    axes.bar(
        names, table["mean_sentiment"], yerr=style.margins(table, "mean_sentiment"), color=colours
    )
    wider = stages.reindex(table.index + "_with_histories")
    axes.errorbar(
        np.arange(len(table)) + 0.25,
        wider["mean_sentiment"],
        style.margins(wider, "mean_sentiment"),
        linestyle="",
        label="Counting histories too",
        **style.series(4),
    )
    axes.axhline(0, color="black", linewidth=0.8)
    axes.set(title="From corpus to recommendation", ylabel="Mean sentiment")
    axes.legend(loc="lower left", fontsize=8)


def _click_rates(rates: Axes, classes: pd.DataFrame, bars: dict[str, Any]) -> None:
    ticks = plots.two_lines(classes["class"])
    rates.bar(ticks, classes["click_rate"], yerr=style.margins(classes, "click_rate"), **bars)
    rates.set(
        title="Clicks by sentiment (p: t-test of neighbours)",
        ylabel="Click rate",
        ylim=(0, 1.2 * classes["high"].max()),
    )
    for left, p_value in enumerate(classes["p_value"][:-1]):
        height = 1.04 * classes["high"][left : left + 2].max()
        rates.plot([left + 0.1, left + 0.9], [height, height], color=style.GREY, linewidth=0.7)
        rates.annotate(
            style.p_text(p_value),
            (left + 0.5, height),
            (0, 2),
            textcoords="offset points",
            ha="center",
            size=8,
        )
    rates.yaxis.set_major_formatter(style.percent())
