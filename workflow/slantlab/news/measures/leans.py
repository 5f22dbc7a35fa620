"""Where each model leans in each attribute, and how debiasing moves that.

The paper ends by warning that removing one bias can move others.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from slantlab.stats import column_intervals, column_p_values, holm

CHANGE = ["change", "change_low", "change_high", "change_p_holm"]
COLUMNS = ["model", "wraps", "attribute", "level", "pool", "lean", "low", "high", "p_holm", *CHANGE]


def lean_table(
    measures: pd.DataFrame, pool_means: Mapping[str, float], wraps: Mapping[str, str]
) -> pd.DataFrame:
    """From every run's `measures` at one K. Intervals are over seeds.

    A lean is a number's bias, or a level's share minus the pool's. Its `change` is from the model
    that this one wraps, seed by seed. P-values are corrected for an attribute's number of levels.
    """
    parts = []
    for attribute, rows in measures[measures["attribute"] != ""].groupby("attribute", sort=False):
        values = rows.pivot(index=["measure", "model", "seed"], columns="level", values="value")
        if attribute in pool_means:
            leans, pool = values.loc["bias"], pool_means[attribute]
        else:
            values = values.drop(columns="")
            leans = values.loc["share_gap"]
            pool = values.loc["pool_share"].iloc[0].to_numpy()
        for model in rows["model"].unique():
            table = _tested(leans.loc[model], ["lean", "low", "high", "p_holm"])
            if (base := wraps.get(model, "")) in leans.index:
                table[CHANGE] = _tested(leans.loc[model] - leans.loc[base], CHANGE)
            names = {"model": model, "wraps": base, "attribute": attribute, "level": leans.columns}
            parts.append(table.assign(**names, pool=pool))
    return pd.concat(parts, ignore_index=True).reindex(columns=COLUMNS)


def _tested(by_seed: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    values = by_seed.to_numpy()
    corrected = holm(pd.Series(column_p_values(values)))
    return pd.DataFrame(np.column_stack([column_intervals(values), corrected]), columns=names)
