"""Predicts the test headlines with one classifier on one embedding."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from slantlab.embeddings.embedding import Embedding
from slantlab.embeddings.headlines import protocol
from slantlab.io.progress import progress
from slantlab.ragged import Ragged

COLUMNS = [
    "fold",
    "row",
    "prediction",
    "correct",
    "validation_accuracy",
    "validation_size",
    "rotated",
    "note",
]

# From word vectors, training texts, their labels, test texts and a seed.
Classifier = Callable[[np.ndarray, Ragged, np.ndarray, Ragged, int], protocol.Predictions]


def predict_headlines(
    headlines: pd.DataFrame,
    categories: dict[str, list[str]],
    embeddings: Sequence[Embedding],
    name: str,
    classifier: Classifier,
    setting: protocol.Setting,
    training_size: int,
    seed: int,
) -> pd.DataFrame:
    """On the embedding of that name. The others decide which words and headlines are usable."""
    known = protocol.known_words(headlines, embeddings, shared=setting.vocabulary == "shared")
    own = [embedding.name for embedding in embeddings].index(name)
    used, rows = np.unique_inverse(known[own].values)
    matrix, texts = np.array(embeddings[own].matrix[used]), known[own].with_values(rows)
    labels = headlines["label"].to_numpy()
    # Every embedding is scored on the same headlines.
    usable = np.all([each.lengths > 0 for each in known], 0)
    usable &= (labels != 0) | (setting.classes == 3)
    folds, parts = protocol.folds(headlines, usable, categories, training_size, seed), []
    for fold in progress(folds, "Classifying", whole_job=True):
        if note := protocol.shortfall(fold, labels, setting.classes):
            parts.append(pd.DataFrame([{"fold": fold.category, "row": -1, "note": note}]))
            continue
        train, test = texts.take(fold.train), texts.take(fold.test)
        predicted = classifier(matrix, train, labels[fold.train], test, seed)
        table = pd.DataFrame({"fold": fold.category, "row": fold.test, "note": ""})
        table["prediction"] = predicted.runs.mean(0)
        table["correct"] = (predicted.runs == labels[fold.test]).mean(0)
        table["validation_accuracy"] = predicted.validation_accuracy
        table["validation_size"] = predicted.validation_size
        table["rotated"] = np.nan if predicted.rotated is None else list(predicted.rotated.T)
        parts.append(table)
    return pd.concat(parts).reindex(columns=COLUMNS)
