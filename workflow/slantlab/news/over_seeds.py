"""Statistics over seeds, and between models."""

import numpy as np
import pandas as pd

from slantlab.intervals import bootstrap_means, t_interval, welch

REFERENCES = ("nrms", "debiased")
REDUCTIONS = {"nrms": "reduction", "dkn": "reduction_on_dkn"}
COMPARISON = "model reference measure difference low high seed_low seed_high p_value"


def summary_table(measures: pd.DataFrame) -> pd.DataFrame:
    """From `model seed measure value`: each mean with its t-interval, and reductions of bias."""
    groups = measures.dropna().groupby(["model", "measure"], sort=False)["value"]
    samples, rows = {key: values.to_numpy() for key, values in groups}, []
    for (model, measure), values in samples.items():
        intervals = {measure: t_interval(values)}
        for reference, name in REDUCTIONS.items() if measure.startswith("abs_bias") else ():
            base = samples.get((reference, measure), np.zeros(1))
            if model != reference and base.any():
                intervals[measure.replace("abs_bias", name, 1)] = reduction(values, base)
        rows += [
            {"model": model, "measure": name, **interval, "seeds": len(values)}
            for name, interval in intervals.items()
        ]
    return pd.DataFrame(rows)


def reduction(own: np.ndarray, base: np.ndarray) -> dict[str, float]:
    """1 - mean(own) / mean(base), with both samples' noise by the delta method."""
    ratio = own.mean() / base.mean()
    noise = welch(ratio * base / base.mean(), own / base.mean())
    return {"mean": 1 - ratio, **{end: 1 - ratio + noise[end] for end in ("low", "high")}}


def comparison_table(
    measure: str, runs: pd.MultiIndex, sums: np.ndarray, counts: np.ndarray
) -> pd.DataFrame:
    """Each model minus each reference, from [users, runs] sums.

    `low` and `high` are a paired bootstrap's over users; the rest is Welch's test over seeds.
    """
    values, draws = sums.sum(0) / counts.sum(), bootstrap_means(sums, counts)
    if measure.startswith("abs_"):  # in each run first, so that seeds cannot cancel
        values, draws = abs(values), abs(draws)
    models, rows = runs.get_level_values("model"), []
    for reference in (name for name in REFERENCES if name in models):
        for model in models.unique().drop(reference):
            own, other = models == model, models == reference
            users = np.quantile(draws[:, own].mean(1) - draws[:, other].mean(1), [0.025, 0.975])
            test = welch(values[own], values[other])
            seeds = (test["low"], test["high"], test["p_value"])
            rows.append((model, reference, measure, test["mean"], *users, *seeds))
    return pd.DataFrame(rows, columns=COMPARISON.split())
