"""Copies trained word vectors out of the store, and notes which text they come from."""

from pathlib import Path

from slantlab.embeddings.sources.stored import note_corpus
from slantlab.pipeline.stages.copy import copy_training


def copy_vectors(
    ticket: Path, tokens: Path, store: Path, note: Path, origin: Path, **files: Path
) -> None:
    copy_training(ticket, store, note)
    note_corpus(tokens, origin)
