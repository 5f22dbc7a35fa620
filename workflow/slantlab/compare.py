"""`slantlab compare`: the association test on two vector files."""

from pathlib import Path

import pandas as pd

from slantlab.config import load_config
from slantlab.download import obtain
from slantlab.embeddings.compare import compare
from slantlab.embeddings.lists import read_lists
from slantlab.errors import InputError
from slantlab.vectors import read_vectors


def compare_files(
    vectors: Path, reference: Path, words: Path, placebos: int, seed: int
) -> pd.DataFrame:
    lists = read_lists(words)
    lexicons = [_lexicon(name, words) for name in lists.lexicons]
    names = [
        path.name if vectors.name != reference.name else str(path) for path in (vectors, reference)
    ]
    pair = [read_vectors(vectors), read_vectors(reference)]
    return compare(pair, names, lists, lexicons, placebos, seed)[0]


def _lexicon(name: str, words: Path) -> Path:
    if download := load_config({}).downloads.get(name):
        return obtain(name, **download.origin)
    if not (path := words.parent / Path(name).expanduser()).is_file():
        raise InputError(f"{words}: there is no file {path}")
    return path
