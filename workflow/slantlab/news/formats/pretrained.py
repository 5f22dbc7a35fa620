"""Aligns pretrained word and entity vectors, and a knowledge graph, with a vocabulary."""

import logging
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from slantlab.errors import InputError
from slantlab.io.files import read_lines
from slantlab.io.vectors import find_words, read_vectors
from slantlab.ragged import Ragged

WORD_DIMENSION, ENTITY_DIMENSION, NEIGHBOURS = 300, 100, 20
MIN_COVERAGE = 0.2

logger = logging.getLogger(__name__)


def align(names: Sequence[str], files: list[Path], dimension: int) -> tuple[np.ndarray, np.ndarray]:
    """A vector for each name, and which were found. The rest start small and random."""
    tables = [read_vectors(file, only=names) for file in files]
    dimension = tables[0].matrix.shape[1] if tables else dimension
    matrix = np.random.default_rng(0).normal(0, 0.1, (len(names), dimension)).astype(np.float32)
    found = np.zeros(len(names), bool)
    for file, table in zip(files, tables, strict=True):
        if table.matrix.shape[1] != dimension:
            raise InputError(f"{file}: its dimension differs from that of {files[0]}")
        rows = find_words(names, table.words)
        new = (rows >= 0) & ~found
        matrix[new], found[new] = table.matrix[rows[new]], True
    return matrix, found


def align_words(words: pd.Index, titles: Ragged, file: Path | None) -> dict[str, np.ndarray]:
    matrix, found = align(words.tolist(), [file] if file else [], WORD_DIMENSION)
    if file:
        coverage = found[titles.values].mean()
        logger.info("%s covers %.1f%% of the words in titles", file, 100 * coverage)
        if coverage < MIN_COVERAGE:
            raise InputError(
                f"{file}: covers only {coverage:.1%} of the words in titles; is it in "
                "their language?"
            )
    return {"words": matrix}


def align_entities(names: pd.Index, files: list[Path]) -> dict[str, np.ndarray]:
    return {"entities": align(names.tolist(), files, ENTITY_DIMENSION)[0]}


def align_graph(
    names: pd.Index, file: Path, files: list[Path], relation_files: list[Path]
) -> dict[str, np.ndarray]:
    """Up to 20 neighbours of each entity; those outside the news extend the entity table."""
    edges: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for lines in read_lines(file):
        columns = [pc.ascii_trim_whitespace(column) for column in lines.columns(3)]
        wanted = pc.is_in(columns[0], pa.array(names, pa.string()))
        heads, relations, tails = (column.filter(wanted).to_pylist() for column in columns)
        for head, relation, tail in zip(heads, relations, tails, strict=True):
            edges[head].add((relation, tail))
    if not edges:
        raise InputError(f"{file}: no triple's head is an entity of the news")
    draw = random.Random(0)
    kept = [draw.sample(sorted(edges[n]), min(len(edges[n]), NEIGHBOURS)) for n in names]
    relations, tails = zip(*(edge for some in kept for edge in some), strict=True)
    relation_rows, relation_names = pd.factorize(pd.Series(relations))
    entity_rows, entity_names = pd.factorize(pd.Series([*names, *tails]))
    entity_vectors, _ = align(entity_names.tolist(), files, ENTITY_DIMENSION)
    return {
        "entities": entity_vectors,
        "relations": align(relation_names.tolist(), relation_files, entity_vectors.shape[1])[0],
        "neighbour_counts": np.array([len(some) for some in kept]),
        "neighbours": np.stack([relation_rows, entity_rows[len(names) :]], axis=1),
    }
