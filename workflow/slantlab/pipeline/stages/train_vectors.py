"""Trains word vectors on a corpus, unless the store has that training already."""

from pathlib import Path

from slantlab.embeddings import settings
from slantlab.embeddings.sources import skip_gram as trainer
from slantlab.pipeline.fingerprint import training_code
from slantlab.pipeline.records import Environment, file_digest
from slantlab.pipeline.store import Entry


def vectors_entry(
    store: Path, tokens: Path, skip_gram: settings.SkipGram, seed: int, code: object
) -> Entry:
    data = file_digest(tokens)
    identity = {"skip_gram": skip_gram.model_dump(), "seed": seed, "data": data, "code": code}
    return Entry(store, f"vectors-{seed}", identity)


def train_vectors(
    tokens: Path,
    ticket: Path,
    store: Path,
    name: str,
    skip_gram: settings.SkipGram,
    seed: int,
    again: bool = False,
) -> Environment:
    def train(folder: Path) -> None:
        vectors = trainer.skip_gram(tokens, skip_gram, seed)
        vectors.save(folder / "matrix.npy", folder / "words.parquet")

    entry = vectors_entry(store, tokens, skip_gram, seed, training_code(trainer.__name__))
    made = entry.provide(train, name, again)
    entry.write_ticket(ticket)
    return made
