"""The association test of two named embeddings, and the stage that runs it on the store."""

from pathlib import Path

import pandas as pd

from slantlab.embeddings.antusd import read_antusd
from slantlab.embeddings.association import associate
from slantlab.embeddings.lists import WordLists, read_lists
from slantlab.embeddings.space import SharedSpace
from slantlab.errors import InputError
from slantlab.vectors import Vectors


def compare(
    pair: list[Vectors],
    names: list[str],
    lists: WordLists,
    lexicons: list[Path],
    placebos: int,
    seed: int,
) -> list[pd.DataFrame]:
    files = dict(zip(lists.lexicons, lexicons, strict=True))
    attributes = {
        name: read_antusd(files[each.antusd]) if each.antusd else (each.positive, each.negative)
        for name, each in lists.attributes.items()
    }
    try:
        tables = associate(SharedSpace(*pair), lists.targets, attributes, placebos, seed)
    except InputError as error:
        raise InputError(f"{' and '.join(names)}: {error}") from error
    for table in tables:
        table.insert(0, "reference", names[1])
        table.insert(0, "embedding", names[0])
    return list(tables)


def compare_stores(
    stores: list[Path],
    words: Path,
    lexicons: list[Path],
    association: Path,
    word_scores: Path,
    placebos: int,
    seed: int,
) -> None:
    pair, names = [Vectors.load(store) for store in stores], [store.parent.name for store in stores]
    tests, scores = compare(pair, names, read_lists(words), lexicons, placebos, seed)
    tests.to_parquet(association)
    scores.to_parquet(word_scores)
