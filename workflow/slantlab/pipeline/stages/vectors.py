"""Reads a vector file into a form that later jobs can map into memory."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from slantlab.embeddings.embedding import Embedding
from slantlab.errors import InputError
from slantlab.io.vectors import Vectors, read_vectors
from slantlab.io.writing import write_json


def convert_vectors(
    file: Path, matrix: Path, vocabulary: Path, origin: Path, shape: tuple[int, int] | None
) -> None:
    """`shape` checks a download that has no checksum. Copies differ by a few special tokens."""
    vectors = read_vectors(file)
    rows, dimension = vectors.matrix.shape
    if shape and (dimension != shape[1] or abs(rows - shape[0]) > 0.001 * shape[0]):
        raise InputError(
            f"{file}: holds {rows:,} × {dimension} vectors, but its download's `shape` is "
            f"{shape[0]:,} × {shape[1]}"
        )
    Embedding.of(vectors, file.name).save(matrix, vocabulary)
    write_json({"vectors": file.name}, origin)


def load_embeddings(
    names: list[str], matrices: list[Path], vocabularies: list[Path], corpora: Sequence[Path] = ()
) -> list[Embedding]:
    stored = map(Vectors.load, matrices, vocabularies)
    return [Embedding.of(*each) for each in zip_longest(stored, names, corpora)]
