"""The association test of Tables 2 and 3, and the sounder tests that findings rest on."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from slantlab.embeddings.association.permutation import sign_flip_test
from slantlab.embeddings.association.placebo import Placebos, placebo_p_value
from slantlab.embeddings.association.space import SharedSpace
from slantlab.embeddings.embedding import Embedding
from slantlab.embeddings.lexicons import Poles
from slantlab.embeddings.script import require_script_of
from slantlab.embeddings.word_lists import Category
from slantlab.errors import InputError
from slantlab.stats import LEVEL, holm, t_interval

THIN = 5  # with fewer words, no outcome has a one-sided p below 0.05
MOST_NAMED = 200  # of missing attribute words; a lexicon lacks thousands
ENGLISH_SHARE, COMMON_WORDS = 0.03, 2000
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
        space = _space(embedding, reference, targets, attributes)
    except InputError as error:
        raise InputError(f"{embedding.name} and {reference.name}: {error}") from error
    found = {name: _usable(space, category.words) for name, category in targets.items()}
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
        positive, negative = (_usable(space, words).to_numpy() for words in poles[:2])
        scores = space.scores(positive, negative) if len(positive) and len(negative) else None
        gaps = matched.gaps(testable, scores) if matched and scores is not None else {}
        valence = resampler.valence(poles) if resampler else None
        of_set = _lost(_missing(space, poles.words))
        of_set |= {"attributes": set_name, "n_positive": len(positive), "n_negative": len(negative)}
        for name, category in targets.items():
            words = found[name]
            row: Row = {
                **of_set,
                "category": name,
                "expect": category.expect,
                "n_words": len(words),
                "n_listed": len(category.words),
                "missing": ", ".join(_missing(space, category.words)),
                "respelled": ", ".join(_respelled(space, words.index.tolist())),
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


def _space(
    embedding: Embedding,
    reference: Embedding,
    targets: Mapping[str, Category],
    attributes: Mapping[str, Poles],
) -> SharedSpace:
    """Refuses lists that do not fit the embeddings."""
    lists = {f"the words of {name}": category.words for name, category in targets.items()}
    lists["the target words"] = [word for words in lists.values() for word in words]
    lists |= {f"the {name} attributes": poles.words for name, poles in attributes.items()}
    space = SharedSpace(embedding, reference, (word for words in lists.values() for word in words))
    for called, words in lists.items():
        for each, rows in zip(space.embeddings, space.own_rows(words), strict=True):
            require_script_of(each, words, rows, called)
    if not any(all(len(_usable(space, w)) for w in poles[:2]) for poles in attributes.values()):
        raise InputError(f"they share no positive and negative attribute words; {space.examples}")
    for name, poles in attributes.items():
        # Other languages have a few of its words too, such as German's `die` and `war`.
        if poles.needs_english and space.knows_frequency and len(space) >= COMMON_WORDS:
            common = (_usable(space, poles.words) < COMMON_WORDS).sum()
            if common < ENGLISH_SHARE * COMMON_WORDS:
                raise InputError(
                    f"the {name} attributes are English, and only {common} of the {COMMON_WORDS:,} "
                    "commonest words are among them. List `positive` and `negative` words in the "
                    "embeddings' language"
                )
    return space


def _usable(space: SharedSpace, words: list[str]) -> pd.Series:
    """The row of each word that both embeddings have. Two spellings of one word count once."""
    rows = pd.Series(space.rows(words), words)
    return rows[rows >= 0].drop_duplicates()


def _missing(space: SharedSpace, words: list[str]) -> list[str]:
    return [word for word, row in zip(words, space.rows(words), strict=True) if row < 0]


def _respelled(space: SharedSpace, words: list[str]) -> list[str]:
    """Such as `ICE as ice`, which may or may not be the word that was meant."""
    found = (
        (word, each.words[row])
        for each, rows in zip(space.embeddings, space.own_rows(words), strict=True)
        for word, row in zip(words, rows, strict=True)
    )
    return [
        *dict.fromkeys(
            f"{w} as {form}" for w, form in found if form not in (w, w.replace(" ", "_"))
        )
    ]


def _lost(attributes: list[str]) -> Row:
    more = [f"and {len(attributes) - MOST_NAMED:,} more"] * (len(attributes) > MOST_NAMED)
    named = ", ".join([*attributes[:MOST_NAMED], *more])
    return {"n_missing_attributes": len(attributes), "missing_attributes": named}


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
    table = rows.reindex(columns=COLUMNS).astype(
        {"n_blocks": "Int64", "n_reference_blocks": "Int64"}
    )
    remarks = {
        "not resampled: too few documents hold its words": table["n_blocks"].notna()
        & table["p_resampled"].isna(),
        f"few placebos: the embeddings share only {shared_words} words": table["n_placebos"]
        < placebos,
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
