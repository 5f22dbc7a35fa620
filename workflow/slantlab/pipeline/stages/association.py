"""Tests one embedding against the reference."""

from pathlib import Path

from slantlab.embeddings.association.tests import associate
from slantlab.embeddings.lexicons import read_attributes
from slantlab.embeddings.word_lists import read_word_lists
from slantlab.pipeline.stages.vectors import load_embeddings


def test_association(
    matrices: list[Path],
    vocabularies: list[Path],
    corpora: list[Path],
    words: Path,
    lexicons: list[Path],
    tests: Path,
    word_scores: Path,
    names: list[str],
    placebos: int,
    seed: int,
) -> None:
    """`corpora` is empty unless both embeddings have one."""
    own, reference = load_embeddings(names, matrices, vocabularies, corpora)
    attributes = read_attributes(lists := read_word_lists(words), lexicons)
    tables = associate(own, reference, lists.targets, attributes, placebos, seed)
    for table, path in zip(tables, (tests, word_scores), strict=True):
        table.to_parquet(path)
