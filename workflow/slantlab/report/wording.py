"""How findings put an estimate into words."""

from collections.abc import Iterable

import pandas as pd

from slantlab.stats import ROUNDING

CLASSIFIERS = {"nb": "Naive Bayes", "svm": "SVM", "textcnn": "TextCNN"}


def interval(low: float, high: float, form: str = "+.3f") -> str:
    return "no interval" if pd.isna(low) else f"95% interval {low:{form}} to {high:{form}}"


def over_seeds(row: pd.Series, form: str) -> str:
    """How sure a row of `news_summary` is."""
    if row["seeds"] == 1:
        return "one seed"
    if row["low"] == row["high"]:
        return "the same for every seed"
    return f"{interval(row['low'], row['high'], form)}, over seeds"


def with_margin(estimate: Iterable[float], digits: int) -> str:
    """For a table's cell: `0.5 ± 0.1`, or `0.5 [0.1, 0.6]` if the interval is lopsided."""
    value, low, high = estimate
    if pd.isna(value):
        return "–"
    form = f"z.{digits}f"
    margin = f" ± {high - value:{form}}"
    if abs(low + high - 2 * value) > 0.1**digits:
        margin = f" [{low:{form}}, {high:{form}}]"
    return f"{value:{form}}{margin * pd.notna(high - low)}".replace("-", "−")


def stated(row: pd.Series) -> str:
    """From `value low high`, with a further digit where the interval is narrow."""
    form = "+z.4f" if row["high"] - row["low"] < 0.005 else "+z.3f"
    return f"{row['value']:{form}} ({interval(row['low'], row['high'], form)})"


def direction(
    low: float, high: float, below: str = "more negative than", above: str = "more positive than"
) -> str:
    if pd.isna(low):
        return "not tested against"
    return below if high < -ROUNDING else above if low > ROUNDING else "not clearly different from"
