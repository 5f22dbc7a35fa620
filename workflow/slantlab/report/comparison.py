"""What `slantlab compare` shows of an association table."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from pathlib import Path

import pandas as pd

from slantlab.report import paper_tables, style
from slantlab.report.association_figures import association
from slantlab.report.embeddings_findings import association_findings
from slantlab.report.printing import FORMS, write_printed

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


def write_beside(table: pd.DataFrame, out: Path) -> list[Path]:
    """Its figure and its printed forms, named after its file, but never over someone else's."""
    figure, *printed = (_free_name(out, form) for form in ("png", *FORMS))
    style.save(partial(association, table), [figure])
    write_printed([*paper_tables.association({"association": table})], printed)
    return [figure, *printed]


def _free_name(out: Path, form: str) -> Path:
    names = (out.with_name(f"{out.stem}{f'-{n}' if n else ''}.{form}") for n in count())
    return next(name for name in names if name != out and (not name.exists() or _is_ours(name)))


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(200)
    return any(
        f"{before}{style.SIGNATURE}".encode() in start for before in ("Software\0", "Made by ")
    )
