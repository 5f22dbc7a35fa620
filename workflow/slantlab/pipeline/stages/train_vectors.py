"""Trains word vectors on a corpus, unless the store has that training already."""

from pathlib import Path

from slantlab.embeddings import settings
from slantlab.embeddings.sources import skip_gram as trainer
from slantlab.io import gensim_python
from slantlab.pipeline.records import Environment, file_digest
from slantlab.pipeline.store import StoredTraining


def vectors_entry(
    store: Path, tokens: Path, skip_gram: settings.SkipGram, seed: int, code: str
) -> StoredTraining:
    data = file_digest(tokens)
    identity = {"skip_gram": skip_gram.model_dump(), "seed": seed, "data": data, "code": code}
    return StoredTraining(store, f"vectors-{seed}", identity)


def train_vectors(
    tokens: Path,
    ticket: Path,
    store: Path,
    name: str,
    skip_gram: settings.SkipGram,
    seed: int,
    code: str,
    again: bool = False,
) -> Environment:
    def train(folder: Path) -> Environment:
        vectors = trainer.skip_gram(tokens, skip_gram, seed)
        vectors.save(folder / "matrix.npy", folder / "words.parquet")
        made = Environment.here()
        made.versions.update(gensim_python.VERSIONS)
        return made

    entry = vectors_entry(store, tokens, skip_gram, seed, code)
    made = entry.provide(train, name, again)
    entry.write_ticket(ticket)
    return made
