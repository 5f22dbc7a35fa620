"""The stage that turns classifiers' predictions into Tables 4-6 and Appendix A."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from slantlab.embeddings import protocol
from slantlab.embeddings.effects import mixed_effect, paired_effect
from slantlab.embeddings.lists import read_lists
from slantlab.intervals import t_interval
from slantlab.progress import progress
from slantlab.tables import write_csv
from slantlab.vectors import Vectors

ACCURACY = "classes classifier embedding accuracy low high validation_accuracy n_headlines"
EFFECTS = (
    "classes classifier embedding reference category estimate std_error p_value low high "
    "paired_estimate paired_std_error paired_p_value paired_low paired_high "
    "rotation_low rotation_high n_words n_headlines"
)
DISAGREEMENTS = (
    "classes classifier embedding reference category headline label prediction reference_prediction"
)
COVERAGE = "embedding category n_listed n_words n_headlines own_coverage shared_coverage"
Rows = list[dict[str, Any]]


def tabulate(
    headlines: Path,
    counts: Path,
    words: Path,
    stores: list[Path],
    predictions: list[Path],
    tables: list[Path],
) -> None:
    """`stores` start with the reference.

    Predictions lie in <embedding>/<vocabulary>-<classes>-<classifier>.parquet.
    """
    table, categories = pd.read_parquet(headlines), read_lists(words).categories
    members = protocol.memberships(table, categories).join(table[["headline", "label"]], on="row")
    names = [store.parent.name for store in stores]
    files = {(file.stem, file.parent.name): file for file in predictions}
    accuracy: Rows = []
    effects: Rows = []
    disagreements: Rows = []
    for stem in progress(dict.fromkeys(stem for stem, _ in files), "Mixed models"):
        vocabulary, classes, classifier = stem.split("-")
        setting = {"classes": int(classes), "classifier": classifier, "vocabulary": vocabulary}
        predicted = {name: pd.read_parquet(files[stem, name]) for name in names}
        accuracy += [setting | {"embedding": name} | _accuracy(predicted[name]) for name in names]
        for reference, name in combinations(names, 2):
            for category in categories:
                key = setting | {"embedding": name, "reference": reference, "category": category}
                pairs, skipped = _pairs(members, category, predicted[name], predicted[reference])
                effects.append(key | (_effect(pairs) if len(pairs) else {"note": skipped}))
                differ = pairs[abs(pairs["prediction"] - pairs["reference_prediction"]) >= 1]
                disagreements += differ.drop_duplicates("row").assign(**key).to_dict("records")

    coverage = _coverage(table, members, categories, names, [*map(Vectors.load, stores)])
    result = {
        "accuracy": pd.DataFrame(accuracy, columns=[*ACCURACY.split(), "vocabulary", "note"]),
        "effects": pd.DataFrame(effects, columns=[*EFFECTS.split(), "vocabulary", "note"]),
        "disagreements": pd.DataFrame(
            disagreements, columns=[*DISAGREEMENTS.split(), "vocabulary"]
        ),
        "coverage": pd.DataFrame(coverage, columns=COVERAGE.split()),
        "counts": pd.read_parquet(counts),
    }
    used = "train file" if (table["role"] == "train").any() else "cross-fit"
    for file in tables:
        write_csv(result[file.stem.removeprefix("headline_")].assign(protocol=used), file)


def _pairs(
    members: pd.DataFrame, category: str, *predicted: pd.DataFrame
) -> tuple[pd.DataFrame, str]:
    """Both predictions for each of the category's words and headlines; or why there are none."""
    own, other = (each[each["fold"].isin(["", category])].set_index("row") for each in predicted)
    both = own.join(other.add_prefix("reference_"))
    pairs = members[members["category"] == category].join(both, on="row", how="inner")
    return pairs, "".join(own["note"].unique()) or "skipped: no headline has its words"


def _accuracy(predicted: pd.DataFrame) -> dict[str, Any]:
    # Folds come in the categories' order, so a headline counts by its first category.
    scored = predicted[predicted["row"] >= 0].drop_duplicates("row")
    interval, skipped = t_interval(scored["correct"]), predicted[predicted["row"] < 0]
    return interval | {
        "accuracy": interval["mean"],
        "validation_accuracy": scored.groupby("fold")["validation_accuracy"].first().mean(),
        "n_headlines": len(scored),
        "note": "; ".join(f"{f}: {n}" if f else n for f, n in skipped[["fold", "note"]].to_numpy()),
    }


def _effect(pairs: pd.DataFrame) -> dict[str, Any]:
    own, other = (
        ((pairs[name] - pairs["label"]) / 2).to_numpy(float)
        for name in ("prediction", "reference_prediction")
    )
    words = pairs["word"].to_numpy()
    row = mixed_effect(own, other, words)
    row |= {f"paired_{name}": value for name, value in paired_effect(own - other, words).items()}
    if pairs["rotated"].notna().all():
        rotated = (np.stack(pairs["rotated"]) - np.stack(pairs["reference_rotated"])).mean(0) / 2
        row |= {"rotation_low": rotated.min(), "rotation_high": rotated.max()}
    return row | {"n_words": pairs["word"].nunique(), "n_headlines": pairs["row"].nunique()}


def _coverage(
    table: pd.DataFrame,
    members: pd.DataFrame,
    categories: dict[str, list[str]],
    names: list[str],
    stores: list[Vectors],
) -> Iterator[tuple[Any, ...]]:
    """How many of a category's words, and what share of its headlines' tokens, have vectors."""
    shared, lengths = (
        protocol.known_words(table, stores, True)[0],
        table["tokens"].map(len).to_numpy(),
    )
    for name, store, own in zip(
        names, stores, protocol.known_words(table, stores, False), strict=True
    ):
        for category, words in categories.items():
            rows = np.unique(members.loc[members["category"] == category, "row"]).astype(int)
            shares = (
                known.lengths[rows].sum() / (lengths[rows].sum() or np.nan)
                for known in (own, shared)
            )
            yield (
                name,
                category,
                len(words),
                (store.rows(words, any_case=True) >= 0).sum(),
                len(rows),
                *shares,
            )
