"""Draws a study's figures from its tables."""

from importlib import import_module
from pathlib import Path

from slantlab.io.results import read_results
from slantlab.report import style


def draw(
    tables: list[Path], names: list[str], module: str, synthetic: bool, **figures: list[Path]
) -> None:
    """`names` are the tables'. `module` has the study's drawings."""
    drawings = import_module(module).drawings(read_results(dict(zip(names, tables, strict=True))))
    for name, paths in figures.items():
        style.save(drawings[name], paths, synthetic)
