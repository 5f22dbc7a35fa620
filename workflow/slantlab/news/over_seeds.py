"""Statistics over seeds, and between models."""

import warnings

import numpy as np
import pandas as pd
from scipy.stats import ttest_ind

from slantlab.intervals import bootstrap_means, t_interval

REFERENCES = ("nrms", "debiased")


def summary_table(measures: pd.DataFrame) -> pd.DataFrame:
    """From `model seed measure value`: each mean with its t-interval, and reductions of bias."""
    absolute = measures[measures["measure"].str.startswith("abs_bias")]
    parts = [measures]
    for reference, name in (("nrms", "reduction"), ("dkn", "reduction_on_dkn")):
        base = absolute[absolute["model"] == reference].groupby("measure")["value"].mean()
        reduction = 1 - absolute["value"] / absolute["measure"].map(base[base > 0])
        renamed = absolute["measure"].str.replace("abs_bias", name, n=1)
        parts.append(absolute.assign(value=reduction, measure=renamed))
    groups = pd.concat(parts).dropna().groupby(["model", "measure"], sort=False)
    rows = [
        {"model": model, "measure": measure, **t_interval(values), "seeds": len(values)}
        for (model, measure), values in groups["value"]
    ]
    return pd.DataFrame(rows)


def comparison_table(
    measure: str, runs: pd.MultiIndex, sums: np.ndarray, counts: np.ndarray
) -> pd.DataFrame:
    """Each model minus each reference, from [users, runs] sums.

    `seed_low`, `seed_high` and `p_value` are Welch's over seeds; `low` and `high` are a paired
    bootstrap's over users.
    """
    values, draws = sums.sum(0) / counts.sum(), bootstrap_means(sums, counts)
    if measure.startswith("abs_"):  # in each run first, so that seeds cannot cancel
        values, draws = abs(values), abs(draws)
    models, rows = runs.get_level_values("model"), []
    for reference in (name for name in REFERENCES if name in models):
        for model in models.unique().drop(reference):
            own, other = models == model, models == reference
            low, high = np.quantile(draws[:, own].mean(1) - draws[:, other].mean(1), [0.025, 0.975])
            row = {"model": model, "reference": reference, "measure": measure}
            row |= {
                "difference": values[own].mean() - values[other].mean(),
                "low": low,
                "high": high,
            }
            if own.sum() > 1 and values[own].std() + values[other].std() > 0:
                with warnings.catch_warnings(action="ignore"):  # one model's seeds may all agree
                    test = ttest_ind(values[own], values[other], equal_var=False)
                row["seed_low"], row["seed_high"] = test.confidence_interval()
                row["p_value"] = test.pvalue
            rows.append(row)
    columns = "model reference measure difference low high seed_low seed_high p_value"
    return pd.DataFrame(rows, columns=columns.split())
