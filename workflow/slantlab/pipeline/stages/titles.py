"""Gives each title its vector, once for all models and seeds."""

from pathlib import Path

import pandas as pd
from safetensors.numpy import save

from slantlab.errors import InputError
from slantlab.io.writing import write_json
from slantlab.news.formats.title_vectors import read_title_vectors, vectors_of
from slantlab.pipeline.stages.pretrained import fetched_model


def encode_titles(
    news: Path,
    vectors: Path,
    encoded_by: Path,
    file: Path | None = None,
    fetched: Path | None = None,
    model_files: list[Path] | None = None,
) -> None:
    """`encoded_by` gets what a model's card says of the text model, or null for a `file`."""
    table, used = pd.read_parquet(news, columns=["news_id", "title"]), None
    if file:
        matrix = vectors_of(table["news_id"], *read_title_vectors(file), f"in {file}")
    else:
        from slantlab.io.hub import find_model
        from slantlab.news.models.title_encoder import TextEncoder  # these import torch
        from slantlab.pipeline.process import choose_device

        model = find_model(*fetched_model(fetched, model_files))
        encoder = TextEncoder(model, str(choose_device()))
        matrix = encoder(table["title"])
        sample = encoder.sample.round(4).tolist()
        used = {"name": model.name, "revision": model.revision, "sample": sample}
    if (matrix == matrix[0]).all():
        raise InputError("news.encoder gives every news the same vector")
    vectors.write_bytes(save({"titles": matrix}))
    write_json(used, encoded_by)
