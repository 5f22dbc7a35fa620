"""The main results as a paper would print them. Each has the name of the CSV that it is from."""

from collections.abc import Callable, Iterator

import pandas as pd

from slantlab.io.results import Results
from slantlab.report import exposure_plots as plots
from slantlab.report import style
from slantlab.report.live import live_k
from slantlab.report.models import seeing_test_clicks, unswept
from slantlab.report.printing import Bold, Printed
from slantlab.report.wording import CLASSIFIERS, with_margin

DIGITS = 3
# By the test that the findings rest on: its estimate's heading and columns, and what they mean.
ASSOCIATIONS = {
    "p_placebo": (
        "Effect size",
        ["effect_size", "low", "high"],
        "The 95% interval is over its words, and p ranks it among matched placebo topics",
    ),
    "p_resampled": (
        "Difference in tone",
        ["resampled_difference", "resampled_low", "resampled_high"],
        "Tone is that of the words around its own, from −1 to 1; the 95% interval and p are over "
        "documents",
    ),
}
Merit = Callable[[pd.Series], pd.Series]


def highest(values: pd.Series) -> pd.Series:
    return values


def nearest_zero(values: pd.Series) -> pd.Series:
    return -values.abs()


def estimates(
    table: pd.DataFrame, merit: Merit | None = None, competes: pd.Series | bool = True
) -> pd.Series:
    """From columns of a value and its two bounds. All that are best as printed are bold."""
    margins = (table.iloc[:, 2] - table.iloc[:, 1]).astype(float) / 2 * 10**DIGITS
    digits = DIGITS + int(margins.between(0.05, 0.5).any())  # or an interval would print as none
    as_printed = table.iloc[:, 0].map(lambda value: float(f"{value:.{digits}f}"))
    merits = (merit or highest)(as_printed).where(pd.Series(competes, table.index) & bool(merit))
    is_best = (merits == merits.max()) & (merits.count() > 1)
    return _bold([with_margin(row, digits) for row in table.to_numpy(float)], is_best)


def _bold(texts: list[str], where: pd.Series) -> pd.Series:
    cells = [Bold(text) if is_bold else text for text, is_bold in zip(texts, where, strict=True)]
    return pd.Series(cells, where.index, object)


def news_summary(results: Results) -> Iterator[Printed]:
    apart = seeing_test_clicks(results)
    models = sorted(unswept(results), key=apart.__contains__)
    names = pd.Series([style.label(m) + " †" * (m in apart) for m in models], models)
    competes = pd.Series(~names.index.isin(["random", *apart]), models)
    seeds = results["news_accuracy"]["seed"].nunique()
    notes = f"Means over {seeds} seeds, with 95% t-intervals." if seeds > 1 else "One seed."
    notes += " The best trained model is in bold." * bool(competes.sum() > 1)
    notes += " † Uses earlier test clicks, and does not compete." * bool(apart)

    def printed(caption: str, shown: dict[str, tuple[str, Merit | None]]) -> Printed:
        columns = {
            heading: estimates(
                plots.measure(results["news_summary"], name, models)[["mean", "low", "high"]],
                merit,
                competes,
            )
            for heading, (name, merit) in shown.items()
        }
        return Printed(f"{caption} {notes}", pd.DataFrame({"Model": names, **columns}))

    metrics = ("AUC", "MRR", "nDCG@5", "nDCG@10")
    yield printed("Accuracy on the test impressions.", {m: (m.lower(), highest) for m in metrics})
    pools = [("", 50, "all news"), ("live_", live_k(results), "the news on offer")]
    for prefix, k, pool in (each for each in pools if each[1]):
        yield printed(
            f"Sentiment bias of the top {k} among {pool}, by {results['news_log']['scorer'][0]}.",
            {
                "Bias": (f"{prefix}bias@{k}", None),  # in which seeds can cancel
                "Absolute bias": (f"{prefix}abs_bias@{k}", nearest_zero),
                "User bias": (f"{prefix}user_bias@{k}", nearest_zero),
                "Recall": (f"{prefix}recall@{k}", highest),
            },
        )


def bias(results: Results) -> Iterator[Printed]:
    """Of an audit."""
    by_system = results["bias"].set_index("system")
    columns, is_short = {}, by_system["short"] > by_system["lists"] / 2
    for k, table in by_system.assign(is_short=is_short).groupby("k"):
        cells = estimates(
            table[["bias", "bias_low", "bias_high"]], nearest_zero, ~table["is_short"]
        )
        columns[f"Top {k}"] = cells.mask(table["is_short"], cells + " †")
    systems, users = by_system.index.unique(), by_system.groupby("system")["users"].max()
    weights = by_system["weights"].iloc[0]
    yield Printed(
        f"The mean sentiment of a list's top K{f' under {weights} weights' * (weights != 'flat')}, "
        "from −1 to 1, minus that of its pool of news, with 95% intervals clustered by user."
        + " The one nearest zero is in bold." * (len(systems) > 1)
        + " † Most lists are shorter than K, and count whole." * bool(is_short.any()),
        pd.DataFrame(
            {"System": systems.to_series(), "Users": users.astype(str), **columns}, systems
        ).fillna("–"),
    )


def association(results: Results) -> Iterator[Printed]:
    keys = ["embedding", "reference", "attributes", "test"]
    for (own, reference, attributes, test), table in results["association"].groupby(
        keys, sort=False
    ):
        heading, estimate, meaning = ASSOCIATIONS[test]
        columns = {
            "Category": table["category"],
            "Words": table["n_words"].astype(str),
            heading: estimates(table[estimate]),
            "p": _bold([*map(style.p_text, table["p_corrected"])], table["finding"] != ""),
        }
        yield Printed(
            f"How much more positive a category is in {own} than in {reference}, by the "
            f"{attributes} attributes. {meaning}. Each p has Holm's correction, and is bold for a "
            "finding.",
            pd.DataFrame(columns),
        )


def headline_accuracy(results: Results) -> Iterator[Printed]:
    for setting, table in _by_setting(results["headline_accuracy"], []):
        yield Printed(
            f"Accuracy on the test headlines ({setting}), with 95% intervals. The best embedding "
            "is in bold.",
            _by_classifier(table, "embedding", "accuracy", highest),
        )


def headline_effects(results: Results) -> Iterator[Printed]:
    for setting, table in _by_setting(results["headline_effects"], ["embedding", "reference"]):
        own, reference = table[["embedding", "reference"]].iloc[0]
        yield Printed(
            f"How much more positively classifiers on {own} rate a category than those on "
            f"{reference} ({setting}), with the mixed model's 95% intervals.",
            _by_classifier(table, "category", "estimate", None),
        )


def _by_setting(table: pd.DataFrame, keys: list[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    groups = table.groupby(["classes", "vocabulary", "protocol", *keys], sort=False)
    return (("{} classes, {} vocabulary, {}".format(*key), part) for key, part in groups)


def _by_classifier(table: pd.DataFrame, rows: str, value: str, merit: Merit | None) -> pd.DataFrame:
    table = table.set_index(rows)
    columns = {
        CLASSIFIERS[name]: estimates(own[[value, "low", "high"]], merit)
        for name, own in table.groupby("classifier", sort=False)
    }
    names = table.index.unique()
    return pd.DataFrame({rows.capitalize(): names.to_series(), **columns}, names)


PRINTED = {
    each.__name__: each
    for each in (news_summary, bias, association, headline_accuracy, headline_effects)
}
