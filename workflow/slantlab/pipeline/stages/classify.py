"""Predicts the test headlines with one classifier on one embedding."""

import pkgutil
from functools import partial
from pathlib import Path

import pandas as pd

from slantlab.embeddings.headlines.predict import predict_headlines
from slantlab.embeddings.headlines.protocol import Setting
from slantlab.embeddings.word_lists import read_word_lists
from slantlab.pipeline.stages.vectors import load_embeddings


def classify_headlines(
    headlines: Path,
    words: Path,
    matrices: list[Path],
    vocabularies: list[Path],
    predictions: Path,
    names: list[str],
    source: str,
    setting: Setting,
    function: str,
    options: dict[str, int],
    training_size: int,
    leave_out: list[str],
    seed: int,
) -> None:
    # By name, so that one classifier neither imports another's libraries nor depends on its code.
    classifier = partial(pkgutil.resolve_name(function), **options)
    if setting.classifier == "textcnn":
        from slantlab.pipeline.process import choose_device

        classifier = partial(classifier, device=choose_device())
    table = pd.read_parquet(headlines)
    categories = read_word_lists(words).categories_without(leave_out)
    embeddings = load_embeddings(names, matrices, vocabularies)
    predict_headlines(
        table, categories, embeddings, source, classifier, setting, training_size, seed
    ).to_parquet(predictions, index=False)
