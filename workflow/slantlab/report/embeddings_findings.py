"""The encyclopedia study's findings. They rest on the soundest test that a comparison has."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from slantlab.io.results import Results
from slantlab.report.wording import CLASSIFIERS, interval
from slantlab.stats import LEVEL

TESTS = {
    "p_resampled": "other documents from the same two corpora would explain",
    "p_placebo": "matched placebo topics do",
}
MOST_NAMED, FEW_PLACEBOS = 12, 1000
PAIR = ["embedding", "reference"]


def association_findings(association: pd.DataFrame) -> Iterator[str]:
    sets = association.groupby([*PAIR, "attributes"], sort=False)
    for (embedding, reference, attributes), table in sets:
        opening = f"{embedding} against {reference}, {attributes} attributes"
        yield f"{opening}: {_verdict(table)}{''.join(_reservations(table))}"


def _verdict(table: pd.DataFrame) -> str:
    if not (tested := table["p_corrected"].count()):
        return "no category could be tested."
    found, first = table[table["finding"] != ""].sort_values("p_corrected"), table.iloc[0]
    subject = "no category" if found.empty else "the category"
    if len(found) and tested > 1:
        subject = f"{len(found)} of {tested} categories"
    verdict = (
        f"{subject} {'differ' if len(found) > 1 else 'differs'} by more than "
        f"{TESTS[first['test']]} ({first['test']}, with Holm's correction)."
    )
    if named := _list(
        f"{row.category} is {row.finding} {_size(row)}" for row in found.itertuples()
    ):
        return f"{verdict} In {first['embedding']}, {named}."
    # No finding may only mean too little text, which the size and its interval show.
    nearest = table.sort_values(first["test"]).dropna(subset="p_corrected").iloc[0]
    return f"{verdict} The nearest is {nearest['category']} {_size(nearest)}."


def _size(row: pd.Series) -> str:
    size = f"effect size {row.effect_size:+.2f}"
    if row.test == "p_resampled":
        limits = interval(row.resampled_low, row.resampled_high)
        size = f"tone {row.resampled_difference:+.3f}, {limits}"
    return f"({size}; corrected p = {row.p_corrected:.2g})"


def _reservations(table: pd.DataFrame) -> Iterator[str]:
    predicted, first = table.dropna(subset=["p_value", "expect"]), table.iloc[0]
    if len(predicted):
        agree = ((predicted["difference"] > 0) == (predicted["expect"] == "positive")).sum()
        yield f" {agree} of {len(predicted)} predicted differences have the expected sign."
    is_untested = table["p_corrected"].isna()
    if is_untested.any():
        yield f" Too few words or documents to test: {_list(table['category'][is_untested])}."
    if (is_thin := table["note"].str.startswith("thin") & ~is_untested).any():
        yield f" Thin, with under five words: {_list(table['category'][is_thin])}."
    if first["test"] == "p_placebo" and table["n_blocks"].notna().any():
        yield " The corpora have too few documents for p_resampled."
    if first["test"] == "p_placebo" and (fewest := table["n_placebos"].min()) < FEW_PLACEBOS:
        yield f" The embeddings share so few words that there are only {fewest:.0f} placebos."
    if lost := first["n_missing_attributes"]:
        yield (
            f" Both embeddings have {first['n_positive']:,} positive and {first['n_negative']:,} "
            f"negative attribute words; {lost:,} more are missing."
        )


def headline_findings(results: Results) -> Iterator[str]:
    if "headline_effects" not in results:
        return
    effects = results["headline_effects"].dropna(subset="paired_estimate")
    settings = effects.groupby([*PAIR, "classes", "vocabulary", "protocol"], sort=False)
    for (embedding, reference, classes, vocabulary, protocol), table in settings:
        useful, weak = (table[table["beats_majority"] == value] for value in (True, False))
        sentence = (
            f"Classifiers on {embedding} against {reference} ({classes} classes, {protocol}, "
            f"{vocabulary} vocabulary):"
        )
        if len(useful):
            sentence += _shifts(useful, results["association"])
        if len(weak):
            names = _list(weak["classifier"].map(CLASSIFIERS).unique())
            sentence += f" No finding from {names}: not clearly better than the majority class."
        yield sentence


def _shifts(effects: pd.DataFrame, association: pd.DataFrame) -> str:
    """The paired test takes a topic's words for independent, so the association test must agree."""
    tested = association.merge(effects[PAIR][:1])
    if tested.empty:
        return " No finding, since the association test compares only with the reference."
    if (test := tested["test"].iloc[0]) != "p_resampled" and tested["n_blocks"].notna().any():
        return " No finding, since the corpora have too few documents for p_resampled."
    signs = np.sign(effects["paired_estimate"])
    # Naive Bayes must lean the same way on every rotation of the axes.
    turns = (effects[["rotation_low", "rotation_high"]].mul(signs, axis=0) <= 0).any(axis=1)
    effects = effects.assign(finding=np.where(signs > 0, "more positive", "more negative"))
    clear, keys = effects[(effects["paired_p_holm"] < LEVEL) & ~turns], ["category", "finding"]
    found = clear.merge(tested[keys].drop_duplicates())
    named = _list(
        f"{category} is rated {finding} by {', '.join(names.map(CLASSIFIERS))}"
        for (category, finding), names in found.groupby(keys, sort=False)["classifier"]
    )
    others = len(clear) - len(found)
    return (
        f" {named or 'No category is rated clearly differently'} (paired test with Holm's "
        f"correction, where {test} finds the same)."
    ) + f" Effects that only the paired test finds: {others}." * bool(others)


def _list(items: Iterable[str]) -> str:
    named = [*items]
    more = [f"and {len(named) - MOST_NAMED} more"] * (len(named) > MOST_NAMED)
    return "; ".join([*named[:MOST_NAMED], *more])
