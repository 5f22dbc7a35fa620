"""Turns a table whose cells hold lists into one with a row for each item."""

import numpy as np
import pyarrow as pa

from slantlab.errors import InputError
from slantlab.ragged import Ragged


def is_list(kind: pa.DataType) -> bool:
    checks = (pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list)
    return any(check(kind) for check in checks)


def unnest(table: pa.Table, rows: np.ndarray, place: str) -> tuple[pa.Table, np.ndarray]:
    """The long table, and the row that each of its rows is from. A list's order is its `rank`."""
    lists = {f.name: table[f.name].combine_chunks() for f in table.schema if is_list(f.type)}
    if "news_id" not in lists:
        for name, column in lists.items():
            only = _only_items(column, name, rows, place)
            table = table.set_column(table.column_names.index(name), name, only)
        return table, rows
    first, *others = (np.asarray(each.value_lengths().fill_null(0)) for each in lists.values())
    for lengths in others:
        if (differs := lengths != first).any():
            raise InputError(
                f"{place} {rows[differs.argmax()]}: its lists ({', '.join(lists)}) differ in length"
            )
    items = Ragged(np.empty(first.sum(), bool), first)
    columns = [
        lists[name].flatten() if name in lists else column.take(items.owners)
        for name, column in zip(table.column_names, table.columns, strict=True)
    ]
    long = pa.table(columns, table.column_names)
    if "rank" not in table.column_names:
        long = long.append_column("rank", pa.array(items.places + 1))
    return long, rows[items.owners]


def _only_items(lists: pa.Array, name: str, rows: np.ndarray, place: str) -> pa.Array:
    """A row for each of a news's tags would count it several times, or never."""
    lengths = np.asarray(lists.value_lengths().fill_null(0))
    if (is_long := lengths > 1).any():
        raise InputError(
            f"{place} {rows[is_long.argmax()]}: `{name}` holds several values; keep one, join "
            "them into one text, or rename the column"
        )
    return lists.flatten().take(pa.array(lengths.cumsum() - 1, mask=lengths == 0))
