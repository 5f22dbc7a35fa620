"""Writes and reads MIND's leaderboard format: `7 [2,3,1]`, the ranks of an impression's news."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from slantlab.errors import InputError
from slantlab.io.files import Lines, read_lines
from slantlab.news.formats.mind import read_impressions
from slantlab.news.formats.score_table import Predicted
from slantlab.ragged import Ragged, even_blocks

MEMBER = "prediction.txt"
LINE = r"^\s*(?P<id>[^\s\[]+)\s*\[\s*(?P<ranks>\d{1,9}(?:\s*,\s*\d{1,9})*)\s*\]\s*$"
BLOCK = 50_000


def is_submission(path: Path) -> bool:
    """A zip for the leaderboard, which may hold other files too."""
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return any(Path(name).name == MEMBER for name in archive.namelist())


def write_prediction(archive: Path, ids: pd.Series, scores: Ragged) -> None:
    """Ties are broken by seeded chance, never by the candidates' order."""
    rng = np.random.default_rng(0)
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as file, file.open(MEMBER, "w") as out:
        for rows in even_blocks(len(ids), BLOCK):
            block = scores.take(rows)
            ranks = np.empty(len(block.values), np.int32)
            ranks[np.lexsort((rng.random(len(ranks)), -block.values, block.owners))] = (
                block.places + 1
            )
            lists = pc.binary_join(
                block.with_values(ranks).to_arrow().cast(pa.list_(pa.string())), ","
            )
            lines = zip(ids.iloc[rows], lists.to_pylist(), strict=True)
            out.write("".join(f"{name} [{text}]\n" for name, text in lines).encode())


def _read_prediction(path: Path) -> tuple[Lines, Ragged]:
    """Lines that hold the impression ids, and the ranks."""
    ids, numbers, ranks = [], [], []
    for lines in read_lines(path, member=MEMBER):
        lines.require_all(
            pc.match_substring_regex(lines.text, LINE), "expected a line like `7 [2,3,1]`"
        )
        parts = pc.split_pattern(lines.text, "[")
        fields = pc.split_pattern(pc.ascii_rtrim(pc.list_element(parts, 1), "] \t"), ",")
        values = pc.ascii_trim_whitespace(fields.flatten()).cast(pa.int32())
        chunk = Ragged(np.asarray(values), np.asarray(fields.value_lengths()))
        outside = (chunk.values < 1) | (chunk.values > chunk.lengths.repeat(chunk.lengths))
        lines.require_all(
            chunk.with_values(outside).sums() == 0, "ranks must run from 1 to the list's length"
        )
        ids.append(pc.ascii_trim_whitespace(pc.list_element(parts, 0)))
        numbers.append(lines.numbers)
        ranks.append(chunk)
    if not ids:
        raise InputError(f"{path}: holds no predictions")
    return Lines(path, pa.concat_arrays(ids), np.concatenate(numbers)), Ragged.concatenate(ranks)


def ranked_impressions(prediction: Path, behaviors: Path) -> Iterator[Predicted]:
    """The prediction has a line for each impression, in the order of `behaviors`."""
    predicted, ranks = _read_prediction(prediction)
    done = 0
    for lines, chunk in read_impressions(behaviors):
        if done + len(lines) > len(predicted):
            raise lines.fault(len(predicted) - done, f"{prediction} ends before this impression")
        rows = np.arange(done, done := done + len(lines))
        own = Lines(prediction, predicted.text.take(rows), predicted.numbers[rows])
        clicked, ranked = Ragged.from_arrow(chunk["clicked"]), ranks.take(rows)
        _check(own, ranked, chunk["impression_id"], clicked)
        yield Predicted(chunk["user_id"].to_pandas(), -ranked.values, clicked)
    if done < len(predicted):
        raise predicted.fault(done, f"{behaviors} has no more impressions")


def _check(lines: Lines, ranks: Ragged, ids: pa.ChunkedArray, clicked: Ragged) -> None:
    lines.require_all(
        pc.equal(lines.text, ids),
        lambda row: f"expected impression {ids[row]}, found {lines.text[row]}",
    )
    lines.require_all(
        ranks.lengths == clicked.lengths,
        lambda row: f"{ranks.lengths[row]} ranks for {clicked.lengths[row]} candidates",
    )
