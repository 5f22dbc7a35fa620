"""Writes tables for a paper, as LaTeX and as Markdown. Whatever a name holds stays text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from slantlab.io.writing import replacing
from slantlab.report.style import SIGNATURE, SYNTHETIC

FORMS = ("tex", "md")
MADE_BY = f"Made by {SIGNATURE}, which may replace this file, so edit a copy."
LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"{{{mark}}}" for mark in "[]*"},  # or the \\ before them would take them
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
    "±": r"$\pm$",
    "†": r"\dag{}",
    "–": "--",
}


class Bold(str):
    """A cell that stands out."""


@dataclass(frozen=True)
class Printed:
    """The first `names` columns of `cells` name a row, and the others hold its numbers."""

    caption: str
    cells: pd.DataFrame
    names: int = 1


def write_printed(
    tables: Sequence[Printed], paths: Iterable[Path], synthetic: bool = False
) -> None:
    """Each path's suffix is one of `FORMS`."""
    start = f"{SYNTHETIC}. " * synthetic
    for path in paths:
        opening, lines = {
            ".tex": (f"% {MADE_BY} Needs \\usepackage{{booktabs}}.", _latex),
            ".md": (f"<!-- {MADE_BY} -->", _markdown),
        }[path.suffix]
        parts = ["\n".join(lines(table, start + table.caption)) for table in tables]
        with replacing(path) as partial:
            partial.write_text("\n\n".join([opening, *parts]) + "\n", "utf-8")


def _latex(table: Printed, caption: str) -> Iterator[str]:
    def text(cell: str) -> str:
        escaped = " ".join(cell.split()).translate(str.maketrans(LATEX))
        return rf"\textbf{{{escaped}}}" if isinstance(cell, Bold) else escaped

    header, *rows = (" & ".join(map(text, row)) + r" \\" for row in _rows(table))
    columns = ("l" * table.names).ljust(table.cells.shape[1], "r")
    yield from (r"\begin{table*}", r"\centering\small", rf"\caption{{{text(caption)}}}")
    yield from (rf"\begin{{tabular}}{{{columns}}}", r"\toprule", header, r"\midrule", *rows)
    yield from (r"\bottomrule", r"\end{tabular}", r"\end{table*}")


def _markdown(table: Printed, caption: str) -> Iterator[str]:
    def text(cell: str) -> str:
        escaped = re.sub(r"[\\`*_\[\]<>|~$&#]|:(?=\S)", r"\\\g<0>", " ".join(cell.split()))
        return f"**{escaped}**" if isinstance(cell, Bold) else escaped

    header, *rows = (f"| {' | '.join(map(text, row))} |" for row in _rows(table))
    sides = ["---"] * table.names + ["---:"] * (table.cells.shape[1] - table.names)
    yield from (f"Table: {text(caption)}", "", header, f"|{'|'.join(sides)}|", *rows)


def _rows(table: Printed) -> list[Sequence[str]]:
    return [[*table.cells.columns], *table.cells.to_numpy(object)]
