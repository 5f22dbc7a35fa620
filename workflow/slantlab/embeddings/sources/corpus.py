"""Cuts a text corpus into words, a line at a time, on all cores."""

from collections import deque
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pyarrow as pa

from slantlab.embeddings.segment import Segmenter
from slantlab.errors import InputError
from slantlab.io.files import read_lines
from slantlab.io.progress import progress

LINES_A_TASK = 1000

_segmenter: Segmenter


def segment_corpus(corpus: Path, encoding: str, segmenter: Segmenter, tokens: Path) -> None:
    global _segmenter  # forked workers inherit it, rather than each building the dictionary
    _segmenter, workers = segmenter, pa.cpu_count()
    with (
        ProcessPoolExecutor(workers, get_context("fork")) as pool,
        tokens.open("w", encoding="utf-8") as out,
    ):
        pending: deque[Future[str]] = deque()
        for lines in progress(read_lines(corpus, encoding), f"Segmenting {corpus.name}"):
            texts = segmenter.clean(lines.text)
            for start in range(0, len(texts), LINES_A_TASK):
                pending.append(pool.submit(_cut, texts[start : start + LINES_A_TASK]))
                if len(pending) > 4 * workers:
                    out.write(pending.popleft().result())
        out.writelines(task.result() for task in pending)
    if not tokens.stat().st_size:
        raise InputError(f"{corpus}: holds no words; is `language` right?")


def _cut(texts: list[str]) -> str:
    return "".join(" ".join(_segmenter.cut(text)) + "\n" for text in texts if text)
