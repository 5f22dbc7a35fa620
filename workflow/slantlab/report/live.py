"""What the report says and shows of the live pool, and of the modern recommenders."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from slantlab.io.results import Results, measure_name
from slantlab.report import exposure_plots as plots
from slantlab.report import style
from slantlab.report.models import (
    ABLATIONS,
    look,
    mitigations,
    ordinary,
    seeing_test_clicks,
    unswept,
)
from slantlab.report.wording import interval, over_seeds


def live_k(results: Results) -> int:
    """0 for a log without times."""
    return int(results["news_log"]["live_k"][0])


def accuracy_findings(results: Results) -> Iterator[str]:
    aucs = results["news_summary"].query("measure == 'auc'").set_index("model")["mean"]
    against = results["news_comparisons"].query("measure == 'auc' and reference == 'nrms'")
    points = against.set_index("model")[["difference", "low", "high"]] * 100
    kinds, apart = results["news_models"].set_index("model")["base"], seeing_test_clicks(results)
    for model in points.index.intersection(kinds.index[kinds == "semantic"]):
        difference, low, high = points.loc[model]
        yield (
            f"{style.label(model)} has an AUC of {aucs[model]:.3f}, which is {difference:+.1f} "
            f"points from NRMS's ({interval(low, high, '+.1f')}, over users)."
        )
    if apart:
        yield (
            "These models use the test period's earlier clicks, as a live system would, so their "
            "AUC is comparable neither with the others' nor with MIND's leaderboard: "
            f"{', '.join(f'{style.label(model)} {aucs[model]:.3f}' for model in apart)}."
        )


def live_findings(results: Results) -> Iterator[str]:
    if not (k := live_k(results)):
        return
    summary = results["news_summary"].set_index(["model", "measure"]).sort_index()

    def mean(model: str, measure: str, scorer: str = "") -> float:
        return float(summary["mean"].get((model, measure_name(measure, k, scorer)), float("nan")))

    def estimate(model: str, measure: str, form: str) -> str:
        row = summary.loc[(model, measure_name(measure, k))]
        return f"{row['mean']:{form}} ({over_seeds(row, form)})"

    log = results["news_log"].iloc[0]
    pool = "on offer for a request" if log["non_clicks"] else "that anyone had clicked within a day"
    if leans := [
        f"{style.label(model)} {estimate(model, 'live_bias', '+.3f')}, with a recall of "
        f"{mean(model, 'live_recall'):.1%}"
        for model in ordinary(results)
    ]:
        yield (
            f"Among the {log['live_news']:,.0f} or so news {pool}, the bias of the top {k} is: "
            f"{'; '.join(leans)}. A random list has a recall of "
            f"{mean('random', 'live_recall'):.1%}."
        )
    for model, base in mitigations(results).items():
        reduction = "live_reduction" if base == "nrms" else "live_reduction_on_base"
        if pd.isna(mean(model, reduction)):
            continue
        parts = [
            f"On those news, {style.label(model)} has a bias of {mean(model, 'live_bias'):+z.3f}, "
            f"which reduces {style.label(base)}'s by {estimate(model, reduction, '.0%')}. "
            f"Its recall is {mean(model, 'live_recall'):.1%} against "
            f"{mean(base, 'live_recall'):.1%}."
        ]
        parts += [
            f"Scored by {scorer}, the reduction is {mean(model, reduction, scorer):.0%}."
            for scorer in dict.fromkeys(results["news_live"]["scorer"])
            if scorer
        ]
        yield " ".join([*parts, *_balanced(results, model, base, k)])


def _balanced(results: Results, model: str, base: str, k: int) -> Iterator[str]:
    rows = results["news_measures"].query("pool == 'live' and measure == 'divergence_from_pool'")
    means = rows[rows["k"] == k].groupby(["model", "attribute"])["value"].mean()
    for name in results["news_models"].set_index("model").loc[model, "balance"].split():
        if name != "sentiment":
            yield (
                f"Its divergence from the pool in {name} is {means[model, name]:.3f}, against "
                f"{means[base, name]:.3f}."
            )


def live_figure(results: Results) -> Figure:
    k, models = live_k(results), [name for name in unswept(results) if name not in ABLATIONS]
    figure, grid = style.panels(2, 2, 9, 2 + 0.45 * len(models), sharey=True, sharex="col")
    for (bias, recall), prefix, pool in zip(
        grid, ("", "live_"), ("all news", "the live pool"), strict=True
    ):
        for axes, name in ((bias, "bias"), (recall, "recall")):
            title = f"{name.capitalize()} at {k} in {pool}"
            plots.by_model(
                axes,
                results["news_summary"],
                measure_name(prefix + name, k),
                models,
                "",
                look(results),
            )
            axes.set_title(title)
            axes.locator_params("x", nbins=6)
        style.baseline(bias, vertical=True)
        recall.xaxis.set_major_formatter(style.percent())
    recall.set_xlim(left=-0.02 * recall.get_xlim()[1])
    return figure
