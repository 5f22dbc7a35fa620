"""The training curves."""

from matplotlib.figure import Figure

from slantlab.io.results import Results
from slantlab.report import style
from slantlab.report.models import look, unswept

CURVES = {
    "loss": "Click loss",
    "validation_auc": "Validation AUC",
    "validation_bias": "Validation bias at 50",
    "discriminator_accuracy": "Discriminator accuracy",
}


def training(results: Results) -> Figure:
    curves, marker = results["news_curves"], look(results)
    shown = {name: title for name, title in CURVES.items() if curves.filter([name]).count().any()}
    if not curves.duplicated(["model", "seed"]).any():
        return _single_checks(results, shown)
    rows, columns = style.even_grid(len(shown), 3)
    figure, grid = style.panels(rows, columns, 10, 1 + 3 * rows, sharex=True)
    for axes, (name, title) in zip(grid.flat, shown.items(), strict=True):
        for model in unswept(results):
            for number, (_, run) in enumerate(curves[curves["model"] == model].groupby("seed")):
                line = marker(model) | ({"label": None} if number else {})
                axes.plot(
                    run["epoch"], run[name], linewidth=0.8, markevery=run["kept"].tolist(), **line
                )
        axes.set_ylabel(title)
        if name == "validation_bias":
            style.baseline(axes)
    for axes in grid[-1]:
        axes.set_xlabel("Epoch\n(a line for each seed; marked where kept)")
    style.legend_below(figure, grid[0, 0])
    return figure


def _single_checks(results: Results, shown: dict[str, str]) -> Figure:
    """A training that was validated once has a point, and no curve."""
    curves, marker = results["news_curves"], look(results)
    models = [model for model in unswept(results) if model in {*curves["model"]}]
    figure, (row,) = style.panels(1, len(shown), 11, 1.3 + 0.25 * len(models), sharey=True)
    for axes, (name, title) in zip(row, shown.items(), strict=True):
        for place, model in enumerate(models):
            values = curves.loc[curves["model"] == model, name]
            axes.plot(values, [place] * len(values), linestyle="", **marker(model))
        axes.set_xlabel(title)
        axes.locator_params("x", nbins=3)
    style.name_rows(row[0], map(style.label, models))
    figure.supxlabel("At each training's only check; a marker for each seed", size=8)
    return figure
