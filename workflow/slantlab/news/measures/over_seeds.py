"""Statistics over seeds, and between models."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from slantlab.io.results import measure_name
from slantlab.news.measures.accuracy import METRICS
from slantlab.stats import bootstrap_means, t_interval, welch

REFERENCES = ("nrms", "debiased")
REDUCTIONS = {"nrms": "reduction", "dkn": "reduction_on_dkn"}
RANGES = {
    **dict.fromkeys([*METRICS, "recall", "probe_accuracy", "probe_balanced_accuracy"], (0, 1)),
    **dict.fromkeys(["history_correlation", "mean_sentiment"], (-1, 1)),
    **dict.fromkeys(["abs_bias", "user_bias"], (0, np.inf)),
}
COMPARISON = "model reference measure difference low high seed_low seed_high p_value"


class Measure(NamedTuple):
    name: str
    k: int | None = None
    scorer: str = ""


def summary_table(values: Mapping[Measure, pd.Series], wraps: Mapping[str, str]) -> pd.DataFrame:
    """Each model's mean with its t-interval, and reductions of bias.

    A measure's series has a value for each seed, and the models' names as its index. `wraps` gives
    the model that each debiased or calibrated one is made from.
    """
    rows = []
    for measure, series in values.items():
        by_model = series.dropna().groupby(level=0, sort=False)
        samples = {model: sample.to_numpy(float) for model, sample in by_model}
        for model, own in samples.items():
            intervals = {measure: _bounded(t_interval(own), measure)}
            references = list(REDUCTIONS.items())
            references += (
                [(wraps[model], "reduction_on_base")] if wraps.get(model, "nrms") != "nrms" else []
            )
            for reference, name in references if measure.name.endswith("abs_bias") else ():
                base = samples.get(reference, np.zeros(1))
                if model != reference and base.any():
                    intervals[measure._replace(name=measure.name.replace("abs_bias", name))] = (
                        reduction(own, base)
                    )
            rows += [
                {"model": model, "measure": measure_name(*each), **interval, "seeds": len(own)}
                for each, interval in intervals.items()
            ]
    return pd.DataFrame(rows)


def _bounded(interval: dict[str, float], measure: Measure) -> dict[str, float]:
    """What a measure cannot be is no part of its interval. A further scorer has its own units."""
    name = measure.name.removeprefix("live_")
    low, high = RANGES.get(name, (-np.inf, np.inf))
    if measure.scorer and name == "mean_sentiment":
        return interval
    return {key: np.clip(value, low, high) for key, value in interval.items()}


def reduction(own: np.ndarray, base: np.ndarray) -> dict[str, float]:
    """1 - mean(own) / mean(base), with both samples' noise by the delta method."""
    ratio = own.mean() / base.mean()
    noise = welch(ratio * base / base.mean(), own / base.mean())
    ends = {end: np.minimum(1 - ratio + noise[end], 1) for end in ("low", "high")}
    return {"mean": 1 - ratio, **ends}


def comparison_table(
    measure: Measure,
    run_models: Sequence[str],
    wraps: Mapping[str, str],
    sums: np.ndarray,
    counts: np.ndarray,
) -> pd.DataFrame:
    """Each model minus each reference, and minus the model that it wraps; in AUC, chance too.

    `sums` are [users, runs], and `run_models` names the model of each run.

    `low` and `high` are a paired bootstrap's over users; the rest is Welch's test over seeds.
    """
    values, draws = sums.sum(0) / counts.sum(), bootstrap_means(sums, counts)
    if measure.name.endswith("abs_bias"):  # in each run first, so that seeds cannot cancel
        values, draws = abs(values), abs(draws)
    models, rows = pd.Index(run_models), []
    references = [*REFERENCES, *["random"] * (measure.name == "auc")]
    pairs = [(model, reference) for reference in references for model in models.unique()]
    for model, reference in dict.fromkeys([*pairs, *wraps.items()]):
        if model != reference and reference in models:
            own, other = models == model, models == reference
            users = np.quantile(draws[:, own].mean(1) - draws[:, other].mean(1), [0.025, 0.975])
            test = welch(values[own], values[other])
            seeds = (test["low"], test["high"], test["p_value"])
            rows.append((model, reference, measure_name(*measure), test["mean"], *users, *seeds))
    return pd.DataFrame(rows, columns=COMPARISON.split())
