"""The figures and page of an audit."""

from pathlib import Path
from typing import Any

import pandas as pd

from slantlab.report import exposure_plots as plots
from slantlab.report import style
from slantlab.report.findings import direction, interval
from slantlab.report.rendering import render


def write_audit(
    out: Path,
    bias: pd.DataFrame,
    summary: pd.DataFrame,
    users: pd.DataFrame,
    topics: pd.DataFrame,
    k: int,
    pool_mean: float,
    notes: list[str],
    **provenance: Any,
) -> None:
    systems = list(summary["model"].unique())
    by_k, ((axes,),) = style.panels(1, 1, 7, 4)
    plots.sentiment_by_k(axes, summary, systems, pool_mean)
    style.legend_below(by_k, axes)
    figures = {
        "bias": by_k,
        "lists": plots.lists_figure(summary, users, systems, k),
        "topics": plots.topics_figure(topics),
    }
    (out / "figures").mkdir(exist_ok=True)
    for name, figure in figures.items():
        style.save(figure, [out / f"figures/{name}.{form}" for form in ("png", "pdf")])
    row = bias.loc[(bias["k"] - k).abs().idxmin()]
    finding = (
        f"The top {row['k']:.0f} of {row['users']:,.0f} users are "
        f"{direction(row['bias_low'], row['bias_high'])} "
        f"the pool: the bias is {row['bias']:+.3f} ({interval(row['bias_low'], row['bias_high'])})."
    )
    images = {name: out / f"figures/{name}.png" for name in figures}
    render(
        "audit.html",
        out / "report.html",
        sentences=[finding, *notes],
        bias=bias,
        figures=images,
        **provenance,
    )
