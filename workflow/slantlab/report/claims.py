"""Sets the papers' claims beside the measured values, each with a verdict by one rule."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from slantlab.io.results import Results
from slantlab.report.models import unskilled
from slantlab.report.published import Claim

SAME_SIZE = 0.1
COLUMNS = ["claim", "paper", "measured", "low", "high", "verdict", "p_placebo", "study", "note"]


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
    if (low > 0) != ((claim.paper or claim.sign) > 0):
        return "not reproduced"
    # By the estimate, not the interval: a noisier result must not reproduce more easily.
    if claim.paper and abs(measured - claim.paper) > SAME_SIZE * abs(claim.paper) + claim.rounding:
        return "same direction"
    return "reproduced"


def judge(
    claims: Iterable[Claim],
    results: Results,
    synthetic: list[str],
    departures: dict[str, list[str]],
) -> pd.DataFrame:
    rows = []
    for claim in _for_each_vocabulary(claims, results):
        study = claim.study
        found = _row(claim, results) if study not in synthetic else pd.Series()
        measured, low, high = found.reindex(list(claim.columns)).to_numpy(float)
        notes = ["synthetic data"] if study in synthetic else [*departures.get(study, [])]
        if "protocol" in found:
            setting = f"{found['protocol']} on the {found['vocabulary']} vocabulary"
            notes.append(f"{setting}, not the paper's training labels")
        bounds = np.array([low, high])
        if pd.notna(found.get("rotation_low")):  # the axes are as arbitrary as the sample
            bounds = np.append(bounds, [found["rotation_low"], found["rotation_high"]])
            notes.append(f"rotations give {bounds[2]:.3f} to {bounds[3]:.3f}")
        if found.get("note", "").startswith("thin"):
            bounds[:] = np.nan
            notes.append(found["note"])
        if not found.get("beats_majority", True):
            bounds[:] = np.nan
            notes.append("a classifier does no better than the majority class")
        if "news_comparisons" in results and _models_of(claim) & {*unskilled(results)}:
            bounds[:] = np.nan
            notes.append("a model is not clearly more accurate than a random ranking")
        outcome = verdict(claim, measured, bounds.min(), bounds.max())
        values = (claim.paper, measured, low, high)
        rows.append(
            (claim.claim, *values, outcome, found.get("p_placebo"), study, "; ".join(notes))
        )
    return pd.DataFrame(rows, columns=COLUMNS)


def _models_of(claim: Claim) -> set[object]:
    if claim.where.get("stage") == "recommended":
        return {"nrms"}
    return {claim.where.get(key) for key in ("model", "reference") if claim.study == "news"}


def _for_each_vocabulary(claims: Iterable[Claim], results: Results) -> Iterator[Claim]:
    """A claim keeps its plain name under the config's first vocabulary."""
    for claim in claims:
        yield claim
        vocabularies = dict.fromkeys(results.get(claim.table, {}).get("vocabulary", []))
        for name in [*vocabularies][1:]:
            where = claim.where | {"vocabulary": name}
            yield replace(claim, claim=f"{claim.claim}, {name} vocabulary", where=where)


def _row(claim: Claim, results: Results) -> pd.Series:
    """The first match, so with several vocabularies the first one in the config."""
    if (table := results.get(claim.table)) is None:
        return pd.Series()
    # Without displays the change of clicks is from the corpus, which is not what is claimed.
    if str(claim.where.get("stage")).startswith("clicked") and "displayed" not in {*table["stage"]}:
        return pd.Series()
    if claim.table == "headline_effects":
        table = pd.concat([table, _reversed(table)])
    matches = table[np.all([table[column] == value for column, value in claim.where.items()], 0)]
    return matches.iloc[0] if len(matches) else pd.Series()


def _reversed(effects: pd.DataFrame) -> pd.DataFrame:
    """Each pair the other way round, since the config's order decides how it was stored."""
    pairs = {"embedding": "reference", "low": "high", "rotation_low": "rotation_high"}
    table = effects.rename(columns=pairs | {second: first for first, second in pairs.items()})
    signed = table.filter(["estimate", "low", "high", "rotation_low", "rotation_high"])
    return table.assign(**-signed)
