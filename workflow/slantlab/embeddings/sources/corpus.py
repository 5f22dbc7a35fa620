"""Cuts a corpus into words, on all cores, and writes it with a document a line."""

from collections import deque
from collections.abc import Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pyarrow as pa

from slantlab.embeddings.segment import Segmenter
from slantlab.errors import InputError
from slantlab.io.files import in_batches
from slantlab.io.progress import progress

CHARACTERS_A_TASK = 2**18

_segmenter: Segmenter


def segment_corpus(documents: Iterable[str], segmenter: Segmenter, tokens: Path, name: str) -> None:
    global _segmenter  # forked workers inherit it, rather than each building the dictionary
    _segmenter, workers = segmenter, pa.cpu_count()
    with (
        ProcessPoolExecutor(workers, get_context("fork")) as pool,
        tokens.open("w", encoding="utf-8") as out,
    ):
        # A first task forks the workers now, before a reader starts any thread.
        pending: deque[Future[str]] = deque([pool.submit(_cut, [])])
        for texts in progress(in_batches(documents, CHARACTERS_A_TASK), f"Segmenting {name}"):
            pending.append(pool.submit(_cut, texts))
            if len(pending) > 4 * workers:
                out.write(pending.popleft().result())
        out.writelines(task.result() for task in pending)
    if not tokens.stat().st_size:
        raise InputError(
            f"{name}: holds no words; is `language` right? Any but Chinese is `spaced`"
        )


def _cut(texts: list[str]) -> str:
    documents = map(_segmenter.cut, _segmenter.clean(texts))
    return "".join(" ".join(words) + "\n" for words in documents if words)
