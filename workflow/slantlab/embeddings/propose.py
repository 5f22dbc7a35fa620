"""Proposes target words from a seed word, as in section 4.1 of the paper."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from slantlab.embeddings.lists import write_lists
from slantlab.embeddings.space import nearest, unit_rows
from slantlab.errors import InputError
from slantlab.files import replacing
from slantlab.vectors import read_vectors

ADVICE = (
    "Nearest neighbours, closest first. Keep the synonyms and narrower terms, set `expect` to\n"
    "negative or positive before you see any result, and add `attributes`."
)


def propose_words(word: str, files: Sequence[Path], neighbours: int, out: Path) -> int:
    ranked = []
    for file in files:
        vectors = read_vectors(file)
        if (seed := vectors.rows([word]))[0] < 0:
            raise InputError(f"{file}: has no vector for {word}")
        rows = nearest(unit_rows(vectors.matrix), np.array(seed), neighbours + 1)[0]
        ranked += [(place, vectors.words[row]) for place, row in enumerate(rows)]
    words = list(dict.fromkeys([word, *(found for _, found in sorted(ranked))]))
    with replacing(out) as partial:
        write_lists({"targets": {word: {"expect": None, "words": words}}}, partial, ADVICE)
    return len(words)
