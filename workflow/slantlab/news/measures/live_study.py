"""The news study's tables on the live pool: the lists that readers would really get."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from slantlab.io.results import Results
from slantlab.news.measures.exposure import Exposure, Measured
from slantlab.news.measures.lists import bias_table, summarise
from slantlab.news.measures.over_seeds import Measure, comparison_table
from slantlab.news.measures.study import Corpus, ModelSeed, measures_in, stack
from slantlab.news.pools import Lists, Pool

COLUMNS = [
    "model",
    "seed",
    "scorer",
    "k",
    "mean_sentiment",
    "bias",
    "user_bias",
    "recall",
    "users",
    "short",
    "bias_low",
    "bias_high",
    "user_bias_low",
    "user_bias_high",
    "recall_low",
    "recall_high",
    "validation_bias",
    "validation_recall",
]


def live_tables(
    rankings: Iterable[tuple[ModelSeed, Lists, Lists]],
    corpus: Corpus,
    live: Pool,
    ks: list[int],
    focus: int,
    wraps: Mapping[str, str],
) -> Results:
    """From each run's test and validation lists. Models are compared at the K of `focus`."""
    rows, measures, models = [], [], []
    by_user: dict[str, list[np.ndarray]] = defaultdict(list)
    for run, test, validation in rankings:
        for k in ks:
            top, checked = (Exposure(lists, live, k) for lists in (test, validation))
            measures.append((run, measures_in("live", top, corpus)))
            recall = summarise(top, "", [Measured("recall", top.recall())]).measures.iloc[0]
            recalls = {"recall": recall["value"], "validation_recall": np.nanmean(checked.recall())}
            recalls |= {f"recall_{end}": recall[end] for end in ("low", "high")}
            for name, scorer in {"": corpus.sentiment, **corpus.scorers}.items():
                table = bias_table(top, scorer).assign(scorer=name, **recalls)
                rows.append((run, table.assign(validation_bias=np.nanmean(checked.gaps(scorer)))))
            if k == focus:
                by_user["live_abs_bias"].append(top.gaps(corpus.sentiment))
                by_user["live_recall"].append(top.recall())
        models.append(run.model)
    comparisons = []
    for name, columns in by_user.items():
        values = pd.DataFrame(np.column_stack(columns)).dropna().to_numpy()
        ones = np.ones(len(values))
        comparisons.append(comparison_table(Measure(name, focus), models, wraps, values, ones))
    return {
        "live": stack(rows)[COLUMNS],
        "measures": stack(measures),
        "comparisons": pd.concat(comparisons),
    }
