"""Writes the demo's data."""

from pathlib import Path

from slantlab.embeddings.sources.synthetic import write_embeddings
from slantlab.news.formats.synthetic import World, write_world


def generate_news(files: list[Path], folder: Path) -> None:
    write_world(World(), folder)


def generate_embeddings(files: list[Path], folder: Path) -> None:
    write_embeddings(folder)
