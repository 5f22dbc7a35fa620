"""The panels of Figures 4 to 6, which the news study and audits share."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure

from slantlab.io.results import measure_name
from slantlab.report import style

TOPICS = 15


def two_lines(names: Iterable[str]) -> list[str]:
    return [name.replace(" ", "\n") for name in names]


def measure(summary: pd.DataFrame, name: str, models: list[str]) -> pd.DataFrame:
    """`mean low high` of each model, from a table of `model measure mean low high`."""
    return summary[summary["measure"] == name].set_index("model").reindex(models)


def sentiment_by_k(
    axes: Axes,
    summary: pd.DataFrame,
    models: list[str],
    ks: Iterable[int],
    pool_mean: float,
    look: style.Look,
) -> None:
    k_of = {measure_name("mean_sentiment", k): k for k in ks}
    rows = summary.assign(k=summary["measure"].map(k_of)).dropna(subset="k")
    for number, model in enumerate(models):
        line = rows[rows["model"] == model].sort_values("k")
        dodged = line["k"] * min(1.025, 1.35 ** (1 / len(models))) ** (
            number - (len(models) - 1) / 2
        )
        axes.errorbar(
            dodged,
            line["mean"],
            style.margins(line),
            elinewidth=0.5,
            linewidth=1.3,
            **look(model),
        )
    style.baseline(axes, pool_mean)
    axes.set(xscale="log", xlabel="K", ylabel="Mean sentiment of the top K (dashed: all news)")
    ticks = sorted(rows["k"].unique())
    axes.set_xticks(ticks, [f"{k:.0f}" for k in ticks])
    axes.minorticks_off()


def by_model(
    axes: Axes,
    summary: pd.DataFrame,
    name: str,
    models: list[str],
    title: str,
    look: style.Look,
) -> None:
    table = measure(summary, name, models)
    for row, model in enumerate(models):
        one = table.iloc[[row]]
        axes.errorbar(one["mean"], [row], xerr=style.margins(one), capsize=2, **look(model))
    style.name_rows(axes, (look(model)["label"] for model in models))
    axes.set_xlabel(title)
    axes.locator_params("x", nbins=3)
    axes.grid(axis="x", linewidth=0.3)


def lists_figure(
    summary: pd.DataFrame,
    users: pd.DataFrame,
    models: list[str],
    classes: list[str],
    k: int,
    look: style.Look,
) -> Figure:
    """Figure 5."""
    rows, columns = style.even_grid(len(models), 4) if len(users) else (0, 0)
    figure = Figure((10, 3.2 * (1 + rows)), layout="constrained")
    upper, lower = figure.subfigures(2, 1, squeeze=False, height_ratios=[1, rows or 0.01])[:, 0]
    shares, intensity, spread = upper.subplots(1, 3, width_ratios=[2.2, 1, 1])
    width = 0.8 / len(models)
    for number, model in enumerate(models):
        table = summary[summary["model"] == model].set_index("measure").reindex(classes)
        places = np.arange(len(classes)) + (number - (len(models) - 1) / 2) * width
        shares.bar(
            places,
            table["mean"],
            width,
            yerr=style.margins(table),
            error_kw={"linewidth": 0.7},
            color=look(model)["color"],
            label=look(model)["label"],
        )
    shares.set_xticks(range(len(classes)), two_lines(classes))
    shares.set(ylabel=f"Share of the top {k}", ylim=(0, None))
    shares.yaxis.set_major_formatter(style.percent())
    if len(models) > 1:
        style.legend_below(figure, shares)
    by_model(intensity, summary, "intensity", models, "Mean absolute sentiment", look)
    by_model(spread, summary, "spread", models, "Deviation within a list", look)
    spread.set_yticklabels([])
    if not rows:
        return figure

    correlations = measure(summary, "history_correlation", models)
    grid = lower.subplots(rows, columns, sharex=True, sharey=True, squeeze=False)
    for axes in grid.flat[len(models) :]:
        axes.set_visible(False)
    for axes, model in zip(grid.flat, models, strict=False):
        own, r = users[users["model"] == model], correlations.loc[model]
        if own.empty:
            style.absent(axes, "No click histories")
            continue
        shades = LinearSegmentedColormap.from_list(model, ["#CCCCCC", look(model)["color"]])
        extent = [
            bound
            for name in ("history", "recommended")
            for bound in (users[name].min() - 0.01, users[name].max() + 0.01)
        ]
        axes.hexbin(
            own["history"],
            own["recommended"],
            gridsize=30,
            mincnt=1,
            cmap=shades,
            extent=extent,
            linewidths=0.1,
        )
        value = "undefined" if pd.isna(r["mean"]) else f"{r['mean']:.2f}"
        interval = "" if pd.isna(r["low"]) else f" [{r['low']:.2f}, {r['high']:.2f}]"
        axes.set(
            title=f"{look(model)['label']}\nr = {value}{interval}",
            xlabel="Sentiment of a user's history",
        )
        axes.set_ylabel(f"Sentiment of the top {k}")
        axes.label_outer()
    return figure


def topics_figure(topics: pd.DataFrame, look: style.Look) -> Figure:
    """Figure 6: one panel for each model in the table."""
    groups = list(topics[topics["share"] > 0].groupby("model", sort=False))
    rows, columns = style.even_grid(len(groups), 3 if len(groups) < 10 else 5)
    figure, grid = style.panels(rows, columns, 1 + 3.3 * columns, 3.6 * rows)
    colours = ScalarMappable(Normalize(-0.5, 0.5), style.SENTIMENT)
    for axes, (model, table) in zip(grid.flat, groups, strict=False):
        top = table.head(TOPICS)
        axes.barh(
            range(len(top)),
            top["share"],
            color=colours.to_rgba(top["mean_sentiment"]),
            edgecolor=style.GREY,
            linewidth=0.4,
        )
        style.name_rows(axes, top["topic"].str[:24])
        axes.xaxis.set_major_formatter(style.percent())
        axes.locator_params("x", nbins=4)
        name = "All news" if model == "corpus" else look(model)["label"]
        axes.set(title=name, xlabel=f"Share (topic known for {top['coverage'].iloc[0]:.0%})")
    for axes in grid.flat[max(1, len(groups)) :]:
        axes.set_visible(False)
    if not groups:
        style.absent(grid[0, 0], "No news has a `subcategory` or a `category`")
    figure.colorbar(colours, ax=grid, label="Mean sentiment", shrink=0.8 / rows, extend="both")
    return figure
