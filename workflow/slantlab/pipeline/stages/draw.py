"""Draws a study's figures, and prints its main tables, from its tables."""

from importlib import import_module
from pathlib import Path

from slantlab.io.results import read_results
from slantlab.report import style
from slantlab.report.paper_tables import PRINTED
from slantlab.report.printing import write_printed


def draw(
    tables: list[Path],
    names: list[str],
    module: str,
    synthetic: bool,
    printed: list[Path],
    **figures: list[Path],
) -> None:
    """`names` are the tables'. `module` has the study's drawings."""
    results = read_results(dict(zip(names, tables, strict=True)))
    for path in printed:
        write_printed([*PRINTED[path.stem](results)], [path], synthetic)
    drawings = import_module(module).drawings(results)
    for name, paths in figures.items():
        style.save(drawings[name], paths, synthetic)
