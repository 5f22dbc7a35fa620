"""Turns MIND's files and pretrained vectors into numbers."""

from pathlib import Path

from safetensors.numpy import save

from slantlab.io.progress import progress
from slantlab.news.formats import mind, prepared, pretrained
from slantlab.news.numbering import by_hash, number_news


def prepare_news(files: list[Path], news: Path, names: Path) -> None:
    table = mind.read_news(files)
    table = table.iloc[by_hash(table["news_id"])]
    features, numbered = number_news(table)
    prepared.save_news(table[["news_id", "category", "subcategory", "title"]], features, news)
    prepared.save_names(numbered, names)


def prepare_impressions(behaviors: Path, news: Path, impressions: Path, labelled: bool) -> None:
    chunks = mind.numbered_impressions(behaviors, prepared.load_pool(news).news_ids, labelled)
    prepared.save_impressions(progress(chunks, f"Reading {behaviors}"), impressions)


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
