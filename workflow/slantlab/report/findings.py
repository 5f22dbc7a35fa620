"""The report's opening sentences, computed from the tables."""

from collections.abc import Iterator

import pandas as pd

from slantlab.io.results import Results, measure_name
from slantlab.report.models import mitigations, ordinary, unskilled, unswept
from slantlab.report.style import label
from slantlab.report.wording import direction, interval, over_seeds


def news_findings(results: Results, judged: bool) -> Iterator[str]:
    """`judged` is whether the data can speak to the paper's claims."""
    summary = results["news_summary"].set_index(["model", "measure"])
    if names := [label(model) for model in unswept(results) if model in unskilled(results)]:
        yield (
            f"Not clearly more accurate than a random ranking: {', '.join(names)}. The lists of "
            "such a model say little of what a recommender learns from these clicks."
        )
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
        name, size = label(str(worst.name)), f"{worst['mean']:+.3f} ({over_seeds(worst, '+.3f')})"
        if len(biases) == 1:
            yield f"Against all news, the top 50 of {name} has a bias of {size}."
            return
        negative, clear = ((biases[column] < 0).sum() for column in ("mean", "high"))
        clearly = f", {clear or 'none'} of them clearly so over seeds"
        clearly *= bool(negative and worst["seeds"] > 1)
        yield (
            f"The top 50 is on average more negative than all news for {negative or 'none'} of the "
            f"{len(biases)} ordinary recommenders{clearly}. "
            f"The largest bias is {name}'s, {size}."
        )


def _debiasers(summary: pd.DataFrame, results: Results) -> Iterator[str]:
    accuracy = results["news_comparisons"].query("measure == 'auc'")
    points = accuracy.set_index(["model", "reference"])[["difference", "low", "high"]] * 100
    scorers = dict.fromkeys(results["news_other_bias"].get("scorer", []))
    for model, base in mitigations(results).items():
        reduction = "reduction" if base == "nrms" else "reduction_on_base"
        if (row := (model, measure_name(reduction, 50))) not in summary.index:
            continue
        cut, verb = summary.loc[row], "reduces"
        if cut["mean"] < 0:
            cut, verb = cut.copy(), "increases"
            cut[["mean", "low", "high"]] = -cut[["mean", "high", "low"]].to_numpy()
        difference, low, high = points.loc[(model, base)]
        sentence = (
            f"{label(model)} {verb} {label(base)}'s top-50 bias by {cut['mean']:.0%} "
            f"({over_seeds(cut, 'z.0%')}) and changes AUC by "
            f"{difference:+.1f} points ({interval(low, high, '+.1f')}, over users)."
        )
        if summary.loc[(base, "bias@50"), ["low", "high"]].prod(min_count=2) < 0:
            sentence += f" But {label(base)}'s bias has no clear sign over seeds."
        for scorer in scorers:
            if (row := (model, measure_name(reduction, 50, scorer))) in summary.index:
                other = summary.loc[row]
                size = f"{other['mean']:.0%} ({over_seeds(other, '.0%')})"
                sentence += f" Scored by {scorer}, the reduction is {size}."
        yield sentence
