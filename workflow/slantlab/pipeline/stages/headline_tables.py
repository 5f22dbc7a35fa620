"""Writes the headline classifiers' tables."""

from collections import defaultdict
from pathlib import Path

import pandas as pd

from slantlab.embeddings.headlines.protocol import Setting
from slantlab.embeddings.headlines.study import headline_tables
from slantlab.embeddings.word_lists import read_word_lists
from slantlab.io.csv_output import write_csv
from slantlab.pipeline.stages.vectors import load_embeddings


def tabulate_headlines(
    headlines: Path,
    counts: Path,
    words: Path,
    matrices: list[Path],
    vocabularies: list[Path],
    predictions: list[Path],
    names: list[str],
    predicted: list[tuple[str, int, str, str]],
    leave_out: list[str],
    **tables: Path,
) -> None:
    """`predicted` has the vocabulary, classes, classifier and source of each of `predictions`."""
    by_setting: dict[Setting, dict[str, pd.DataFrame]] = defaultdict(dict)
    for (vocabulary, classes, classifier, source), file in zip(predicted, predictions, strict=True):
        by_setting[Setting(vocabulary, classes, classifier)][source] = pd.read_parquet(file)
    table = pd.read_parquet(headlines)
    categories = read_word_lists(words).categories_without(leave_out)
    embeddings = load_embeddings(names, matrices, vocabularies)
    made = headline_tables(table, categories, embeddings, by_setting)
    protocol = "train file" if (table["role"] == "train").any() else "cross-fit"
    for name, result in (made | {"counts": pd.read_parquet(counts)}).items():
        write_csv(result.assign(protocol=protocol), tables[f"headline_{name}"])
