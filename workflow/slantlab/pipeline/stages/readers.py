"""Fits the feedback loop's readers on the log."""

from pathlib import Path

from safetensors.numpy import load_file

from slantlab.io.csv_output import write_csv
from slantlab.news.feedback import readers
from slantlab.news.formats import prepared


def load_traits(news: Path, vectors: Path, sentiment: Path) -> readers.Traits:
    """`vectors` are the titles' own, or those of their words."""
    arrays = load_file(vectors)
    if "titles" not in arrays:
        words = prepared.load_news(news, reads=[]).ragged("title_words")
        arrays["titles"] = readers.summed(words, arrays["words"])
    return readers.Traits(arrays["titles"], prepared.load_sentiment(sentiment))


def fit_readers(
    news: Path, vectors: Path, sentiment: Path, training: Path, test: Path, news_readers: Path
) -> None:
    splits = map(prepared.load_impressions, (training, test))
    write_csv(readers.fit_readers(load_traits(news, vectors, sentiment), *splits), news_readers)
