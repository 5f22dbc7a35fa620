"""Which headlines a classifier trains on, and which it predicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from slantlab.embeddings.embedding import Embedding
from slantlab.embeddings.lookup import look_up, loosest
from slantlab.embeddings.script import require_script_of
from slantlab.ragged import Ragged

LABEL_NAMES = {-1: "negative", 0: "neutral", 1: "positive"}
MIN_PER_CLASS = 2


class Setting(NamedTuple):
    """`vocabulary` is `shared` if only words that all embeddings know are used, or else `own`."""

    vocabulary: str
    classes: int
    classifier: str


class Predictions(NamedTuple):
    """Labels as [runs, headlines], and for Naive Bayes as [rotations, headlines] too."""

    runs: np.ndarray
    rotated: np.ndarray | None = None
    validation_accuracy: float = np.nan
    validation_size: float = np.nan


@dataclass(frozen=True)
class Fold:
    """`category` is empty when one classifier predicts all categories."""

    category: str
    train: np.ndarray
    test: np.ndarray


def memberships(headlines: pd.DataFrame, categories: dict[str, list[str]]) -> pd.DataFrame:
    """`category word row`: a test headline belongs to every target word among its tokens."""
    listed = [(name, word) for name, words in categories.items() for word in words]
    targets = pd.DataFrame(listed, columns=["category", "word"])
    tokens = headlines.loc[headlines["role"] == "test", "tokens"].explode()
    codes, distinct = tokens.astype("str").factorize()
    targets["token"] = look_up(targets["word"].tolist(), distinct.tolist())
    found = pd.DataFrame({"token": codes, "row": tokens.index}).drop_duplicates()
    return targets.drop_duplicates(["category", "token"]).merge(found).drop(columns="token")


def known_words(
    headlines: pd.DataFrame, embeddings: Sequence[Embedding], shared: bool
) -> list[Ragged]:
    """For each embedding, the rows of each headline's known words."""
    words = Ragged(
        np.concatenate(headlines["tokens"].tolist()), headlines["tokens"].map(len).to_numpy()
    )
    rows = np.array([embedding.rows(words.values) for embedding in embeddings])
    roles = headlines["role"].to_numpy()[words.owners]
    for role in np.unique(roles):
        for embedding, found in zip(embeddings, rows[:, roles == role], strict=True):
            require_script_of(
                embedding, words.values[roles == role], found, f"the {role} headlines"
            )
    known = rows >= 0
    if shared:
        known[:] = known.all(0)
    return [words.with_values(r).filter(k) for r, k in zip(rows, known, strict=True)]


def folds(
    headlines: pd.DataFrame,
    usable: np.ndarray,
    categories: dict[str, list[str]],
    size: int,
    seed: int,
) -> list[Fold]:
    """The user's training headlines if there are any, or else one cross-fit for each category."""
    rows, headlines, given = np.flatnonzero(usable), headlines[usable], headlines["role"] == "train"
    if given.any():
        return [Fold("", rows[given[usable]], rows[~given[usable]])]
    members, result = memberships(headlines, categories), []
    texts = loosest(pa.array(headlines["text"], pa.string())).to_pylist()
    for name, words in categories.items():
        forms = [form for form in loosest(pa.array(words)).to_pylist() if form]
        own = np.unique(members.loc[members["category"] == name, "row"])
        clear = [not any(form in text for form in forms) for text in texts]
        train = np.sort(
            np.random.default_rng(seed).permutation(np.setdiff1d(rows[clear], own))[:size]
        )
        result.append(Fold(name, train, own))
    return result


def shortfall(fold: Fold, labels: np.ndarray, classes: int) -> str:
    """Why the fold cannot run; empty if it can."""
    if not len(fold.test):
        return "skipped: no headline to predict"
    needed, given = [-1, 1] if classes == 2 else [-1, 0, 1], labels[fold.train]
    lacking = [LABEL_NAMES[label] for label in needed if (given == label).sum() < MIN_PER_CLASS]
    return f"skipped: the training data lacks {' and '.join(lacking)} headlines" if lacking else ""
