"""An audit's findings as plain sentences, computed from its tables."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from slantlab.io.results import UNNAMED_SYSTEM, Results
from slantlab.report.wording import direction, interval, stated
from slantlab.stats import LEVEL, ROUNDING

NAMED_DIFFERENCES = 6


def audit_findings(tables: Results, k: int) -> dict[str, list[str]]:
    """The sentences under each heading that has any."""
    at_k = {name: table[table["k"] == k] for name, table in tables.items() if "k" in table}
    systems = {row.system: row for row in at_k["bias"].itertuples()}
    measures = dict(iter(at_k["measures"].groupby("system")))
    found = {
        "Sentiment": [_sentiment(row, measures[name]) for name, row in systems.items()],
        "Between systems": [*_differences(at_k["differences"], at_k["bias"])]
        if len(systems) > 1
        else [],
        "From day to day": [*_days(at_k["daily"])] if "daily" in at_k else [],
        "Other attributes": [text for name in systems for text in _others(name, measures[name])],
        "Re-ranking": [_reranking(name, at_k) for name in systems if "reranked_bias" in at_k],
    }
    return {heading: sentences for heading, sentences in found.items() if sentences}


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _called(system: str) -> str:
    return "The system" if system == UNNAMED_SYSTEM else f"“{system}”"


def _measure(measures: pd.DataFrame, name: str, attribute: str = "sentiment") -> pd.Series:
    return measures[(measures["measure"] == name) & (measures["attribute"] == attribute)].iloc[0]


def _sentiment(counts: pd.Series, measures: pd.DataFrame) -> str:
    bias = _measure(measures, "bias")
    sample = f"{_count(counts.lists, 'list')} of {_count(counts.users, 'user')}"
    if counts.short:
        sample += f", {counts.short:,} of them shorter than {counts.k}"
    start = f"{_called(counts.system)} has a top {counts.k}"
    if pd.isna(bias["low"]):
        return (
            f"{start} with a bias of {bias['value']:+z.3f}, over {sample}: too few for an interval."
        )
    return (
        f"{start} that is {direction(bias['low'], bias['high'])} the news on offer: the bias is "
        f"{stated(bias)}, over {sample}." + _against_history(bias, measures)
    )


def _sign(row: pd.Series) -> int:
    """0 unless it is clear."""
    return int(row["low"] > ROUNDING) - int(row["high"] < -ROUNDING)


def _against_history(bias: pd.Series, measures: pd.DataFrame) -> str:
    read, gap = (_measure(measures, name) for name in ("history_bias", "gap_from_history"))
    if pd.isna(gap["low"]):
        return ""
    lean, further = _sign(bias), _sign(gap)
    # The users who have a history may not be the ones whose lists lean.
    is_shared = lean * (read["value"] + gap["value"]) > 0
    if not is_shared or (further == -lean and _sign(read) != lean):
        verdict = f"Its lists are {direction(gap['low'], gap['high'])} what its users read before"
    elif further == lean:
        verdict = "That goes beyond what its users read before"
    elif further:
        verdict = "What its users read before leans further still"
    elif _sign(read) == lean:
        verdict = "That mirrors what its users read before, and does not clearly go beyond it"
    else:
        verdict = "Whether that mirrors what its users read before, or goes beyond it, is not clear"
    return f" {verdict}: list minus history is {stated(gap)}."


def _differences(differences: pd.DataFrame, bias: pd.DataFrame) -> Iterator[str]:
    pairs = differences[
        (differences["measure"] == "bias") & (differences["attribute"] == "sentiment")
    ]
    pairs = pairs.rename(columns={"difference": "value"})
    clear = pairs[pairs["p_holm"] < LEVEL].sort_values("value", key=abs, ascending=False)
    named = pairs if len(pairs) == 1 else clear[:NAMED_DIFFERENCES]
    for _, pair in named.iterrows():
        shared = pair["shared_users"]
        how = f"paired over {_count(shared, 'shared user')}" if shared else "with no user in common"
        yield (
            f"The bias of “{pair['system']}” is {direction(pair['low'], pair['high'])} that of "
            f"“{pair['reference']}”: the difference is {stated(pair)}, {how}."
        )
    if len(pairs) > 1:
        yield f"After Holm's correction, {len(clear) or 'none'} of the {len(pairs)} pairs differ."
    others = differences[~differences["attribute"].isin(["", "sentiment"])]
    for name, rows in others.query("measure in ('bias', 'share_gap')").groupby(
        "attribute", sort=False
    ):
        yield _other_difference(str(name), rows.rename(columns={"difference": "value"}))
    if np.ptp(bias["short"] / bias["lists"]) > 0.1:
        yield (
            "Some systems have more short lists than others, which alone can make them differ. "
            "Compare them at a K that all reach, with --k."
        )


def _other_difference(name: str, rows: pd.DataFrame) -> str:
    if (clear := rows[rows["p_holm"] < LEVEL]).empty:
        return f"In {name}, no difference is clear after Holm's correction."
    row = clear.sort_values("value", key=abs).iloc[-1]
    size = f"its mean by {stated(row)}"
    if row["level"]:
        points, low, high = 100 * row[["value", "low", "high"]]
        size = (
            f"its share of “{row['level']}” by {points:+.1f} points ({interval(low, high, '+.1f')})"
        )
    more = f", the largest of {len(clear)} clear differences" * (len(clear) > 1)
    return f"In {name}, “{row['system']}” differs from “{row['reference']}” in {size}{more}."


def _days(daily: pd.DataFrame) -> Iterator[str]:
    for system, days in daily[daily["attribute"] == "sentiment"].groupby("system", sort=False):
        if len(days) > 1:
            lowest, highest = (
                f"{day.bias:+z.3f} on {day.day} ({_count(day.lists, 'list')})"
                for _, day in days.sort_values("bias").iloc[[0, -1]].iterrows()
            )
            yield f"{_called(system)} ranges over {len(days)} days from {lowest} to {highest}."


def _largest_gap(rows: pd.DataFrame) -> tuple[pd.Series, int]:
    """Among an attribute's rows: its bias, or the level furthest from the pool; and of how many."""
    gaps = rows[rows["measure"].isin(["bias", "share_gap"])]
    return gaps.sort_values("value", key=abs, ascending=False, kind="stable").iloc[0], len(gaps)


