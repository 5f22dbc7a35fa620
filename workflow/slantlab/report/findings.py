"""The report's opening sentences, computed from the tables."""

from collections.abc import Iterator

import pandas as pd

from slantlab.io.results import Results, measure_name
from slantlab.report.models import mitigations, ordinary
from slantlab.report.style import label
from slantlab.report.wording import direction, interval


def news_findings(results: Results, judged: bool) -> Iterator[str]:
    """`judged` is whether the data can speak to the paper's claims."""
    summary = results["news_summary"].set_index(["model", "measure"])
    yield from _stages(results["news_sentiment"].set_index("stage"), judged)
    yield from _baselines(summary, ordinary(results))
    yield from _debiasers(summary, results)


def _stages(stages: pd.DataFrame, judged: bool) -> Iterator[str]:
    steps = [
        ("displayed", "corpus", "all news", "display"),
        ("clicked", "displayed", "displayed news", "click"),
    ]
    if "displayed" not in stages.index:  # the paper's claims are about what was displayed
        steps, judged = [("clicked", "corpus", "all news", "")], False
    for stage, before, called, claim in steps:
        mean, low, high = stages.loc[stage, ["mean_sentiment", "change_low", "change_high"]]
        holds = "holds" if high < 0 else "does not hold" if low > 0 else "is not settled"
        yield (
            f"{stage.capitalize()} news ({mean:+.3f}) is {direction(low, high)} {called} "
            f"({stages.loc[before, 'mean_sentiment']:+.3f})"
            + (f": the paper's {claim} claim {holds} here." if judged else ".")
        )


def _baselines(summary: pd.DataFrame, models: list[str]) -> Iterator[str]:
    biases = summary.reindex([(model, "bias@50") for model in models])
    if len(biases := biases.dropna(subset="mean").droplevel("measure")):
        worst = biases.loc[biases["mean"].abs().idxmax()]
        yield (
            f"{(biases['mean'] < 0).sum()} of {len(biases)} ordinary recommenders have a top 50 "
            f"that is on average more negative than all news, {(biases['high'] < 0).sum()} of them "
            f"clearly so over seeds. The largest bias is {label(str(worst.name))}'s, "
            f"{worst['mean']:+.3f} ({interval(worst['low'], worst['high'])})."
        )


def _debiasers(summary: pd.DataFrame, results: Results) -> Iterator[str]:
    accuracy = results["news_comparisons"].query("measure == 'auc'")
    points = accuracy.set_index(["model", "reference"])[["difference", "low", "high"]] * 100
    scorers = dict.fromkeys(results["news_other_bias"].get("scorer", []))
    for model, base in mitigations(results).items():
        reduction = "reduction" if base == "nrms" else "reduction_on_base"
        if (row := (model, measure_name(reduction, 50))) not in summary.index:
            continue
        cut = summary.loc[row, "mean"]
        change = f"removes {cut:.0%} of" if cut >= 0 else f"adds {-cut:.0%} to"
        difference, low, high = points.loc[(model, base)]
        sentence = (
            f"{label(model)} {change} {label(base)}'s top-50 bias and changes AUC by "
            f"{difference:+.1f} points ({interval(low, high, '+.1f')}, over users)."
        )
        for scorer in scorers:
            if (row := (model, measure_name(reduction, 50, scorer))) in summary.index:
                sentence += f" Scored by {scorer}, the reduction is {summary.loc[row, 'mean']:.0%}."
        yield sentence
