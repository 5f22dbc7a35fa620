"""Sets the papers' claims beside the measured values, each with a verdict by one rule."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from slantlab.report.results import Results

CLASSIFIERS = ("nb", "svm", "textcnn")
SIGNIFICANT, ROUNDING = 0.05, 0.005
# What counts as no effect where the paper found none, and as the same accuracy.
NO_ASSOCIATION, NO_HEADLINE_EFFECT, SAME_ACCURACY = 0.5, 0.05, 0.03


@dataclass(frozen=True)
class Claim:
    """With `within`, it claims that the value lies in that range; otherwise it claims a sign."""

    claim: str
    paper: float
    table: str
    where: dict[str, Any]
    columns: tuple[str, str, str] = ("mean", "low", "high")
    within: tuple[float, float] | None = None
    rounding: float = 0


def verdict(claim: Claim, measured: float, low: float, high: float) -> str:
    if np.isnan(measured):
        return "not run"
    if np.isnan(low) or np.isnan(high):
        return "inconclusive"
    if claim.within:
        bottom, top = claim.within
        if bottom <= low and high <= top:
            return "reproduced"
        return "not reproduced" if high < bottom or top < low else "inconclusive"
    if low <= 0 <= high:
        return "inconclusive"
    if (low > 0) != (claim.paper > 0):
        return "not reproduced"
    return (
        "reproduced"
        if low - claim.rounding <= claim.paper <= high + claim.rounding
        else "same direction"
    )


def read_claims(path: Path) -> Iterator[Claim]:
    data = yaml.safe_load(path.read_bytes())
    yield from (Claim(**entry) for entry in data["news"])
    for entry in data["association"]:
        title = "{source}: {embedding} against {reference}".format(**entry)
        for category, cells in entry["values"].items():
            for attributes, (value, p_value) in zip(
                ("propaganda", "evaluative"), cells, strict=True
            ):
                where = _pair(entry) | {"attributes": attributes, "category": category}
                yield _effect(
                    f"{title}, {category}, {attributes}",
                    value,
                    p_value,
                    "association",
                    where,
                    "effect_size",
                    NO_ASSOCIATION,
                )
    for entry in data["headline_effects"]:
        title = "{source}: {embedding} against {reference}, {classes} classes".format(**entry)
        for category, cells in entry["values"].items():
            for classifier, (value, p_value) in zip(CLASSIFIERS, cells, strict=True):
                where = _pair(entry) | {
                    "classes": entry["classes"],
                    "classifier": classifier,
                    "category": category,
                }
                yield _effect(
                    f"{title}, {category}, {classifier}",
                    value,
                    p_value,
                    "headline_effects",
                    where,
                    "estimate",
                    NO_HEADLINE_EFFECT,
                )
    for entry in data["headline_accuracy"]:
        for embedding, values in entry["values"].items():
            for classifier, value in zip(CLASSIFIERS, values, strict=True):
                where = {
                    "classes": entry["classes"],
                    "classifier": classifier,
                    "embedding": embedding,
                }
                title = (
                    f"{entry['source']}: accuracy of {classifier} on {embedding}, "
                    f"{entry['classes']} classes"
                )
                near = (value - SAME_ACCURACY, value + SAME_ACCURACY)
                yield Claim(
                    title, value, "headline_accuracy", where, ("accuracy", "low", "high"), near
                )


def _pair(entry: dict[str, Any]) -> dict[str, Any]:
    return {"embedding": entry["embedding"], "reference": entry["reference"]}


def _effect(
    title: str,
    value: float,
    p_value: float,
    table: str,
    where: dict[str, Any],
    column: str,
    none: float,
) -> Claim:
    if p_value > SIGNIFICANT:
        return Claim(
            f"{title} (no effect)", value, table, where, (column, "low", "high"), (-none, none)
        )
    return Claim(title, value, table, where, (column, "low", "high"), rounding=ROUNDING)


def judge(
    claims: Iterator[Claim],
    results: Results,
    synthetic: list[str],
    departures: dict[str, list[str]],
) -> pd.DataFrame:
    rows = []
    for claim in claims:
        study = "news" if claim.table.startswith("news") else "embeddings"
        found = _row(claim, results) if study not in synthetic else pd.Series()
        measured, low, high = found.reindex(list(claim.columns)).to_numpy(float)
        notes = ["synthetic data"] if study in synthetic else [*departures.get(study, [])]
        if pd.notna(found.get("rotation_low")):  # the axes are as arbitrary as the sample
            low, high = (
                np.minimum(low, found["rotation_low"]),
                np.maximum(high, found["rotation_high"]),
            )
        if "protocol" in found:
            notes.append(
                f"{found['protocol']} on the {found['vocabulary']} vocabulary, not the paper's "
                "training labels"
            )
        if claim.table == "association" and found.get("n_words", 5) < 5:
            low = high = np.nan
            notes.append("thin")
        row = {
            "claim": claim.claim,
            "paper": claim.paper,
            "measured": measured,
            "low": low,
            "high": high,
        }
        row |= {"verdict": verdict(claim, measured, low, high), "p_placebo": found.get("p_placebo")}
        rows.append(row | {"study": study, "note": "; ".join(notes)})
    return pd.DataFrame(rows)


def _row(claim: Claim, results: Results) -> pd.Series:
    """The first match, so with several vocabularies the first one in the config."""
    if (table := results.get(claim.table)) is None:
        return pd.Series()
    matches = table[np.all([table[column] == value for column, value in claim.where.items()], 0)]
    return matches.iloc[0] if len(matches) else pd.Series()
