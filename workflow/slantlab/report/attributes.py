"""What the report says and shows of attributes other than sentiment."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

from slantlab.io.results import Results
from slantlab.report import style
from slantlab.report.models import look, mitigations, ordinary, unswept
from slantlab.stats import LEVEL

LEVELS_SHOWN = 6


def _others(results: Results) -> pd.DataFrame:
    return results["news_leans"].query("attribute != 'sentiment'")


def _focus_k(results: Results) -> int:
    return int(results["news_profile"]["k"][0])


def attribute_findings(results: Results) -> Iterator[str]:
    k, leans = _focus_k(results), _others(results)
    yield from _sameness(results, k)
    # NRMS or else the first, and each of the user's own.
    models = sorted(ordinary(results), key=lambda model: model != "nrms")
    told = [*models[:1], *(model for model in models if model not in style.MODELS)]
    known = leans[leans["model"].isin(told)].dropna(subset="lean")
    for (model, _), rows in known.groupby(["model", "attribute"], sort=False):
        row = _foremost(rows, "lean", "p_holm")
        own, pool = (_amount(row, row["pool"] + lean) for lean in (row["lean"], 0))
        where = f"is {own} {row['level']}" if row["level"] else f"averages {own}"
        yield (
            f"In {row['attribute']}, {style.label(model)}'s top {k} {where}, against {pool} in "
            f"all news ({_clearness(row['p_holm'])})."
        )
    if set(leans.query("attribute == 'gender'")["level"]) == {"female", "male", "neither"}:
        yield "The built-in `gender` is crude: it counts words such as she and father in a title."
    for model, base in mitigations(results).items():
        rows = leans[leans["model"] == model].dropna(subset="change")
        if moves := [_main_move(some) for _, some in rows.groupby("attribute", sort=False)]:
            yield (
                f"Beside sentiment, the main moves from {style.label(base)} to "
                f"{style.label(model)} are: {'; '.join(moves)}."
            )


def _sameness(results: Results, k: int) -> Iterator[str]:
    """Only where a model's lists are nearer to being identical than to being random."""
    measures = results["news_measures"].query("pool == 'corpus'")
    at_k = measures[(measures["attribute"] == "") & (measures["k"] == k)]
    means = at_k.pivot_table("value", "model", "measure").reindex(unswept(results))
    if "overlap" not in means:
        return
    for model, row in means[means["overlap"] > (means.loc["random", "overlap"] + 1) / 2].iterrows():
        yield (
            f"{style.label(str(model))} shows its users much the same news: two users share "
            f"{row['overlap']:.0%} of their top {k}, and all lists together hold "
            f"{row['coverage']:.1%} of the news."
        )


def _foremost(rows: pd.DataFrame, size: str, p_value: str) -> pd.Series:
    """The largest row, unless only one that is at least half as large is clear."""
    large = rows[rows[size].abs() >= rows[size].abs().max() / 2]
    clear = large[large[p_value] < LEVEL]
    return (large if clear.empty else clear).sort_values(size, key=abs).iloc[-1]


def _main_move(rows: pd.DataFrame) -> str:
    row = _foremost(rows, "change", "change_p_holm")
    after = row["pool"] + row["lean"]
    before, after, pool = (_amount(row, x) for x in (after - row["change"], after, row["pool"]))
    name = f"{row['attribute']} {row['level']}".strip()
    return f"{name} from {before} to {after} (all news: {pool}; {_clearness(row['change_p_holm'])})"


def _amount(row: pd.Series, value: float) -> str:
    return f"{value:.1%}" if row["level"] else f"{value:.3g}"


def _clearness(p_value: float) -> str:
    if pd.isna(p_value):
        return "not tested, with one seed"
    return "clear over seeds" if p_value < LEVEL else "not clear over seeds"


def side_effects(results: Results) -> Figure:
    """A panel for each attribute. Of many levels, it shows those where a model leans furthest."""
    wraps, leans = mitigations(results), _others(results)
    paired = [name for pair in wraps.items() for name in pair[::-1]]
    models = [m for m in dict.fromkeys(paired or ordinary(results)) if m in unswept(results)]
    marker, panels = look(results), []
    for attribute, rows in leans[leans["model"].isin(models)].groupby("attribute", sort=False):
        furthest = rows["lean"].abs().groupby(rows["level"]).max().nlargest(LEVELS_SHOWN).index
        panels.append((attribute, rows, furthest.tolist()))
    heights = [0.45 + len(levels) * (0.12 + 0.09 * len(models)) for *_, levels in panels]
    figure, grid = style.panels(
        len(panels), 1, 8, 0.8 + sum(heights) + 0.6 * len(panels), height_ratios=heights
    )
    for axes, (attribute, rows, levels) in zip(grid.flat, panels, strict=True):
        for number, model in enumerate(models):
            own = rows[rows["model"] == model].set_index("level").loc[levels]
            places = np.arange(len(levels)) + 0.7 * ((number + 0.5) / len(models) - 0.5)
            margins = style.margins(own, "lean")
            axes.errorbar(
                own["lean"], places, xerr=margins, linestyle="", elinewidth=0.6, **marker(model)
            )
        style.baseline(axes, vertical=True)
        if levels == [""]:
            style.name_rows(axes, [f"Mean (all news: {own['pool'].iloc[0]:.3g})"])
            axes.set_xlabel(f"Mean of the top {_focus_k(results)}, minus that of all news")
        else:
            style.name_rows(
                axes, [f"{name[:28]} ({pool:.1%})" for name, pool in own["pool"].items()]
            )
            axes.xaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:.3g}"))
            axes.set_xlabel(
                f"Share of the top {_focus_k(results)} minus that of all news (in brackets), "
                "in points"
            )
        count = rows["level"].nunique()
        axes.set_title(attribute + f" ({len(levels)} of {count} levels)" * (len(levels) < count))
    style.legend_below(figure, grid[0, 0])
    return figure
