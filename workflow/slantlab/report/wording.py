"""How findings put an estimate into words."""

import pandas as pd

from slantlab.stats import ROUNDING

CLASSIFIERS = {"nb": "Naive Bayes", "svm": "SVM", "textcnn": "TextCNN"}


def interval(low: float, high: float, form: str = "+.3f") -> str:
    return "no interval" if pd.isna(low) else f"95% interval {low:{form}} to {high:{form}}"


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
