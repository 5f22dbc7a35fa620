"""The look of every figure, and one colour for each model throughout."""

from collections.abc import Callable, Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.style
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.ticker import FuncFormatter

# From the colour-blind-safe palettes of Okabe and Ito and of Paul Tol. Markers differ as well.
MODELS = {
    "random": ("Random", "#000000", "x"),
    "ebnr": ("EBNR", "#88CCEE", "v"),
    "dkn": ("DKN", "#44AA99", "^"),
    "naml": ("NAML", "#999933", "<"),
    "lstur": ("LSTUR", "#332288", ">"),
    "nrms": ("NRMS", "#0072B2", "o"),
    "kred": ("KRED", "#777777", "p"),
    "debiased": ("Debiased", "#D55E00", "s"),
    "stabilised": ("Stabilised", "#E69F00", "D"),
    "calibrated": ("Calibrated", "#117733", "*"),
    "no_adversary": ("No adversary", "#CC79A7", "P"),
    "no_orthogonality": ("No orthogonality", "#882255", "X"),
    "no_decomposition": ("No decomposition", "#AA4499", "h"),
    "popular": ("Popular", "#661100", "v"),
    "semantic": ("Semantic", "#009E73", "o"),
    "hybrid": ("Hybrid", "#CC3311", "o"),
    "adversarial_semantic": ("Adversarial semantic", "#009E73", "s"),
    "calibrated_semantic": ("Calibrated semantic", "#009E73", "*"),
    "calibrated_hybrid": ("Calibrated hybrid", "#CC3311", "*"),
    "joint_hybrid": ("Joint hybrid", "#CC3311", "P"),
}
SERIES = (
    *("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"),
    *("#332288", "#882255", "#999933", "#555555", "#44AA99", "#661100"),
)
MARKERS = "osD^vPXph<>"  # one fewer than the colours, so that no pair of the two repeats
SYNTHETIC = "SYNTHETIC DATA: planted effects, not findings"
SENTIMENT = mpl.colormaps["RdBu"]
SIGNATURE = "slantlab"  # in a PNG or printed table, so that a command knows that it may replace it
GREY = "#666666"
LETTER_INCHES, LINE_INCHES, HANDLE_INCHES = 0.075, 0.2, 0.65

RC: dict[str, Any] = {
    "font.family": ["DejaVu Sans", "Noto Sans CJK SC"],
    "font.size": 9,
    "text.parse_math": False,  # a `$` in a user's name is a dollar
    "axes.titlesize": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.markersize": 5,
    "savefig.dpi": 150,
    "pdf.fonttype": 42,
}

# Figures by name, each drawn only when it is called.
Drawings = Mapping[str, Callable[[], Figure]]
# The label, colour and marker of a model or system.
Look = Callable[[str], dict[str, Any]]


def label(model: str) -> str:
    return MODELS[model][0] if model in MODELS else model


def look(model: str) -> dict[str, Any]:
    """Of a built-in model."""
    return dict(zip(("label", "color", "marker"), MODELS[model], strict=True))


def series(number: int) -> dict[str, Any]:
    return {"color": SERIES[number % len(SERIES)], "marker": MARKERS[number % len(MARKERS)]}


def panels(
    rows: int, columns: int, width: float, height: float, **options: Any
) -> tuple[Figure, Any]:
    figure = Figure((width, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def even_grid(count: int, most_columns: int) -> tuple[int, int]:
    """Rows and columns for that many panels, with the fewest left blank."""
    rows = max(1, -(-count // most_columns))
    return rows, max(1, -(-count // rows))


def percent() -> FuncFormatter:
    return FuncFormatter(lambda share, _: f"{round(100 * share, 9):zg}%".replace("-", "−"))


def margins(
    table: pd.DataFrame, value: str = "mean", low: str = "low", high: str = "high"
) -> np.ndarray:
    """Error bars; none where there is no interval."""
    return np.array([table[value] - table[low], table[high] - table[value]], float).clip(0)


def baseline(axes: Axes, value: float = 0, vertical: bool = False) -> None:
    (axes.axvline if vertical else axes.axhline)(
        value, color="black", linewidth=0.8, linestyle="--", zorder=1
    )


def name_rows(axes: Axes, names: Iterable[str]) -> None:
    """Labels a forest plot's rows, first at the top."""
    labels = list(names)
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)


def absent(axes: Axes, reason: str) -> None:
    axes.text(
        0.5, 0.5, reason, ha="center", va="center", color=GREY, transform=axes.transAxes, wrap=True
    )
    axes.set(xticks=[], yticks=[])


def p_text(p_value: float) -> str:
    return "–" if pd.isna(p_value) else "<0.001" if p_value < 0.001 else f"{p_value:.3f}"


def legend_below(figure: Figure, axes: Axes) -> None:
    """In as many columns as fit. The figure grows by its rows."""
    handles, labels = axes.get_legend_handles_labels()
    if labels:
        entry = HANDLE_INCHES + text_inches(labels)
        rows, columns = even_grid(len(labels), max(1, int(figure.get_figwidth() / entry)))
        figure.set_figheight(figure.get_figheight() + LINE_INCHES * (rows - 1))
        figure.legend(handles, labels, loc="outside lower center", ncols=columns)


def text_inches(texts: Iterable[str]) -> float:
    """About the width of the longest. A Chinese character is as wide as two letters."""
    return LETTER_INCHES * max(sum(1 + (c > "\u2e7f") for c in text) for text in texts)


def save(draw: Callable[[], Figure], paths: Iterable[Path], synthetic: bool = False) -> None:
    """Draws in this style, and leaves the caller's own matplotlib settings as they were."""
    if RC["font.family"][-1] not in fontManager.get_font_names():
        fontManager.addfont(str(files("noto_cjk_sans_otc") / "NotoSansCJK-Regular.ttc"))
    with mpl.style.context(["default", RC]):
        figure = draw()
        if synthetic:
            title = f"{SYNTHETIC}\n{figure.get_suptitle()}"
            figure.suptitle(title.strip(), color="#B2182B", fontsize=10)
        for path in paths:
            metadata = {"CreationDate": None} if path.suffix == ".pdf" else {"Software": SIGNATURE}
            figure.savefig(path, metadata=metadata)
            figure.set_layout_engine("none")  # laid out once is enough
