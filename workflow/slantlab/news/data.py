"""A click log as integer arrays. A news is its row number."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from slantlab.news.activity import RecentClicks
from slantlab.ragged import Ragged

VALIDATION_SHARE = 0.1


def user_order(user_ids: pd.Index, purpose: str) -> np.ndarray:
    """A seeded order of users, which owes nothing to the order that they are given in."""
    return pd.util.hash_array((purpose + user_ids).to_numpy(object)).argsort()


@dataclass(frozen=True)
class News:
    """What a model reads of some news, in the numbers of its `Vocabulary`."""

    features: Mapping[str, Ragged | np.ndarray]
    count: int

    def __len__(self) -> int:
        return self.count

    def take(self, rows: np.ndarray) -> News:
        features = {
            name: column.take(rows) if isinstance(column, Ragged) else column[rows]
            for name, column in self.features.items()
        }
        return News(features, len(rows))

    def ragged(self, feature: str) -> Ragged:
        """A feature with several numbers for each news, such as `title_words`."""
        column = self._column(feature)
        assert isinstance(column, Ragged)
        return column

    def numbers(self, feature: str) -> np.ndarray:
        """A feature with one number or vector for each news, such as `category_number`."""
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
    `entities` and `entity_types`, and the `users`. Number 0 means none, except in `users`.
    `pretrained` has the vectors of `words` and `entities`, and the knowledge graph. A model that
    reads no words has the ids of the `news`, and the `mean_title` or the usual `click_rate`.
    """

    names: Mapping[str, pd.Index]
    pretrained: Mapping[str, np.ndarray]

    def user_numbers(self, user_ids: pd.Index) -> np.ndarray:
        """-1 for a user whom the model does not know."""
        if "users" not in self.names:
            return np.full(len(user_ids), -1)
        return self.names["users"].get_indexer(user_ids)


@dataclass(frozen=True)
class Requests:
    """One row a request for recommendations: who asks, having read what, and when."""

    user_ids: pd.Index
    histories: Ragged
    times: np.ndarray

    def __len__(self) -> int:
        return len(self.user_ids)

    def take(self, rows: np.ndarray) -> Requests:
        return Requests(self.user_ids[rows], self.histories.take(rows), self.times[rows])


@dataclass(frozen=True)
class Impressions(Requests):
    """Requests as they were logged, with what was shown, and what was clicked."""

    candidates: Ragged
    clicked: Ragged

    @classmethod
    def concatenate(cls, parts: list[Impressions]) -> Impressions:
        histories, candidates, clicked = (
            Ragged.concatenate([getattr(part, name) for part in parts])
            for name in ("histories", "candidates", "clicked")
        )
        user_ids = parts[0].user_ids.append([part.user_ids for part in parts[1:]])
        times = np.concatenate([part.times for part in parts])
        return cls(user_ids, histories, times, candidates, clicked)

    def take(self, rows: np.ndarray) -> Impressions:
        shown = self.candidates.take(rows), self.clicked.take(rows)
        return Impressions(self.user_ids[rows], self.histories.take(rows), self.times[rows], *shown)

    def split_rows(self) -> tuple[np.ndarray, np.ndarray]:
        """The rows for training and for validation: the latest tenth, or a tenth of the users."""
        if np.isnat(self.times).all():
            users = self.user_ids.unique()
            held = users[
                user_order(users, "validation")[: max(1, round(len(users) * VALIDATION_SHARE))]
            ]
            is_held = self.user_ids.isin(held)
            return np.flatnonzero(~is_held), np.flatnonzero(is_held)
        by_time = self.times.argsort(kind="stable")
        cut = len(self) - max(1, round(len(self) * VALIDATION_SHARE))
        return by_time[:cut], by_time[cut:]

    def validation(self) -> Impressions:
        return self.take(self.split_rows()[1])

    def sample_users(self, limit: int) -> Impressions:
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
    recent: RecentClicks | None = None  # for a model that reads `clicks`
