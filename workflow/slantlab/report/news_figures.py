"""The news study's figures. Intervals are 95%, over seeds unless a figure says otherwise."""

from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from slantlab.io.results import Results, measure_name
from slantlab.report import exposure_plots as plots
from slantlab.report import style
from slantlab.report.attributes import side_effects
from slantlab.report.feedback import feedback_figure
from slantlab.report.live import live_figure, live_k
from slantlab.report.log_figure import sentiment
from slantlab.report.models import ABLATIONS, look, unswept
from slantlab.report.training_figure import training

FOCUS = ["nrms", "debiased", "stabilised", "calibrated"]
MOST_IN_FOCUS = 8
SYMBOLS = {"alpha": "α", "beta": "β"}


def drawings(results: Results) -> style.Drawings:
    return {name: partial(draw, results) for name, draw in FIGURES.items()}


def _focus(results: Results) -> list[str]:
    models = unswept(results)
    own = [name for name in models if name not in style.MODELS]
    focus = [*(name for name in FOCUS if name in models), *own][:MOST_IN_FOCUS]
    return focus or models[:MOST_IN_FOCUS]


def _corpus_mean(results: Results) -> float:
    return float(results["news_sentiment"].set_index("stage").loc["corpus", "mean_sentiment"])


def _with_notes(figure: Figure, results: Results) -> Figure:
    noted = results["news_models"].query("note != '' and swept.isna()")
    notes = [
        f"{style.label(model)}: {note}"
        for model, note in zip(noted["model"], noted["note"], strict=True)
    ]
    if notes:
        figure.suptitle(". ".join(notes), fontsize=8, color=style.GREY, wrap=True)
    return figure


def bias(results: Results) -> Figure:
    figure, ((lines, auc, ndcg),) = style.panels(1, 3, 11, 4.8, width_ratios=[2.4, 1, 1])
    summary, models = results["news_summary"], [m for m in unswept(results) if m not in ABLATIONS]
    ks = results["news_bias"]["k"].unique()
    plots.sentiment_by_k(lines, summary, models, ks, _corpus_mean(results), look(results))
    plots.by_model(auc, summary, "auc", models, "AUC", look(results))
    plots.by_model(ndcg, summary, "ndcg@10", models, "nDCG@10", look(results))
    ndcg.set_yticklabels([])
    style.legend_below(figure, lines)
    return _with_notes(figure, results)


def debiasing(results: Results) -> Figure:
    k = int(results["news_profile"]["k"][0])
    summary, classes = results["news_summary"], results["news_classes"]["class"].tolist()
    figure = plots.lists_figure(
        summary, results["news_users"], _focus(results), classes, k, look(results)
    )
    tests = (
        results["news_comparisons"]
        .query("model == 'debiased' and reference == 'nrms'")
        .set_index("measure")
    )
    for axes, name in zip(figure.subfigs[0].axes[1:], ("intensity", "spread"), strict=True):
        if pd.notna(tests["p_value"].get(name)):
            axes.set_title(
                f"Debiased against NRMS:\np {style.p_text(tests.loc[name, 'p_value'])}", size=8
            )
    return figure


def topics(results: Results) -> Figure:
    table = results["news_topics"]
    return plots.topics_figure(
        table[table["model"].isin(["corpus", *_focus(results)])], look(results)
    )


def ablations(results: Results) -> Figure:
    figure, (row,) = style.panels(1, 4, 11, 2.9, sharey=True)
    models = [name for name in ["nrms", "debiased", *ABLATIONS] if name in unswept(results)]
    tests = results["news_comparisons"].query("reference == 'debiased'")
    shown = [  # a panel's title, what it shows, and what its p-values are of
        ("Top-50 sentiment", "mean_sentiment@50", "abs_bias@50"),
        ("Top-500 sentiment", "mean_sentiment@500", "abs_bias@500"),
        ("AUC", "auc", "auc"),
        ("nDCG@10", "ndcg@10", "ndcg@10"),
    ]
    for axes in row[:2]:
        style.baseline(axes, _corpus_mean(results), vertical=True)
    for axes, (title, name, tested) in zip(row, shown, strict=True):
        plots.by_model(axes, results["news_summary"], name, models, title, look(results))
        p_values = plots.measure(tests, tested, models)["p_value"]
        right = axes.secondary_yaxis("right")
        right.set_yticks(
            range(len(models)),
            ["" if pd.isna(p) else f"p {style.p_text(p)}" for p in p_values],
            size=8,
        )
        right.tick_params(length=0)
        right.spines["right"].set_visible(False)
    figure.supxlabel(
        "p: Welch's t-test over seeds against Debiased (for sentiment, of the absolute bias). "
        "Dashed: all news.",
        size=8,
    )
    return figure


