"""Cuts a corpus, or labelled headlines, into words."""

from pathlib import Path

from slantlab.embeddings.headlines.labelled import labelled_headlines
from slantlab.embeddings.segment import Segmenter
from slantlab.embeddings.sources import corpus
from slantlab.embeddings.sources.documents import read_documents
from slantlab.embeddings.word_lists import read_word_lists


def segment_corpus(
    text: Path,
    words: Path,
    tokens: Path,
    language: str,
    encoding: str,
    column: str | None,
    where: dict[str, list[str]],
) -> None:
    lists = read_word_lists(words)
    segmenter = Segmenter(language, lists.target_words, lists.written_attributes)
    corpus.segment_corpus(
        read_documents(text, encoding, column, where), segmenter, tokens, str(text)
    )


def prepare_headlines(
    test: Path,
    words: Path,
    headlines: Path,
    counts: Path,
    language: str,
    encoding: str,
    train: Path | None = None,
) -> None:
    segmenter = Segmenter(language, read_word_lists(words).target_words)
    kept, counted = labelled_headlines(test, train, segmenter, encoding)
    kept.to_parquet(headlines)
    counted.to_parquet(counts)
