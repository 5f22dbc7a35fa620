"""A click log as integer arrays. A news is its row number."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from slantlab.ragged import Ragged

VALIDATION_SHARE = 0.1


@dataclass(frozen=True)
class News:
    """What a model reads of some news, in the numbers of its `Vocabulary`."""

    features: Mapping[str, Ragged | np.ndarray]

    def __len__(self) -> int:
        return len(self.features["title_words"])

    def take(self, rows: np.ndarray) -> "News":
        return News({name: column.take(rows) for name, column in self.features.items()})

    def lists(self, feature: str) -> Ragged:
        """A feature with several numbers for each news, such as `title_words`."""
        column = self._column(feature)
        assert isinstance(column, Ragged)
        return column

    def numbers(self, feature: str) -> np.ndarray:
        """A feature with one number for each news, such as `category_number`."""
        column = self._column(feature)
        assert isinstance(column, np.ndarray)
        return column

    def _column(self, feature: str) -> Ragged | np.ndarray:
        if feature not in self.features:
            raise KeyError(f"the model's `reads` give it {[*self.features]}, but not {feature}")
        return self.features[feature]


@dataclass(frozen=True)
class Vocabulary:
    """What the numbers in `News` stand for, and what is known of them before training.

    `names` has the `words` and, if the model reads them, each `category` and `subcategory`, the
    `entities` and `entity_types`, and the `users`. But for users, number 0 stands for none.
    `pretrained` has the vectors of `words` and `entities`, and the knowledge graph.
    """

    names: Mapping[str, pd.Index]
    pretrained: Mapping[str, np.ndarray]

    def user_numbers(self, user_ids: pd.Index) -> np.ndarray:
        """-1 for a user whom the model does not know."""
        if "users" not in self.names:
            return np.full(len(user_ids), -1)
        return self.names["users"].get_indexer(user_ids)


@dataclass(frozen=True)
class Impressions:
    """One row an impression: who came when, having read what, was shown what, and clicked."""

    user_ids: pd.Index
    times: np.ndarray
    histories: Ragged
    candidates: Ragged
    clicked: Ragged

    def __len__(self) -> int:
        return len(self.times)

    def take(self, rows: np.ndarray) -> "Impressions":
        lists = (column.take(rows) for column in (self.histories, self.candidates, self.clicked))
        return Impressions(self.user_ids[rows], self.times[rows], *lists)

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


@dataclass(frozen=True)
class ClickLog:
    """All that a recommender learns from."""

    news: News
    vocabulary: Vocabulary
    impressions: Impressions
