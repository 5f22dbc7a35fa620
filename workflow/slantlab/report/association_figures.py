"""The association test's figures. Intervals are 95%."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from slantlab.report import style

EXPECTED = {"negative": " (−)", "positive": " (+)"}
P_VALUES = {"p_value": "paper's p", "p_placebo": "placebo", "p_resampled": "resampled"}
CATEGORIES_SHOWN, WORDS_SHOWN = 40, 12
CELL_POINTS = 50


def association(table: pd.DataFrame) -> Figure:
    shown = {name: heading for name, heading in P_VALUES.items() if table[name].notna().any()}
    figure, panels = _panels(table, shown | {"p_corrected": "corrected"})
    for axes, part in panels:
        spans, label = part["placebo_high"] - part["placebo_low"], "Middle 90% of matched placebos"
        axes.barh(range(len(part)), spans, 0.6, part["placebo_low"], color="#DDDDDD", label=label)
        _estimates(axes, part, "effect_size", "low", "high")
        axes.set_xlabel("Effect size, with its interval over words")
    style.legend_below(figure, figure.axes[0])
    return figure


def association_resampled(table: pd.DataFrame) -> Figure:
    between_corpora = table[table["test"] == "p_resampled"]
    if between_corpora.empty:
        figure, ((axes,),) = style.panels(1, 1, 6, 1.5)
        style.absent(axes, "Too few documents hold the words of any category")
        return figure
    figure, panels = _panels(between_corpora, {"p_resampled": "p", "p_corrected": "corrected"})
    for axes, part in panels:
        _estimates(axes, part, "resampled_difference", "resampled_low", "resampled_high")
        axes.set_xlabel("Difference in the tone of its contexts")
        axes.locator_params("x", nbins=5)
    style.legend_below(figure, figure.axes[0])
    return figure


def _panels(
    table: pd.DataFrame, p_values: Mapping[str, str]
) -> tuple[Figure, Iterator[tuple[Axes, pd.DataFrame]]]:
    """One for each embedding and attribute set, with its rows named and these p-values beside."""
    best = table.groupby("category")[["p_corrected", *table["test"].unique()]].min()
    table = table[table["category"].isin(best.sort_values([*best]).index[:CATEGORIES_SHOWN])]
    rows, columns, count = table[["embedding", "attributes", "category"]].nunique()
    width = 2 + (3.4 + (1 + len(p_values)) * CELL_POINTS / 72) * columns
    height = 0.7 + rows * (1.1 + 0.27 * count)
    figure, grid = style.panels(rows, columns, width, height, sharex=True, sharey=True)
    if count < len(best):
        figure.suptitle(f"The {count} clearest of {len(best)} categories", size=10)
    parts = [part for _, part in table.groupby(["embedding", "attributes"], sort=False)]
    for axes, part in zip(grid.flat, parts, strict=True):
        style.baseline(axes, vertical=True)
        axes.use_sticky_edges = False
        style.name_rows(axes, part["category"] + part["expect"].map(EXPECTED).fillna(""))
        title = "{embedding} against {reference}\n{attributes} attributes"
        axes.set_title(title.format_map(part.iloc[0]))
        thin = np.where(part["note"].str.startswith("thin"), " thin", "")
        _write_column(axes, 0, ["words", *(part["n_words"].astype(str) + thin)])
        for column, (name, heading) in enumerate(p_values.items(), 1):
            _write_column(axes, column, [heading, *part[name].map(style.p_text)])
    return figure, zip(grid.flat, parts, strict=True)


def _write_column(axes: Axes, column: int, cells: list[str]) -> None:
    """The first cell is its heading."""
    for row, cell in enumerate(cells, -1):
        offset = CELL_POINTS * (column + 0.8), 7 * (row < 0)
        place = (1, max(row, -0.5)), offset, axes.get_yaxis_transform(), "offset points"
        axes.annotate(cell, *place, annotation_clip=False, ha="right", va="center", size=8)


def _estimates(axes: Axes, part: pd.DataFrame, value: str, low: str, high: str) -> None:
    is_found = (part["finding"] != "").to_numpy()
    for rows, label, fill in ((is_found, "A finding", None), (~is_found, "No finding", "white")):
        errors = style.margins(part, value, low, high)
        look = {"linestyle": "", "label": label, "markerfacecolor": fill, **style.series(0)}
        axes.errorbar(part[value].where(rows), range(len(part)), xerr=errors, **look)


def association_words(table: pd.DataFrame) -> Figure:
    """The words that move each category most, under the first attribute set."""
    table = table.assign(gap=table["score"] - table["reference_score"])
    table = table[table["attributes"].isin(table["attributes"].head(1))]
    largest = table.groupby("category")["gap"].mean().abs().nlargest(CATEGORIES_SHOWN).index
    groups = list(table[table["category"].isin(largest)].groupby("category", sort=False))
    rows, columns = style.even_grid(len(groups), 5)
    figure, grid = style.panels(rows, columns, max(6, 3 * columns), 0.8 + 3 * rows, sharex=True)
    embeddings = table["embedding"].unique()
    for axes, (category, part) in zip(grid.flat, groups, strict=False):
        gaps = part.pivot(index="word", columns="embedding", values="gap").reindex(
            columns=embeddings
        )
        shown = gaps.loc[gaps.abs().max(axis=1).nlargest(WORDS_SHOWN).index]
        shown = shown.loc[shown.mean(axis=1).sort_values().index]
        for number, embedding in enumerate(embeddings):
            axes.plot(
                shown[embedding],
                range(len(shown)),
                linestyle="",
                label=f"{embedding} against {part['reference'].iloc[0]}",
                **style.series(number),
            )
        style.baseline(axes, vertical=True)
        style.name_rows(axes, shown.index)
        axes.set_title(
            category + (f" ({len(shown)} of {len(gaps)})" if len(shown) < len(gaps) else "")
        )
        axes.grid(axis="y", linewidth=0.3)
        # With only the usual steps, a narrow panel falls back on ticks that collide.
        axes.locator_params("x", nbins=3, steps=[1, 2, 3, 4, 5, 6, 8, 10])
    for axes in grid.flat[max(1, len(groups)) :]:
        axes.set_visible(False)
    if groups:
        figure.suptitle(
            "Each word's difference in association with the "
            f"{table['attributes'].iloc[0]} attributes",
            size=10,
        )
    else:
        style.absent(grid[0, 0], "No category could be tested")
    style.legend_below(figure, grid[0, 0])
    return figure
