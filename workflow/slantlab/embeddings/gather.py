"""The stage that gathers the comparisons with the reference into the association tables."""

from pathlib import Path

import pandas as pd

from slantlab.tables import write_csv


def gather(tests: list[Path], scores: list[Path], association: Path, word_scores: Path) -> None:
    for parts, table in ((tests, association), (scores, word_scores)):
        write_csv(pd.concat(map(pd.read_parquet, parts)), table)
