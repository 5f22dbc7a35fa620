"""Renders a self-contained page. Templates escape all text."""

import base64
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from slantlab.io.writing import replacing


def cell(value: Any) -> str:
    if pd.isna(value):
        return "–"
    if isinstance(value, float) and not value.is_integer():
        return f"{value:.4f}" if abs(value) >= 5e-5 else f"{value:.0e}"
    return f"{value:.0f}" if isinstance(value, float) else str(value)


def image(path: Path) -> str:
    return "data:image/png;base64," + base64.b64encode(path.read_bytes()).decode()


def render(template: str, page: Path, **values: Any) -> None:
    loader = FileSystemLoader(Path(__file__).with_name("templates"))
    environment = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"cell": cell, "image": image}
    with replacing(page) as partial:
        partial.write_text(environment.get_template(template).render(values), "utf-8")
