"""A run's tables, by name."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from slantlab.tables import read_result

Results = dict[str, pd.DataFrame]


def read_results(tables: Iterable[Path]) -> Results:
    return {table.stem: read_result(table) for table in tables}
