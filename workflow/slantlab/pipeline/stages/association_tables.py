"""Gathers each embedding's comparison with the reference."""

from pathlib import Path

import pandas as pd

from slantlab.io.csv_output import write_csv


def tabulate_association(
    tests: list[Path], word_scores: list[Path], association: Path, association_words: Path
) -> None:
    for parts, table in ((tests, association), (word_scores, association_words)):
        write_csv(pd.concat(map(pd.read_parquet, parts)), table)
