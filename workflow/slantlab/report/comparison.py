"""What `slantlab compare` shows of an association table."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

import pandas as pd

from slantlab.report import style
from slantlab.report.association_figures import association
from slantlab.report.embeddings_findings import association_findings

MOST_NAMED = 30


def overview(table: pd.DataFrame) -> pd.DataFrame:
    test = table["test"].iloc[0]
    size = "resampled_difference" if test == "p_resampled" else "effect_size"
    shown = table[["attributes", "category", "n_words", size, test, "p_corrected"]]
    return shown.assign(finding=table["finding"], note=table["note"])


def summary(table: pd.DataFrame) -> Iterator[str]:
    yield from association_findings(table)
    for row in table.drop_duplicates("category").itertuples():
        yield from [f"Missing from {row.category}: {row.missing}"] * bool(row.missing)
        yield from [f"Found in another form: {row.respelled}"] * bool(row.respelled)
    for row in table.drop_duplicates("attributes").itertuples():
        if 0 < row.n_missing_attributes <= MOST_NAMED:
            yield f"Missing from the {row.attributes} attributes: {row.missing_attributes}"


def draw(table: pd.DataFrame, out: Path) -> Path:
    """Beside the table's file and named after it, but never over someone else's picture."""
    names = (out.with_name(f"{out.stem}{f'-{n}' if n else ''}.png") for n in count())
    path = next(name for name in names if not name.exists() or _is_ours(name))
    style.save(partial(association, table), [path])
    return path


def _is_ours(picture: Path) -> bool:
    with picture.open("rb") as file:
        return style.SIGNATURE.encode() in file.read(200)
