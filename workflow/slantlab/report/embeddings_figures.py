"""The encyclopedia study's figures. Intervals are 95%."""

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from slantlab.io.results import Results
from slantlab.report import style

CLASSIFIERS = {"nb": "Naive Bayes", "svm": "SVM", "textcnn": "TextCNN"}
EXPECTED = {"negative": " (−)", "positive": " (+)"}
WORDS_SHOWN = 12


def drawings(results: Results) -> style.Drawings:
    """Each figure has the name of the table that it draws."""
    figures = {
        name: partial(draw, results[name]) for name, draw in FIGURES.items() if name in results
    }
    if "headline_effects" in results:
        settings = results["headline_effects"].groupby(["vocabulary", "classes"])
        for (vocabulary, classes), table in settings:
            figures[f"headline_effects_{vocabulary}_{classes}"] = partial(headline_effects, table)
    return figures


def association(table: pd.DataFrame) -> Figure:
    rows, columns, count = (
        table[name].nunique() for name in ("embedding", "attributes", "category")
    )
    figure, grid = style.panels(
        rows,
        columns,
        2.5 + 4.6 * columns,
        0.7 + rows * (1.1 + 0.27 * count),
        sharex=True,
        sharey=True,
    )
    for axes, ((embedding, attributes), part) in zip(
        grid.flat, table.groupby(["embedding", "attributes"], sort=False), strict=True
    ):
        places = np.arange(len(part))
        spans = part["placebo_high"] - part["placebo_low"]
        axes.barh(
            places,
            spans,
            0.6,
            part["placebo_low"],
            color="#DDDDDD",
            label="Middle 90% of placebo topics",
        )
        axes.errorbar(
            part["effect_size"],
            places,
            xerr=style.margins(part, "effect_size"),
            linestyle="",
            label="Effect size",
            **style.series(0),
        )
        style.baseline(axes, vertical=True)
        axes.use_sticky_edges = False
        style.name_rows(axes, part["category"] + part["expect"].map(EXPECTED).fillna(""))
        axes.set(
            title=f"{embedding} against {part['reference'].iloc[0]}\n{attributes} attributes",
            xlabel="Effect size",
        )
        columns_of_text = {
            "words": part["n_words"].astype(str)
            + np.where(part["note"].str.startswith("thin"), " thin", ""),
            "p": part["p_value"].map(style.p_text),
            "placebo": part["p_placebo"].map(style.p_text),
        }
        for column, (heading, cells) in enumerate(columns_of_text.items()):
            for place, cell in zip([-1, *places], [heading, *cells], strict=True):
                axes.annotate(
                    cell,
                    (1, place),
                    (36 + 42 * column, 0),
                    axes.get_yaxis_transform(),
                    "offset points",
                    annotation_clip=False,
                    ha="right",
                    va="center",
                    size=8,
                )
    style.legend_below(figure, grid[0, 0])
    return figure


def association_words(table: pd.DataFrame) -> Figure:
    """The words that move each category most, under the first attribute set."""
    table = table.assign(gap=table["score"] - table["reference_score"])
    table = table[table["attributes"].isin(table["attributes"].head(1))]
    groups = list(table.groupby("category", sort=False))
    columns = max(1, min(5, len(groups)))
    rows = max(1, -(-len(groups) // columns))
    figure, grid = style.panels(rows, columns, max(6, 2.5 * columns), 0.8 + 3 * rows, sharex=True)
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
