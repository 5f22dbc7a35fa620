"""Turns the news and pretrained vectors into numbers."""

from pathlib import Path

from safetensors.numpy import save

from slantlab.io.names import Columns
from slantlab.news.formats import prepared, pretrained
from slantlab.news.formats.tables import read_corpus
from slantlab.news.models.catalogue import READABLE
from slantlab.news.numbering import columns_for, number_news


def prepare_news(
    tables: list[Path],
    news: Path,
    names: Path,
    layout: str,
    encoding: str,
    columns: Columns | None = None,
) -> None:
    read = columns_for(READABLE)
    table = read_corpus(tables, layout, read, encoding, columns)
    table = table.assign(**{name: "" for name in read if name not in table})
    features, numbered = number_news(table)
    prepared.save_news(table[["news_id", "category", "subcategory", "title"]], features, news)
    prepared.save_names(numbered, names)


def align_words(news: Path, names: Path, aligned: Path, word_vectors: Path | None = None) -> None:
    words, titles = prepared.load_names(names)["words"], prepared.load_news(news, reads=[])
    arrays = pretrained.align_words(words, titles.ragged("title_words"), word_vectors)
    aligned.write_bytes(save(arrays))


def align_entities(names: Path, entity_vectors: list[Path], aligned: Path) -> None:
    entities = prepared.load_names(names)["entities"]
    aligned.write_bytes(save(pretrained.align_entities(entities, entity_vectors)))


def align_graph(
    names: Path,
    triples: Path,
    entity_vectors: list[Path],
    relation_vectors: list[Path],
    aligned: Path,
) -> None:
    entities = prepared.load_names(names)["entities"]
    arrays = pretrained.align_graph(entities, triples, entity_vectors, relation_vectors)
    aligned.write_bytes(save(arrays))
