"""The prepared news and impressions as integer arrays."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from safetensors.numpy import load_file

from slantlab.ragged import Ragged

VALIDATION_SHARE = 0.1


@dataclass(frozen=True)
class Corpus:
    """What a model may know of the news. A news is its row number."""

    table: pa.Table
    sentiment: np.ndarray
    pretrained: dict[str, np.ndarray]
    user_count: int

    @classmethod
    def load(cls, news: Path, sentiment: Path, pretrained: list[Path], training: Path) -> "Corpus":
        arrays = {name: array for file in pretrained for name, array in load_file(file).items()}
        scores = pd.read_parquet(sentiment)["sentiment"].to_numpy()
        return cls(pq.read_table(news), scores, arrays, len(training_users(training)))

    def __len__(self) -> int:
        return len(self.sentiment)

    def lists(self, column: str) -> Ragged:
        return Ragged.from_arrow(self.table[column])

    def numbers(self, column: str) -> np.ndarray:
        return self.table[column].to_numpy()


@dataclass(frozen=True)
class Impressions:
    """One row an impression. `users` are rows of the training users, or -1 for anyone else."""

    user_ids: pd.Index
    users: np.ndarray
    times: np.ndarray
    histories: Ragged
    candidates: Ragged
    clicked: Ragged

    @classmethod
    def load(cls, path: Path, training: Path | None = None) -> "Impressions":
        file = pq.ParquetFile(path)
        user_ids = pd.Index(file.read(["user_id"])[0].to_pandas())
        candidates, histories = (_read_lists(file, name) for name in ("candidates", "history"))
        if "clicked" in file.schema_arrow.names:
            clicked = _read_lists(file, "clicked")
        else:
            clicked = candidates.with_values(np.zeros(len(candidates.values), bool))
        users = training_users(training or path).get_indexer(user_ids)
        times = file.read(["time"])[0].to_numpy()
        return cls(user_ids, users, times, histories, candidates, clicked)

    def __len__(self) -> int:
        return len(self.users)

    def take(self, rows: np.ndarray) -> "Impressions":
        lists = (column.take(rows) for column in (self.histories, self.candidates, self.clicked))
        return Impressions(self.user_ids[rows], self.users[rows], self.times[rows], *lists)

    def split_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows for training, and the latest tenth for validation."""
        by_time = self.times.argsort(kind="stable")
        cut = len(self) - max(1, round(len(self) * VALIDATION_SHARE))
        return by_time[:cut], by_time[cut:]

    def validation(self) -> "Impressions":
        return self.take(self.split_rows()[1])

    def sample_users(self, limit: int) -> "Impressions":
        """The latest impression of up to `limit` users: the same ones for every model and seed."""
        latest_first = self.times.argsort(kind="stable")[::-1]
        rows = latest_first[~self.user_ids[latest_first].duplicated()]
        return self.take(np.sort(np.random.default_rng(0).permutation(rows)[:limit]))


def training_users(training: Path) -> pd.Index:
    return pd.Index(pq.read_table(training, columns=["user_id"])[0].unique().to_pandas())


def _read_lists(file: pq.ParquetFile, name: str) -> Ragged:
    # A group at a time: decoding a whole list column takes several times its size.
    groups = range(file.num_row_groups)
    parts = [Ragged.from_arrow(file.read_row_group(group, [name])[0]) for group in groups]
    return Ragged.concatenate(parts)
