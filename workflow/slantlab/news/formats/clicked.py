"""Reads a table's column `clicked`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from slantlab.errors import InputError
from slantlab.io.tables import Table
from slantlab.ragged import Ragged

ANSWERS = {"true": "1", "yes": "1", "false": "0", "no": "0"}
CHECKED_IMPRESSIONS = 10_000


def parse_clicked(chunk: Table) -> np.ndarray:
    if "clicked" not in chunk.cells:
        return np.ones(len(chunk.cells), bool)
    codes, texts = pd.factorize(chunk.cells["clicked"])
    answers = pd.Series(texts).str.lower().str.replace(",", ".").replace(ANSWERS)
    answers = pd.to_numeric(answers, errors="coerce")
    chunk.require_all(
        answers.isin([0, 1]).to_numpy()[codes],
        lambda row: f"`clicked` is {chunk.cell(row, 'clicked')!r}, not 0 or 1",
    )
    return answers.to_numpy(bool)[codes]


def only_clicks(chunk: Table) -> Table:
    """So that a whole log can serve as histories."""
    if "clicked" not in chunk.cells:
        return chunk
    return replace(chunk, cells=chunk.cells[parse_clicked(chunk)].drop(columns="clicked"))


def require_one_row_each(origin: Path | str, shown: Ragged, clicked: Ragged) -> None:
    """A log of events has a row for a display, and another for its click."""
    some = np.arange(min(len(shown), CHECKED_IMPRESSIONS))
    shown, is_click = shown.take(some), clicked.take(some).values
    pairs = pd.MultiIndex.from_arrays([shown.owners, shown.values])
    if pairs[is_click].isin(pairs[~is_click]).sum() > is_click.sum() / 2:
        raise InputError(
            f"{origin}: most clicked news also have a row that is not clicked in the same "
            "impression, and would count as both. Keep one row for each"
        )
