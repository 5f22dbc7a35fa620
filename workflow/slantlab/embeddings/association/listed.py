"""How the word lists meet two embeddings: which words are usable, lost or respelled."""

from collections.abc import Mapping

import pandas as pd

from slantlab.embeddings.association.space import SharedSpace
from slantlab.embeddings.embedding import Embedding
from slantlab.embeddings.lexicons import Poles
from slantlab.embeddings.script import require_script_of
from slantlab.embeddings.word_lists import Category
from slantlab.errors import InputError

MOST_NAMED = 200  # of missing attribute words; a lexicon lacks thousands
ENGLISH_SHARE, COMMON_WORDS = 0.03, 2000


def space_for(
    embedding: Embedding,
    reference: Embedding,
    targets: Mapping[str, Category],
    attributes: Mapping[str, Poles],
) -> SharedSpace:
    """Refuses lists that do not fit the embeddings."""
    lists = {f"the words of {name}": category.words for name, category in targets.items()}
    lists["the target words"] = [word for words in lists.values() for word in words]
    lists |= {f"the {name} attributes": poles.words for name, poles in attributes.items()}
    space = SharedSpace(embedding, reference, (word for words in lists.values() for word in words))
    for called, words in lists.items():
        for each, rows in zip(space.embeddings, space.own_rows(words), strict=True):
            require_script_of(each, words, rows, called)
    if not any(all(len(usable(space, w)) for w in poles[:2]) for poles in attributes.values()):
        raise InputError(f"they share no positive and negative attribute words; {space.examples}")
    for name, poles in attributes.items():
        # Other languages have a few of its words too, such as German's `die` and `war`.
        if poles.needs_english and space.knows_frequency and len(space) >= COMMON_WORDS:
            common = (usable(space, poles.words) < COMMON_WORDS).sum()
            if common < ENGLISH_SHARE * COMMON_WORDS:
                raise InputError(
                    f"the {name} attributes are English, and only {common} of the {COMMON_WORDS:,} "
                    "commonest words are among them. List `positive` and `negative` words in the "
                    "embeddings' language"
                )
    return space


def usable(space: SharedSpace, words: list[str]) -> pd.Series:
    """The row of each word that both embeddings have. Two spellings of one word count once."""
    rows = pd.Series(space.rows(words), words)
    return rows[rows >= 0].drop_duplicates()


def category_coverage(space: SharedSpace, words: list[str]) -> dict[str, int | str]:
    """`respelled` is such as `ICE as ice`, which may or may not be the word that was meant."""
    found, respelled = usable(space, words).index.tolist(), []
    for embedding, rows in zip(space.embeddings, space.own_rows(found), strict=True):
        for word, row in zip(found, rows, strict=True):
            if embedding.words[row] not in (word, word.replace(" ", "_")):
                respelled.append(f"{word} as {embedding.words[row]}")
    return {
        "n_words": len(found),
        "n_listed": len(words),
        "missing": ", ".join(_missing(space, words)),
        "respelled": ", ".join(dict.fromkeys(respelled)),
    }


def attribute_coverage(space: SharedSpace, poles: Poles) -> dict[str, int | str]:
    lost = _missing(space, poles.words)
    more = [f"and {len(lost) - MOST_NAMED:,} more"] * (len(lost) > MOST_NAMED)
    return {
        "n_positive": len(usable(space, poles.positive)),
        "n_negative": len(usable(space, poles.negative)),
        "n_missing_attributes": len(lost),
        "missing_attributes": ", ".join([*lost[:MOST_NAMED], *more]),
    }


def _missing(space: SharedSpace, words: list[str]) -> list[str]:
    return [word for word, row in zip(words, space.rows(words), strict=True) if row < 0]
