"""Reads a vector file into a form that later jobs can map into memory."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from slantlab.embeddings.embedding import Embedding
from slantlab.io.vectors import Vectors, read_vectors
from slantlab.io.writing import write_json


def convert_vectors(file: Path, matrix: Path, vocabulary: Path, origin: Path) -> None:
    Embedding.of(read_vectors(file), file.name).save(matrix, vocabulary)
    write_json({"vectors": file.name}, origin)


def load_embeddings(
    names: list[str], matrices: list[Path], vocabularies: list[Path], corpora: Sequence[Path] = ()
) -> list[Embedding]:
    stored = map(Vectors.load, matrices, vocabularies, strict=True)
    return [Embedding.of(*each) for each in zip_longest(stored, names, corpora)]
