"""Tests one embedding against the reference."""

from pathlib import Path

from slantlab.embeddings.association.compare import compare_embeddings
from slantlab.embeddings.word_lists import read_word_lists
from slantlab.pipeline.stages.vectors import load_embeddings


def test_association(
    matrices: list[Path],
    vocabularies: list[Path],
    words: Path,
    lexicons: list[Path],
    tests: Path,
    word_scores: Path,
    names: list[str],
    placebos: int,
    seed: int,
) -> None:
    own, reference = load_embeddings(names, matrices, vocabularies)
    tables = compare_embeddings(own, reference, read_word_lists(words), lexicons, placebos, seed)
    for table, path in zip(tables, (tests, word_scores), strict=True):
        table.to_parquet(path)