def sweeps(results: Results) -> Figure:
    models = results["news_models"]
    groups = list(models[models["base"] == "debiased"].groupby("swept", sort=False))
    figure, grid = style.panels(
        2, len(groups), 1 + 3.2 * len(groups), 5, sharex="col", sharey="row"
    )
    for column, (setting, swept) in enumerate(groups):
        itself = pd.DataFrame([{"model": "debiased", "value": swept["base_value"].iloc[0]}])
        swept = pd.concat([swept, itself]).sort_values("value")
        for row, (name, title) in enumerate({"abs_bias@50": "|Bias| at 50", "auc": "AUC"}.items()):
            table = plots.measure(results["news_summary"], name, swept["model"].tolist())
            ticks = swept["value"].map("{:g}".format)
            grid[row, column].errorbar(
                ticks, table["mean"], style.margins(table), capsize=2, **style.look("debiased")
            )
            grid[row, 0].set_ylabel(title)
        grid[1, column].set_xlabel(SYMBOLS.get(setting, setting))
    return figure


def tradeoff(results: Results) -> Figure:
    """A column for each scorer, and a row for each pool."""
    scorers = ["", *dict.fromkeys(results["news_other_bias"].get("scorer", []))]
    pools = [("abs_bias", 50, "all news")]
    pools += [("live_abs_bias", k, "the live pool")] if (k := live_k(results)) else []
    size = 2.5 + 4.5 * len(scorers), 1.4 + 3.6 * len(pools)
    figure, grid = style.panels(len(pools), len(scorers), *size, sharey=True)
    for row, (measure, k, pool) in zip(grid, pools, strict=True):
        for axes, scorer in zip(row, scorers, strict=True):
            _accuracy_against(axes, results, measure_name(measure, k, scorer))
            by = scorer or results["news_log"]["scorer"][0]
            axes.set(xlabel=f"|Bias| of the top {k} in {pool}, by {by}")
        row[0].set_ylabel("AUC")
    style.legend_below(figure, grid[0, 0])
    return _with_notes(figure, results)


def _accuracy_against(axes: Axes, results: Results, bias: str) -> None:
    described, marker = results["news_models"], look(results)
    x, y = (
        plots.measure(results["news_summary"], name, described["model"].tolist())
        for name in (bias, "auc")
    )
    if len(swept := described[described["swept"] == "strength"].sort_values("value")):
        path, colour = [*swept["model"], "calibrated"], style.look("calibrated")["color"]
        axes.plot(x.loc[path, "mean"], y.loc[path, "mean"], ".-", color=colour, linewidth=0.8)
        for model, value in zip(swept["model"], swept["value"], strict=True):
            point = (x.loc[model, "mean"], y.loc[model, "mean"])
            axes.annotate(
                f"{value:g}", point, (0, 5), textcoords="offset points", ha="center", size=7
            )
    for model in unswept(results):
        across, up = x.loc[[model]], y.loc[[model]]
        axes.errorbar(
            across["mean"],
            up["mean"],
            style.margins(up),
            style.margins(across),
            elinewidth=0.4,
            markersize=7,
            alpha=0.75,  # so that models with the same figures do not hide each other
            linestyle="",
            **marker(model),
        )
    axes.set_xlim(left=-0.02 * axes.get_xlim()[1])


def probe(results: Results) -> Figure:
    models = [model for model in unswept(results) if model in set(results["news_probe"]["model"])]
    figure, ((axes,),) = style.panels(1, 1, 6.5, 1.6 + 0.25 * len(models))
    title = "Balanced accuracy of a sentiment probe (dashed: chance)"
    plots.by_model(
        axes,
        results["news_summary"],
        "probe_balanced_accuracy",
        models or ["random"],
        title,
        look(results),
    )
    style.baseline(axes, 1 / (results["news_classes"]["news"] > 0).sum(), vertical=True)
    return _with_notes(figure, results)


FIGURES = {
    "news_3_sentiment": sentiment,
    "news_4_bias": bias,
    "news_5_debiasing": debiasing,
    "news_6_topics": topics,
    "news_7_ablations": ablations,
    "news_sweeps": sweeps,
    "news_live": live_figure,
    "news_feedback": feedback_figure,
    "news_tradeoff": tradeoff,
    "news_side_effects": side_effects,
    "news_training": lambda results: _with_notes(training(results), results),
    "news_probe": probe,
}
