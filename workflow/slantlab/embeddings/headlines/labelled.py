"""Reads, cleans and segments labelled headlines."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from slantlab.embeddings.segment import Segmenter
from slantlab.errors import InputError
from slantlab.io.tables import read_table

LABELS = {"-1": -1, "0": 0, "1": 1, "negative": -1, "neutral": 0, "positive": 1}
MARKER = r"[(（\[【](?:高清)?(?:[组多附]?图|图[文片集]|视频|音频|双语|全文)[)）\]】]"


def read_headlines(
    path: Path, segmenter: Segmenter, encoding: str
) -> tuple[pd.DataFrame, dict[str, int]]:
    """`headline label text tokens` of distinct labelled headlines, and counts of those dropped."""
    table = read_table(path, ["sentence", "label"], encoding=encoding)
    label = table.cells["label"].str.lower().str.replace("−", "-")
    label = label.str.replace(r"^\+|[.,]0*$", "", regex=True)
    table.require_all(
        label.isin([*LABELS, ""]),
        lambda row: (
            f"the label {table.cell(row, 'label')!r} is not -1, 0, 1, negative, neutral or positive"
        ),
    )
    rows = pd.DataFrame({"headline": table.cells["sentence"], "label": label.map(LABELS)}).dropna()
    cleaned = segmenter.clean(pa.array(rows["headline"].str.replace(MARKER, " ", regex=True)))
    # Chinese that differs only in punctuation is the same headline.
    rows["text"] = [text.replace(" ", "") for text in cleaned] if segmenter.jieba else cleaned
    rows["tokens"] = [segmenter.cut(text) for text in cleaned]
    worded = rows[rows["text"] != ""]
    if worded.empty:
        raise InputError(f"{path}: no labelled headline has any words; is `language` right?")
    kept = worded.drop_duplicates("text").astype({"label": int})
    counts = {"rows": len(label), "unlabelled": len(label) - len(rows)}
    return kept, counts | {
        "without_words": len(rows) - len(worded),
        "duplicates": len(worded) - len(kept),
    }


def labelled_headlines(
    test: Path, train: Path | None, segmenter: Segmenter, encoding: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """All headlines, each with its `role` of test or train; and the counts of each file."""
    tables, dropped = {}, {}
    tables["test"], dropped["test"] = read_headlines(test, segmenter, encoding)
    if train:
        rows, dropped["train"] = read_headlines(train, segmenter, encoding)
        tables["train"] = rows[~rows["text"].isin(tables["test"]["text"])]
        dropped["train"]["also_in_test"] = len(rows) - len(tables["train"])
        if tables["train"].empty:
            raise InputError(
                f"{train}: every headline is also a test headline; leave `train` out to cross-fit"
            )
    headlines = pd.concat(tables, names=["role"]).reset_index("role").reset_index(drop=True)
    counts = [{"role": role, **dropped[role], "kept": len(tables[role])} for role in tables]
    return headlines, pd.DataFrame(counts)
