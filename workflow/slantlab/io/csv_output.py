"""Writes CSV that is safe to open in a spreadsheet."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv as arrow_csv

from slantlab.io.writing import replacing

LONG = 100_000


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    table, has_marks = table.copy(deep=False), False
    for name in table.select_dtypes(["str", "object", "category"]):
        cells = pd.Categorical(table[name])
        texts = cells.categories.astype("str")
        is_risky = texts.str.match(r"[-+=@\t\r]") & ~texts.str.fullmatch(r"[-+][\d.]+")
        has_marks |= texts.str.contains(r'[,"\r\n]').any()
        if is_risky.any():
            escaped = [*texts.where(~is_risky, "'" + texts), None]  # a missing cell's code is -1
            table[name] = pd.Categorical(escaped)[cells.codes]
    with replacing(path) as partial:
        if len(table) < LONG:
            table.to_csv(partial, index=False, lineterminator="\n")
        else:  # ten times as fast, but it can only quote all text or none
            quoting = "needed" if has_marks else "none"
            options = arrow_csv.WriteOptions(
                batch_size=2**15, quoting_style=quoting, quoting_header=quoting
            )
            arrow_csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), partial, options)
