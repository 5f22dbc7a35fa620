"""The association test of Tables 2 and 3, and the sounder tests that findings rest on."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from slantlab.embeddings.association.listed import (
    attribute_coverage,
    category_coverage,
    space_for,
    usable,
)
from slantlab.embeddings.association.permutation import sign_flip_test
from slantlab.embeddings.association.placebo import Placebos, placebo_p_value
from slantlab.embeddings.embedding import Embedding
from slantlab.embeddings.lexicons import Poles
from slantlab.embeddings.word_lists import Category
from slantlab.errors import InputError
from slantlab.stats import LEVEL, holm, t_interval

THIN = 5  # with fewer words, no outcome has a one-sided p below 0.05
COLUMNS = [
    *("attributes", "category", "n_words", "difference", "effect_size", "p_value", "p_holm"),
    *("p_placebo", "low", "high", "placebo_low", "placebo_high", "expect", "method", "n_placebos"),
    *("n_listed", "n_positive", "n_negative", "missing", "note", "p_resampled"),
    *("resampled_difference", "resampled_low", "resampled_high", "n_blocks", "n_reference_blocks"),
    *("test", "p_corrected", "finding", "n_missing_attributes", "missing_attributes"),
    "respelled",
]
WORD_COLUMNS = ["attributes", "category", "word", "score", "reference_score"]
Row = dict[str, float | str | None]


def associate(
    embedding: Embedding,
    reference: Embedding,
    targets: Mapping[str, Category],
    attributes: Mapping[str, Poles],
    placebos: int,
    seed: int,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One row for each attribute set and category; and each word's two scores."""
    try:
        space = space_for(embedding, reference, targets, attributes)
    except InputError as error:
        raise InputError(f"{embedding.name} and {reference.name}: {error}") from error
    found = {name: usable(space, category.words) for name, category in targets.items()}
    testable = {name: words.to_numpy() for name, words in found.items() if len(words) > 1}
    sizes = [len(words) for words in testable.values()]
    # Enough that a two-sided p-value can be below the level after Holm's correction.
    draws = round(2 * len(sizes) / LEVEL)
    matched = Placebos(space, sizes, max(placebos, draws), seed) if sizes else None
    resampler = None
    if sizes and embedding.corpus and reference.corpus:
        from slantlab.embeddings.association.resampled import Resampler  # slow to import

        listed = [word for words in found.values() for word in words.index]
        resampler = Resampler(embedding.corpus, reference.corpus, listed)

    rows, word_rows = [], []
    for set_name, poles in attributes.items():
        positive, negative = (usable(space, words).to_numpy() for words in poles[:2])
        scores = space.scores(positive, negative) if len(positive) and len(negative) else None
        gaps = matched.gaps(testable, scores) if matched and scores is not None else {}
        valence = resampler.valence(poles) if resampler else None
        of_set = attribute_coverage(space, poles)
        for name, category in targets.items():
            words = found[name]
            row: Row = {
                "attributes": set_name,
                "category": name,
                "expect": category.expect,
                **of_set,
                **category_coverage(space, category.words),
                "note": f"thin: {len(words)} usable words" if len(words) < THIN else "",
            }
            if scores is None:
                row["note"] = "not tested: no shared positive or no shared negative attribute word"
            elif name not in testable:
                row["note"] = "thin, not tested: fewer than two usable words"
            else:
                row |= _test(scores, testable[name], gaps[name], category.expect, seed)
                if resampler and valence is not None:
                    row |= resampler.test(words.index, valence, category.expect, draws, seed)
                word_rows += [(set_name, name, word, *scores[:, n]) for word, n in words.items()]
            rows.append(row)
    tables = (
        _judged(pd.DataFrame(rows), placebos, len(space)),
        pd.DataFrame(word_rows, columns=WORD_COLUMNS),
    )
    for table in tables:
        table.insert(0, "reference", reference.name)
        table.insert(0, "embedding", embedding.name)
    return tables


def _test(
    scores: np.ndarray, words: np.ndarray, placebos: np.ndarray, expect: str | None, seed: int
) -> Row:
    gaps, deviation = scores[0, words] - scores[1, words], scores[:, words].std(ddof=1)
    if not deviation:
        return {"note": "not tested: all scores are equal"}
    interval = t_interval(gaps)
    row: Row = {"difference": interval["mean"], "effect_size": interval["mean"] / deviation}
    bound = np.sqrt(4 - 2 / len(words))  # no effect size can be larger
    row |= {end: np.clip(interval[end] / deviation, -bound, bound) for end in ("low", "high")}
    row["p_value"], row["method"] = sign_flip_test(gaps, expect, seed)
    if len(placebos):
        row |= {
            "p_placebo": placebo_p_value(gaps.mean(), placebos, expect),
            "n_placebos": len(placebos),
        }
        row["placebo_low"], row["placebo_high"] = np.quantile(placebos / deviation, [0.05, 0.95])
    return row


def _judged(rows: pd.DataFrame, placebos: int, shared_words: int) -> pd.DataFrame:
    """With the soundest test that the comparison has, and what that finds."""
    table = rows.reindex(columns=COLUMNS)
    table = table.astype({"n_blocks": "Int64", "n_reference_blocks": "Int64"})
    lacks_documents = table["n_blocks"].notna() & table["p_resampled"].isna()
    lacks_placebos = table["n_placebos"] < placebos
    remarks = {
        "not resampled: too few documents hold its words": lacks_documents,
        f"few placebos: the embeddings share only {shared_words} words": lacks_placebos,
    }
    for remark, applies in remarks.items():
        table.loc[applies, "note"] = (table["note"] + f"; {remark}").str.removeprefix("; ")
    if table["p_resampled"].notna().any():
        table["test"], lean = "p_resampled", table["resampled_difference"]
    else:
        usual = (table["placebo_low"] + table["placebo_high"]) / 2
        table["test"], lean = "p_placebo", table["effect_size"] - usual
    by_set = table.groupby("attributes")
    table["p_holm"] = by_set["p_value"].transform(holm)
    table["p_corrected"] = by_set[table["test"].iloc[0]].transform(holm)
    direction = np.where(lean > 0, "more positive", "more negative")
    return table.assign(finding=np.where(table["p_corrected"] < LEVEL, direction, ""))
