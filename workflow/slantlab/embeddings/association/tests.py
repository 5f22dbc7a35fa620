"""The association test of Tables 2 and 3."""

import numpy as np
import pandas as pd

from slantlab.embeddings.association.permutation import sign_flip_test
from slantlab.embeddings.association.placebo import placebo_p_value, placebo_topics
from slantlab.embeddings.association.space import SharedSpace
from slantlab.embeddings.word_lists import Category
from slantlab.errors import InputError
from slantlab.stats import holm, t_interval

THIN = 5  # with fewer words, no outcome has a one-sided p below 0.05
COLUMNS = [
    *("attributes", "category", "n_words", "difference", "effect_size", "p_value", "p_holm"),
    *("p_placebo", "low", "high", "placebo_low", "placebo_high", "expect", "method", "n_placebos"),
    *("n_listed", "n_positive", "n_negative", "missing", "note"),
]
WORD_COLUMNS = ["attributes", "category", "word", "score", "reference_score"]
Row = dict[str, float | str | None]


def associate(
    space: SharedSpace,
    targets: dict[str, Category],
    attributes: dict[str, tuple[list[str], list[str]]],
    placebos: int,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One row for each attribute set and category; and each word's two scores."""
    poles = {name: [*map(_usable, space.rows(lists))] for name, lists in attributes.items()}
    if not any(len(positive) and len(negative) for positive, negative in poles.values()):
        raise InputError("the embeddings share no positive and negative attribute words")
    listed = dict(zip(targets, space.rows([c.words for c in targets.values()]), strict=True))
    found = {name: _usable(rows) for name, rows in listed.items()}
    testable = {name: words for name, words in found.items() if len(words) > 1}
    topics = dict(
        zip(testable, placebo_topics(space, [*testable.values()], placebos, seed), strict=True)
    )
    rows, word_rows = [], []
    for set_name, (positive, negative) in poles.items():
        scores = space.scores(positive, negative) if len(positive) and len(negative) else None
        for name, category in targets.items():
            words = found[name]
            row: Row = {
                "attributes": set_name,
                "category": name,
                "expect": category.expect,
                "n_words": len(words),
                "n_listed": len(category.words),
                "n_positive": len(positive),
                "n_negative": len(negative),
                "missing": " ".join(np.compress(listed[name] < 0, category.words)),
                "note": "",
            }
            if scores is None:
                row["note"] = "not tested: no shared positive or no shared negative attribute word"
            elif name not in testable:
                row["note"] = "thin, not tested: fewer than two usable words"
            else:
                row |= _test(scores, words, topics[name], category.expect, seed)
                word_rows += [(set_name, name, space.words[w], *scores[:, w]) for w in words]
            rows.append(row)
    table = pd.DataFrame(rows, columns=COLUMNS)
    table["p_holm"] = table.groupby("attributes")["p_value"].transform(holm)
    return table, pd.DataFrame(word_rows, columns=WORD_COLUMNS)


def _usable(rows: np.ndarray) -> np.ndarray:
    return pd.unique(rows[rows >= 0])


def _test(
    scores: np.ndarray, words: np.ndarray, topics: np.ndarray, expect: str | None, seed: int
) -> Row:
    gaps, deviation = scores[0] - scores[1], scores[:, words].std(ddof=1)
    if not deviation:
        return {"note": "not tested: all scores are equal"}
    interval = t_interval(gaps[words])
    row: Row = {
        "difference": interval["mean"],
        "effect_size": interval["mean"] / deviation,
    }
    bound = np.sqrt(4 - 2 / len(words))  # no effect size can be larger
    row |= {end: np.clip(interval[end] / deviation, -bound, bound) for end in ("low", "high")}
    row["p_value"], row["method"] = sign_flip_test(gaps[words], expect, seed)
    if len(topics):
        placebos = gaps[topics].mean(1)
        row |= {
            "p_placebo": placebo_p_value(gaps[words].mean(), placebos, expect),
            "n_placebos": len(topics),
        }
        row["placebo_low"], row["placebo_high"] = np.quantile(placebos / deviation, [0.05, 0.95])
    if len(words) < THIN:
        row["note"] = f"thin: {len(words)} usable words"
    return row
