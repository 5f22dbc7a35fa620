"""The stages that turn a text corpus into skip-gram vectors."""

import logging
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import pyarrow as pa
from gensim.models import Word2Vec
from gensim.models.callbacks import CallbackAny2Vec

from slantlab.embeddings.lists import read_lists
from slantlab.embeddings.segment import Segmenter
from slantlab.errors import InputError
from slantlab.files import read_lines
from slantlab.progress import progress
from slantlab.vectors import Vectors

LINES_A_TASK = 1000

log = logging.getLogger(__name__)
_segmenter: Segmenter


def segment_corpus(corpus: Path, words: Path, tokens: Path, language: str, encoding: str) -> None:
    global _segmenter  # forked workers inherit it, rather than each building the dictionary
    targets = (word for some in read_lists(words).categories.values() for word in some)
    _segmenter, workers = Segmenter(language, targets), pa.cpu_count()
    with (
        ProcessPoolExecutor(workers, get_context("fork")) as pool,
        tokens.open("w", encoding="utf-8") as out,
    ):
        pending: deque[Any] = deque()
        for lines in progress(
            read_lines(corpus, encoding), f"Segmenting {corpus.name}", unit=" chunks"
        ):
            texts = _segmenter.clean(lines.text)
            for start in range(0, len(texts), LINES_A_TASK):
                pending.append(pool.submit(_cut, texts[start : start + LINES_A_TASK]))
                if len(pending) > 4 * workers:
                    out.write(pending.popleft().result())
        out.writelines(task.result() for task in pending)
    if not tokens.stat().st_size:
        raise InputError(f"{corpus}: holds no words; is `language: {language}` right?")


def _cut(texts: list[str]) -> str:
    return "".join(" ".join(_segmenter.cut(text)) + "\n" for text in texts if text)


class EpochProgress(CallbackAny2Vec):
    def __init__(self, label: str, epochs: int) -> None:
        self.bar = progress(None, label, total=epochs, unit=" epochs")

    def on_epoch_end(self, model: Word2Vec) -> None:
        self.bar.update()


def train_vectors(
    tokens: Path,
    matrix: Path,
    vocabulary: Path,
    dimension: int,
    window: int,
    negatives: int,
    min_count: int,
    epochs: int,
    workers: int,
    seed: int,
) -> None:
    name = matrix.parent.name
    if workers > 1:
        log.warning("%s: with %d workers, gensim's vectors differ from run to run", name, workers)
    model = Word2Vec(
        sg=1,
        vector_size=dimension,
        window=window,
        negative=negatives,
        min_count=min_count,
        workers=workers,
        seed=seed,
    )
    model.build_vocab(corpus_file=str(tokens))
    if not len(model.wv):
        raise InputError(f"the corpus {name}: no word occurs {min_count} times (`min_count`)")
    model.train(
        corpus_file=str(tokens),
        total_examples=model.corpus_count,
        total_words=model.corpus_total_words,
        epochs=epochs,
        callbacks=[EpochProgress(f"Training {name}", epochs)],
    )
    Vectors(model.wv.index_to_key, model.wv.vectors).save(matrix)
