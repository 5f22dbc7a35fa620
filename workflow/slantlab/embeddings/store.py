"""The stage that reads a vector file into the memory-mapped store."""

from pathlib import Path

from slantlab.errors import InputError
from slantlab.vectors import read_vectors


def store_vectors(file: Path, matrix: Path, vocabulary: Path, shape: list[int] | None) -> None:
    """`shape` checks a download that has no checksum. Copies differ by a few special tokens."""
    vectors = read_vectors(file)
    rows, dimension = vectors.matrix.shape
    if shape and (dimension != shape[1] or abs(rows - shape[0]) > 0.001 * shape[0]):
        raise InputError(
            f"{file}: holds {rows:,} × {dimension} vectors, but its download's `shape` is "
            f"{shape[0]:,} × {shape[1]}"
        )
    vectors.save(matrix)
