"""Reads, cleans and segments labelled headlines."""

from pathlib import Path

import pandas as pd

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
    cleaned = segmenter.clean(rows["headline"].str.replace(MARKER, " ", regex=True))
    tokens = [segmenter.cut(text) for text in cleaned]
    # Chinese that differs only in punctuation is the same headline.
    rows["text"] = [("" if segmenter.jieba else " ").join(words) for words in tokens]
    # A target is looked up as its list spells it, so that `China` does not become porcelain.
    rows["tokens"] = [[segmenter.listed.get(word, word) for word in words] for words in tokens]
    worded = rows[rows["text"] != ""]
    if worded.empty:
        raise InputError(f"{path}: no labelled headline has any words; is `language` right?")
    if not (worded["label"] == -1).any():
        raise InputError(
            f"{path}: no headline is labelled -1 or negative, and 0 means neutral. If your 0 means "
            "negative, change it to -1"
        )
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
