"""Proposes target words from a seed word, as in section 4.1 of the paper."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from slantlab.embeddings.association.space import nearest, unit_rows
from slantlab.errors import InputError
from slantlab.io.vectors import find_words, read_vectors
from slantlab.io.writing import replacing
from slantlab.io.yaml_files import write_yaml

ADVICE = (
    "Nearest neighbours, closest first. Keep the synonyms and narrower terms, set `expect` to\n"
    "negative or positive before you see any result, and add `attributes`."
)


def propose_words(word: str, files: Sequence[Path], neighbours: int, out: Path) -> int:
    ranked = []
    for file in files:
        vectors = read_vectors(file)
        if (seed := find_words([word], vectors.words))[0] < 0:
            raise InputError(f"{file}: has no vector for {word}")
        rows = nearest(unit_rows(vectors.matrix), np.array(seed), neighbours + 1)[0]
        ranked += [(place, vectors.words[row]) for place, row in enumerate(rows)]
    words = list(dict.fromkeys([word, *(found for _, found in sorted(ranked))]))
    with replacing(out) as partial:
        write_yaml({"targets": {word: {"expect": None, "words": words}}}, partial, ADVICE)
    return len(words)
