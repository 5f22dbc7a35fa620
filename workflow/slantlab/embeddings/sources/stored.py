"""Opens an embedding from a file of vectors, or from a folder that the workflow wrote."""

import json
import os
from pathlib import Path

from slantlab.embeddings.embedding import Embedding
from slantlab.io.vectors import Vectors, read_vectors
from slantlab.io.writing import checksum, write_json

MATRIX, WORDS, ORIGIN = "matrix.npy", "words.parquet", "origin.json"


def holds_vectors(path: Path) -> bool:
    return path.is_file() or (path / MATRIX).is_file()


def open_embedding(path: Path) -> Embedding:
    """A folder can also be named by its matrix."""
    folder = path.parent if path.name == MATRIX and (path.parent / WORDS).exists() else path
    if not folder.is_dir():
        return Embedding.of(read_vectors(path), path.name)
    vectors = Vectors.load(folder / MATRIX, folder / WORDS)
    return Embedding.of(vectors, folder.resolve().name, _corpus(folder))


def note_corpus(tokens: Path, origin: Path) -> None:
    """Tells later readers of the folder where the text behind its vectors is."""
    write_json(
        {"corpus": os.path.relpath(tokens, origin.parent), "sha256": checksum(tokens)}, origin
    )


def _corpus(folder: Path) -> Path | None:
    """None also if the folder has been copied away from it, or the text has since changed."""
    origin = json.loads((folder / ORIGIN).read_bytes()) if (folder / ORIGIN).exists() else {}
    tokens = folder / origin.get("corpus", "")
    return tokens if tokens.is_file() and checksum(tokens) == origin["sha256"] else None