def _others(system: str, measures: pd.DataFrame) -> Iterator[str]:
    others = measures[~measures["attribute"].isin(["", "sentiment"])]
    for name, rows in others.groupby("attribute", sort=False):
        gap, levels = _largest_gap(rows)
        if pd.isna(gap["value"]):
            yield f"{_called(system)} shows no news whose {name} is known."
        elif gap["measure"] == "bias":
            words = direction(gap["low"], gap["high"], "lower than", "higher than")
            yield f"{_called(system)} has a mean {name} that is {words} the pool's: {stated(gap)}."
        else:
            shares = rows[rows["level"] == gap["level"]].set_index("measure")["value"]
            # The largest of many gaps is often large by chance.
            is_clear = gap["p_value"] * levels < LEVEL
            yield (
                f"{_called(system)} is furthest from the pool in {name} at “{gap['level']}”: "
                f"{shares['share']:.1%} of what it shows against {shares['pool_share']:.1%}, "
                f"which is {'a clear gap' if is_clear else 'not a clear gap'} from the pool, after "
                f"correcting for {_count(levels, 'level')}."
            )


def _reranking(system: str, tables: Results) -> str:
    before, after, cost = (
        tables[name][tables[name]["system"] == system]
        for name in ("measures", "reranked_measures", "reranked_cost")
    )
    old, new = _measure(before, "bias"), _measure(after, "bias")
    parts = [
        f"{_called(system)} goes from a sentiment bias of {old['value']:+z.3f} to {stated(new)}."
    ]
    for name in (each for each in after["attribute"].unique() if each not in ("", "sentiment")):
        is_number = ((after["attribute"] == name) & (after["measure"] == "bias")).any()
        measure = "bias" if is_number else "divergence_from_pool"
        old, new = (_measure(each, measure, name)["value"] for each in (before, after))
        called = "bias" if is_number else "divergence from the pool"
        parts.append(f"Its {called} in {name} goes from {old:z.3f} to {new:z.3f}.")
    paid = cost.set_index("measure")["value"]
    parts.append(
        f"It keeps {paid['kept']:.0%} of its top {cost['k'].iloc[0]}, whose mean original rank "
        f"worsens by {paid['rank_change']:.1f}"
    )
    if "score_change" in paid:
        score = paid["score_before"]
        parts.append(
            f"and whose mean score goes from {score:.4g} to {score + paid['score_change']:.4g}"
        )
    return " ".join(parts) + "."
