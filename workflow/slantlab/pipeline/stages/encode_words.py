"""Gives a transformer the words of the other sources, and stores its vectors for them."""

from pathlib import Path

import pandas as pd

from slantlab.embeddings.lexicons import listed_words, read_attributes
from slantlab.embeddings.sources import transformer
from slantlab.embeddings.word_lists import read_word_lists
from slantlab.io.hub import find_model
from slantlab.io.writing import write_json
from slantlab.pipeline.process import choose_device
from slantlab.pipeline.stages.pretrained import fetched_model


def encode_words(
    lenders: list[Path],
    words: Path,
    lexicons: list[Path],
    headlines: list[Path],
    matrix: Path,
    vocabulary: Path,
    origin: Path,
    frequent_words: Path | None = None,
    fetched: Path | None = None,
    model_files: list[Path] | None = None,
) -> None:
    """`lenders` are the vocabularies of other sources. `headlines` is one file, or none."""
    ranked = [pd.read_parquet(file)["word"].tolist() for file in lenders]
    ranked += [transformer.read_frequent_words(frequent_words)] if frequent_words else []
    needed = listed_words(lists := read_word_lists(words), read_attributes(lists, lexicons))
    needed += [word for file in headlines for word in pd.read_parquet(file)["tokens"].explode()]
    model = find_model(*fetched_model(fetched, model_files))
    choose_device()
    encoded = transformer.encode_words(model, transformer.model_words(ranked, needed), model.name)
    encoded.save(matrix, vocabulary)
    write_json({"model": model.name, "revision": model.revision}, origin)
