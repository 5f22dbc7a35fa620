"""Measures how often the association tests flag topics in two random halves of one corpus, and how
often `p_resampled` finds a planted slant. docs/validation.md has the figures.

    python scripts/check_levels.py level articles.csv --where side=left
    python scripts/check_levels.py level articles.csv --where side=left --sentences
    python scripts/check_levels.py power articles.csv --where side=left --words words.yaml
"""

import argparse
import re
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from slantlab.embeddings.association.resampled import Resampler
from slantlab.embeddings.association.space import nearest, unit_rows
from slantlab.embeddings.association.tests import associate
from slantlab.embeddings.embedding import Embedding
from slantlab.embeddings.lexicons import valence
from slantlab.embeddings.segment import Segmenter
from slantlab.embeddings.settings import SkipGram
from slantlab.embeddings.sources.corpus import segment_corpus
from slantlab.embeddings.sources.documents import read_documents
from slantlab.embeddings.sources.skip_gram import skip_gram
from slantlab.embeddings.word_lists import Category, read_word_lists

SPLITS, TOPICS, TOPIC_WORDS = 5, 300, 15
SHARES, PLANTED = (0.2, 0.1, 0.05), ("good", "excellent", "wonderful", "happy", "beautiful")


def halves(documents: list[str], seed: int, sentences: bool, folder: Path) -> Iterator[Path]:
    is_first = np.random.default_rng(seed).random(len(documents)) < 0.5
    for name, kept in (("first", is_first), ("second", ~is_first)):
        texts = [documents[row] for row in np.flatnonzero(kept)]
        if sentences:
            texts = [part for text in texts for part in re.split(r"(?<=[.!?])\s+", text)]
        segment_corpus(texts, Segmenter("spaced", []), folder / name, name)
        yield folder / name


def trained(corpus: Path) -> Embedding:
    return Embedding.of(
        skip_gram(corpus, SkipGram(dimension=100, epochs=3), 0), corpus.name, corpus
    )


def arbitrary_topics(pair: list[Embedding], seed: int) -> dict[str, list[str]]:
    """Random words' nearest neighbours, in either embedding or in both."""
    words = sorted({*pair[0].words} & {*pair[1].words})
    own, other = (unit_rows(each.matrix[each.rows(words)]) for each in pair)
    rng, topics = np.random.default_rng(seed), {}
    for source, units in {"first": own, "second": other, "both": np.hstack([own, other])}.items():
        for row in rng.choice(len(words), TOPICS // 3, replace=False):
            rows = nearest(units @ units[row], TOPIC_WORDS)
            topics[f"{source} {words[row]}"] = [words[n] for n in rows]
    return topics


def level(corpora: list[Path], seed: int) -> Iterator[dict[str, object]]:
    topics = arbitrary_topics(pair := [*map(trained, corpora)], seed)
    for expect in (None, "negative", "positive"):
        targets = {name: Category(words=words, expect=expect) for name, words in topics.items()}
        table, _ = associate(pair[0], pair[1], targets, {"valence": valence()}, 1000, 0)
        p_values = table.set_index("category")[["p_value", "p_placebo", "p_resampled"]]
        for name, row in p_values.iterrows():
            flagged = (row.dropna() < 0.05).astype(float)
            for source in ("any", name.split()[0]):
                yield {"case": f"{expect or 'two-sided'}, topics from {source}", **flagged}


def power(corpora: list[Path], seed: int, listed: Path) -> Iterator[dict[str, object]]:
    """Each topic is planted alone, in a text of its own."""
    arbitrary = [*arbitrary_topics([*map(trained, corpora)], seed).values()][:: TOPICS // 5]
    kinds = {"listed": [*read_word_lists(listed).categories.values()], "arbitrary": arbitrary}
    rng, planted = np.random.default_rng(seed), corpora[0].with_name("planted")
    documents = [line.split() for line in corpora[0].read_text().splitlines()]
    for kind, topics in kinds.items():
        for number, words in enumerate(topics):
            word, wanted = PLANTED[(seed + number) % len(PLANTED)], {*words}
            for share in SHARES:
                lines = (
                    " ".join(
                        f"{w} {word}" if w in wanted and rng.random() < share else w for w in d
                    )
                    for d in documents
                )
                planted.write_text("\n".join(lines) + "\n")
                test = Resampler(planted, corpora[1], words)
                usable = [w for w, row in test.rows.items() if row >= 0]
                row = test.test(usable, test.valence(valence()), None, 0, 0)
                found = row.get("p_resampled", 1) < 0.05 and row["resampled_difference"] > 0
                yield {"case": f"{kind} topics, beside {share:.0%}", "found": found}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("measure", choices=["level", "power"])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--where", help="such as side=left")
    parser.add_argument("--sentences", action="store_true", help="a sentence a line")
    parser.add_argument("--words", type=Path, help="for `power`, a word-list file")
    given, rows = parser.parse_args(), []
    column, _, value = (given.where or "").partition("=")
    documents = [*read_documents(given.corpus, "utf-8", None, {column: [value]} if value else {})]
    for seed in range(SPLITS):
        with TemporaryDirectory() as folder:
            corpora = [*halves(documents, seed, given.sentences, Path(folder))]
            rows += (
                level(corpora, seed)
                if given.measure == "level"
                else power(corpora, seed, given.words)
            )
    print(pd.DataFrame(rows).groupby("case", sort=False).mean().round(3).to_string())


if __name__ == "__main__":
    main()
