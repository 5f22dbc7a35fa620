"""The stage that predicts the test headlines with one classifier on one embedding."""

import pkgutil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from slantlab.embeddings import protocol
from slantlab.embeddings.lists import read_lists
from slantlab.progress import progress
from slantlab.vectors import Vectors

COLUMNS = ["fold", "row", "prediction", "correct", "validation_accuracy", "rotated", "note"]


def classify(
    headlines: Path,
    words: Path,
    stores: list[Path],
    predictions: Path,
    embedding: str,
    function: str,
    classes: int,
    shared: bool,
    training_size: int,
    seed: int,
    options: dict[str, Any],
) -> None:
    table, embeddings = pd.read_parquet(headlines), [Vectors.load(store) for store in stores]
    known = protocol.known_words(table, embeddings, shared)
    own = [store.parent.name for store in stores].index(embedding)
    used, rows = np.unique_inverse(known[own].values)
    matrix, texts = np.array(embeddings[own].matrix[used]), known[own].with_values(rows)
    labels, predict = table["label"].to_numpy(), pkgutil.resolve_name(function)
    # Every embedding is scored on the same headlines.
    usable = np.all([each.lengths > 0 for each in known], 0) & ((labels != 0) | (classes == 3))
    folds = protocol.folds(table, usable, read_lists(words).categories, training_size, seed)
    parts = []
    for fold in progress(folds, f"{predictions.stem} on {embedding}", unit=" folds"):
        if note := protocol.shortfall(fold, labels, classes):
            parts.append(pd.DataFrame([{"fold": fold.category, "row": -1, "note": note}]))
            continue
        train, test = texts.take(fold.train), texts.take(fold.test)
        runs, extras = predict(matrix, train, labels[fold.train], test, seed, **options)
        columns = {"prediction": runs.mean(0), "correct": (runs == labels[fold.test]).mean(0)}
        parts.append(
            pd.DataFrame(columns | extras).assign(fold=fold.category, row=fold.test, note="")
        )
    pd.concat(parts).reindex(columns=COLUMNS).to_parquet(predictions, index=False)
