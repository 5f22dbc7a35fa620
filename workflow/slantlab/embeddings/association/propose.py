"""Proposes target words from seed words, as in section 4.1 of the paper."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from slantlab.embeddings.association.space import nearest, unit_rows
from slantlab.embeddings.script import is_chinese, require_script_of
from slantlab.embeddings.sources.stored import holds_vectors, open_embedding
from slantlab.embeddings.word_lists import CHINESE_COMMAS, PAPERS_WORDS, read_word_lists
from slantlab.errors import InputError
from slantlab.io.signatures import names_a_file
from slantlab.io.writing import replacing
from slantlab.io.yaml_files import write_yaml

ADVICE = (
    "Nearest neighbours, closest first. Keep the synonyms and narrower terms, and set `expect` to\n"
    "negative or positive before you see any result. Unless these are English or Chinese,\n"
    "list `positive` and `negative` attribute words of your own."
)


def words_and_sources(arguments: Sequence[str]) -> tuple[list[str], list[Path]]:
    """The command's words come first, and its vectors from the first that names some."""
    first = next((n for n, each in enumerate(arguments) if n and _is_path(Path(each))), None)
    sources = [Path(each) for each in arguments[first or -1 :]]
    if len(arguments) < 2:
        raise InputError("give at least one word, and then vectors")
    if absent := [path for path in sources if not holds_vectors(path)]:
        raise InputError(f"there are no vectors at {absent[0]}; give words, and then vectors")
    words = (word.strip() for each in arguments[:first] for word in each.split(","))
    return [*dict.fromkeys(filter(None, words))], sources


def _is_path(path: Path) -> bool:
    return holds_vectors(path) or names_a_file(path) or len(path.parts) > 1


def propose_words(seeds: list[str], sources: Sequence[Path], neighbours: int, out: Path) -> int:
    """Writes a category for each seed, and returns the number of their words."""
    ranked: dict[str, list[tuple[int, str]]] = {seed: [(-1, seed)] for seed in seeds}
    for source in sources:
        embedding = open_embedding(source)
        rows, units = embedding.rows(seeds), unit_rows(np.array(embedding.matrix))
        require_script_of(embedding, seeds, rows, "the words")
        for seed, row in zip(seeds, rows, strict=True):
            if row < 0:
                raise InputError(f"{source}: has no vector for {seed}; {embedding.examples}")
            found = [n for n in nearest(units @ units[row], neighbours + 1) if n != row]
            ranked[seed] += enumerate(embedding.words[n] for n in found)
    lists = {
        seed: [*dict.fromkeys(word for _, word in sorted(found) if _is_listable(word))]
        for seed, found in ranked.items()
    }
    targets = {seed: {"expect": None, "words": words} for seed, words in lists.items()}
    with replacing(out) as partial:
        write_yaml({"targets": targets, "attributes": _attributes(seeds)}, partial, ADVICE)
    return sum(map(len, lists.values()))


def _is_listable(word: str) -> bool:
    return bool(word.strip()) and not CHINESE_COMMAS & {*word}


def _attributes(seeds: list[str]) -> dict[str, object]:
    if not any(map(is_chinese, "".join(seeds))):
        return {"valence": {"builtin": "valence"}}
    papers = read_word_lists(PAPERS_WORDS).attributes["propaganda"]
    return {"propaganda": papers.model_dump(exclude_unset=True)}
