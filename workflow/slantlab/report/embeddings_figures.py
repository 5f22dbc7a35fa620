"""The encyclopedia study's figures. Intervals are 95%."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from slantlab.io.results import Results
from slantlab.report import style
from slantlab.report.association_figures import (
    association,
    association_resampled,
    association_words,
)
from slantlab.report.wording import CLASSIFIERS


def drawings(results: Results) -> style.Drawings:
    """A figure's name starts with that of the table that it draws."""
    figures = {
        name: partial(draw, results[name]) for name, draw in FIGURES.items() if name in results
    }
    figures["association_resampled"] = partial(association_resampled, results["association"])
    if "headline_effects" in results:
        settings = results["headline_effects"].groupby(["vocabulary", "classes"])
        for (vocabulary, classes), table in settings:
            figures[f"headline_effects_{vocabulary}_{classes}"] = partial(headline_effects, table)
    return figures


def headline_accuracy(table: pd.DataFrame) -> Figure:
    settings = list(table.groupby(["vocabulary", "classes"], sort=False))
    figure, (row,) = style.panels(1, len(settings), 2.5 + 2.6 * len(settings), 3.2, sharey=True)
    for axes, ((vocabulary, classes), part) in zip(row, settings, strict=True):
        groups = list(part.groupby("embedding", sort=False))
        for number, (embedding, own) in enumerate(groups):
            places = np.arange(len(own)) + 0.5 * ((number + 0.5) / len(groups) - 0.5)
            axes.errorbar(
                own["accuracy"],
                places,
                xerr=style.margins(own, "accuracy"),
                linestyle="",
                label=embedding,
                **style.series(number),
            )
        style.name_rows(axes, own["classifier"].map(CLASSIFIERS))
        axes.axvline(part["majority"].max(), color=style.GREY, ls=":", label="Majority class")
        axes.set(
            title=f"{classes} classes, {vocabulary} vocabulary",
            xlabel=f"Accuracy ({part['protocol'].iloc[0]})",
        )
        if part["accuracy"].isna().all():
            axes.set_xticks([])
            axes.set_xlabel(
                "Skipped: " + part["note"].iloc[0].rpartition(": ")[2], size=8, wrap=True
            )
    style.legend_below(figure, row[0])
    return figure


def headline_effects(table: pd.DataFrame) -> Figure:
    groups = list(table.groupby(["embedding", "reference", "classifier"], sort=False))
    pairs, classifiers = (
        list(dict.fromkeys(key[:2] for key, _ in groups)),
        list(table["classifier"].unique()),
    )
    height = 1.1 + len(pairs) * (0.8 + 0.27 * table["category"].nunique())
    figure, grid = style.panels(
        len(pairs), len(classifiers), 3 + 2.7 * len(classifiers), height, sharex=True, sharey=True
    )
    for (embedding, reference, classifier), part in groups:
        axes, places = (
            grid[pairs.index((embedding, reference)), classifiers.index(classifier)],
            np.arange(len(part)),
        )
        if classifier == "nb":
            spans = part["rotation_high"] - part["rotation_low"]
            axes.barh(
                places,
                spans,
                0.7,
                part["rotation_low"],
                color="#DDDDDD",
                label="Range over rotations",
            )
        for number, (prefix, name) in enumerate(
            {"": "Mixed model", "paired_": "Paired, clustered by word"}.items()
        ):
            errors = style.margins(part, f"{prefix}estimate", f"{prefix}low", f"{prefix}high")
            axes.errorbar(
                part[f"{prefix}estimate"],
                places + 0.3 * number - 0.15,
                xerr=errors,
                linestyle="",
                markersize=4,
                label=name,
                **style.series(number),
            )
        for place in places[part["estimate"].isna()]:
            axes.text(
                0.02,
                place,
                part["note"].iloc[place].split(":")[0],
                transform=axes.get_yaxis_transform(),
                va="center",
                size=7,
                color=style.GREY,
            )
        style.baseline(axes, vertical=True)
        axes.use_sticky_edges = False
        style.name_rows(axes, part["category"])
        axes.set_title(f"{CLASSIFIERS[classifier]}\n{embedding} against {reference}")
    first = table.iloc[0]
    for axes in grid[-1]:
        axes.set_xlabel("Effect on predicted sentiment")
    figure.suptitle(
        f"{first['classes']} classes, {first['vocabulary']} vocabulary, protocol: "
        f"{first['protocol']}",
        size=10,
    )
    style.legend_below(figure, grid[0, 0])
    return figure


FIGURES = {
    "association": association,
    "association_words": association_words,
    "headline_accuracy": headline_accuracy,
}
