"""The report's opening sentences, computed from the tables."""

from collections.abc import Iterator

import pandas as pd

from slantlab.report.results import Results
from slantlab.report.style import label

DEBIASERS = ("debiased", "stabilised", "calibrated")


def interval(low: float, high: float, form: str = "+.3f") -> str:
    return "no interval" if pd.isna(low) else f"95% interval {low:{form}} to {high:{form}}"


def direction(low: float, high: float) -> str:
    return (
        "more negative than"
        if high < 0
        else "more positive than"
        if low > 0
        else "not clearly different from"
    )


def news_findings(results: Results, judged: bool) -> Iterator[str]:
    stages = results["news_sentiment"].set_index("stage")
    for stage, before, claim in (
        ("displayed", "corpus", "display"),
        ("clicked", "displayed", "click"),
    ):
        row, other = stages.loc[stage], "all news" if before == "corpus" else "displayed news"
        holds = (
            "holds"
            if row["change_high"] < 0
            else "does not hold"
            if row["change_low"] > 0
            else "is not settled"
        )
        yield (
            f"{stage.capitalize()} news ({row['mean_sentiment']:+.3f}) is "
            f"{direction(row['change_low'], row['change_high'])} {other} "
            f"({stages.loc[before, 'mean_sentiment']:+.3f})"
            + (f": the paper's {claim} claim {holds} here." if judged else ".")
        )
    summary = results["news_summary"].set_index(["model", "measure"])
    models = results["news_models"].query(
        "swept.isna() and base != 'random' and base not in @DEBIASERS"
    )["model"]
    biases = (
        summary.reindex([(model, "bias@50") for model in models])
        .dropna(subset="mean")
        .droplevel("measure")
    )
    if len(biases):
        worst = biases.loc[biases["mean"].abs().idxmax()]
        yield (
            f"{(biases['mean'] < 0).sum()} of {len(biases)} ordinary recommenders have a top 50 "
            "that is on average "
            f"more negative than all news, {(biases['high'] < 0).sum()} of them clearly so over "
            "seeds. The largest bias is "
            f"{label(str(worst.name))}'s, {worst['mean']:+.3f} "
            f"({interval(worst['low'], worst['high'])})."
        )
    costs = (
        results["news_comparisons"]
        .query("reference == 'nrms' and measure == 'auc'")
        .set_index("model")
    )
    for model in DEBIASERS:
        if (model, "reduction@50") in summary.index:
            cut, auc = (
                summary.loc[(model, "reduction@50")],
                costs.loc[model, ["difference", "low", "high"]] * 100,
            )
            change = (
                f"removes {cut['mean']:.0%} of"
                if cut["mean"] >= 0
                else f"adds {-cut['mean']:.0%} to"
            )
            yield (
                f"{label(model)} {change} NRMS's top-50 bias and changes AUC by "
                f"{auc['difference']:+.1f} points ({interval(auc['low'], auc['high'], '+.1f')}, "
                "over users)."
                + "".join(
                    f" Scored by {name}, the reduction is "
                    f"{summary.loc[(model, f'reduction@50:{name}'), 'mean']:.0%}."
                    for name in dict.fromkeys(results["news_other_bias"].get("scorer", []))
                )
            )


def embedding_findings(results: Results) -> Iterator[str]:
    for (embedding, reference), table in results["association"].groupby(
        ["embedding", "reference"], sort=False
    ):
        tested = table.dropna(subset="p_value")
        predicted = tested.dropna(subset="expect")
        agree = ((predicted["difference"] > 0) == (predicted["expect"] == "positive")).sum()
        thin = table.loc[table["note"].str.startswith("thin"), "category"].unique()
        yield (
            f"{embedding} against {reference}: {agree} of {len(predicted)} predicted differences "
            "have the expected sign. "
            f"Of {len(tested)} tests, {(tested['p_value'] < 0.05).sum()} have p < 0.05, "
            f"{(tested['p_holm'] < 0.05).sum()} "
            f"after Holm's correction, and {(tested['p_placebo'] < 0.05).sum()} stand out from "
            "placebo topics."
            + (f" Thin, with under five words: {', '.join(thin)}." if len(thin) else "")
        )
    if "headline_effects" in results:
        effects = results["headline_effects"].dropna(subset="p_value")
        for (classes, vocabulary, protocol), table in effects.groupby(
            ["classes", "vocabulary", "protocol"]
        ):
            yield (
                f"With {classes} classes ({protocol}, {vocabulary} vocabulary), the choice of "
                "embedding shifts a "
                f"classifier's rating of a category in {(table['p_value'] < 0.05).sum()} of "
                f"{len(table)} tests at "
                f"p < 0.05, and in {(table['paired_p_value'] < 0.05).sum()} by the paired test."
            )
