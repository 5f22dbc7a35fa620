"""An audit's folder: its tables, figures and page."""

from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from slantlab import __version__
from slantlab.errors import InputError
from slantlab.io.results import Results, measure_name
from slantlab.io.tables import write_csv
from slantlab.io.writing import Manifest
from slantlab.report import exposure_plots as plots
from slantlab.report import style
from slantlab.report.findings import direction, interval
from slantlab.report.rendering import render

PAGE = "report.html"


def write_audit(
    out: Path,
    tables: Results,
    users: pd.DataFrame,
    topics: pd.DataFrame,
    pool_mean: float,
    notes: list[str],
    name: str,
    checksums: dict[str, str],
) -> None:
    shares = tables["measures"].query("measure == 'share'")
    k, bias = shares["k"].iloc[0], tables["bias"]
    summary, systems = (
        _as_summary(tables["measures"], pool_mean),
        shares["system"].unique().tolist(),
    )
    users, topics = (table.rename(columns={"system": "model"}) for table in (users, topics))
    classes = shares["level"].unique().tolist()
    drawings: style.Drawings = {
        "bias": lambda: _by_k(summary, systems, bias["k"], pool_mean),
        "lists": lambda: plots.lists_figure(summary, users, systems, classes, k),
        "topics": lambda: plots.topics_figure(topics),
    }
    figures = {each: [f"figures/{each}.{form}" for form in ("png", "pdf")] for each in drawings}
    images = [file for files in figures.values() for file in files]
    written = [*(f"{table}.csv" for table in tables), *images, PAGE]

    manifest = _earlier_files(out, images)
    for file in written:
        if (out / file).exists() and not manifest.is_ours(file):
            raise InputError(
                f"{out / file} is not as an audit wrote it; move it, or choose another folder"
            )
    inputs = {Path(file).resolve() for file in checksums}
    for file in manifest.files:
        if (out / file).resolve() in inputs:
            raise InputError(f"{out / file} is also an input; choose another folder")
    manifest.delete(manifest.files)
    try:
        for table, content in tables.items():
            write_csv(content, out / f"{table}.csv")
        (out / "figures").mkdir(exist_ok=True)
        for each, draw in drawings.items():
            style.save(draw, [out / file for file in figures[each]])
        render(
            "audit.html",
            out / PAGE,
            sentences=[_finding(bias, k), *notes],
            bias=bias,
            figures={each: out / files[0] for each, files in figures.items()},
            name=name,
            inputs=checksums,
            version=__version__,
        )
    finally:
        manifest.add_as_they_are(written)


def _earlier_files(out: Path, images: list[str]) -> Manifest:
    manifest, page = Manifest(out / ".slantlab-audit.json"), out / PAGE
    # 0.1.0 kept no manifest, but it signed its page.
    if page.is_file() and b'<p class="note">slantlab 0.1.0</p>' in page.read_bytes():
        tables = ["bias.csv", "reranked.csv", "reranked_bias.csv", "too_short.csv"]
        manifest.add_as_they_are([*tables, *images, PAGE])
    return manifest


def _as_summary(measures: pd.DataFrame, pool_mean: float) -> pd.DataFrame:
    """In the form of the workflow's news_summary, which the figures take."""
    table = measures.rename(columns={"system": "model", "value": "mean"})
    bias = table[table["measure"] == "bias"].copy()
    bias[["mean", "low", "high"]] += pool_mean
    bias["measure"] = [measure_name("mean_sentiment", k) for k in bias["k"]]
    profile = table[table["measure"].isin(["share", "intensity", "spread", "history_correlation"])]
    names = profile["level"].where(profile["level"] != "", profile["measure"])
    return pd.concat([bias, profile.assign(measure=names)])


def _by_k(summary: pd.DataFrame, systems: list[str], ks: pd.Series, pool_mean: float) -> Figure:
    figure, ((axes,),) = style.panels(1, 1, 7, 4)
    plots.sentiment_by_k(axes, summary, systems, ks, pool_mean)
    style.legend_below(figure, axes)
    return figure


def _finding(bias: pd.DataFrame, k: int) -> str:
    row = bias.loc[(bias["k"] - k).abs().idxmin()]
    low, high = row["bias_low"], row["bias_high"]
    return (
        f"The top {row['k']:.0f} of {row['users']:,.0f} users are {direction(low, high)} the pool: "
        f"the bias is {row['bias']:+.3f} ({interval(low, high)})."
    )
