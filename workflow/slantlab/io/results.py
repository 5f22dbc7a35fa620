"""Result tables as the report reads them, and the names of the measures in them."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from slantlab.io.tables import unescape

Results = dict[str, pd.DataFrame]

UNNAMED_SYSTEM = "Audited"  # in the tables of an audit whose lists name none

TEXT_COLUMNS = (
    *("model", "base", "reference", "scorer", "topic", "embedding", "attributes", "category"),
    *("word", "headline", "note", "missing", "wraps", "attribute", "level", "revision"),
    *("balance", "skipped", "finding", "missing_attributes", "respelled"),
)


def measure_name(measure: str, k: int | None = None, scorer: str = "") -> str:
    """Such as `auc`, `bias@50`, or `bias@50:other` under a second scorer."""
    return measure + (f"@{k}" if k else "") + (f":{scorer}" if scorer else "")


def read_result(path: Path) -> pd.DataFrame:
    """A table from `write_csv`. Names stay text, even `007` and `NA`."""
    table = pd.read_csv(
        path, dtype=dict.fromkeys(TEXT_COLUMNS, "str"), keep_default_na=False, na_values=[""]
    )
    return table.assign(**{n: unescape(table[n].fillna("")) for n in TEXT_COLUMNS if n in table})


def read_results(paths: Mapping[str, Path]) -> Results:
    return {name: read_result(path) for name, path in paths.items()}
