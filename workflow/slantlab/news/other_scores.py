"""The stage that aligns a second scorer's sentiment with the corpus. Only reports use it."""

from pathlib import Path

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.tables import read_table


def align_scores(file: Path, sentiment: Path, scores: Path) -> None:
    table = read_table(file, ["news_id", "sentiment"])
    given = pd.Series(table.numbers("sentiment"), table.text("news_id"))
    table.require(
        given == given.groupby(level=0).transform("first"),
        lambda row: f"news {row['news_id']} already has another sentiment",
    )
    aligned = given.groupby(level=0).first().reindex(pd.read_parquet(sentiment)["news_id"])
    if len(missing := aligned.index[aligned.isna()]):
        raise InputError(
            f"{file}: lacks {len(missing):,} of the corpus's news, such as {missing[0]}"
        )
    np.save(scores, aligned.to_numpy())
