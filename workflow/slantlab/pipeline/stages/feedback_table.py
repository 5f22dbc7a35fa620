"""Gathers the simulations' rounds into one table."""

from pathlib import Path

import pandas as pd

from slantlab.io.csv_output import write_csv


def tabulate_feedback(
    measures: list[Path], runs: list[tuple[str, str, int]], news_feedback: Path
) -> None:
    keys = ["model", "condition", "seed"]
    table = pd.concat(map(pd.read_parquet, measures), keys=runs, names=keys).reset_index(keys)
    write_csv(table.assign(note="simulated"), news_feedback)
