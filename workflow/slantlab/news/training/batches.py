"""Cuts training batches from integer arrays."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from slantlab.errors import InputError
from slantlab.news.activity import ticks_of
from slantlab.news.data import ClickLog
from slantlab.ragged import Ragged


@dataclass(frozen=True)
class Batch:
    """Each distinct news once. Histories and candidates are rows of `news`."""

    news: np.ndarray
    users: np.ndarray  # [impressions]
    histories: Ragged  # one an impression
    impression: np.ndarray  # [samples]: whose click this is
    candidates: np.ndarray  # [samples, 1 + negatives], the click first
    recent: np.ndarray | None = None  # `RecentClicks.before`, of each of the candidates

    @classmethod
    def of(
        cls, users: np.ndarray, histories: Ragged, impression: np.ndarray, candidates: np.ndarray
    ) -> Batch:
        news, rows = np.unique_inverse(np.concatenate([histories.values, candidates.ravel()]))
        read, shown = np.split(rows, [len(histories.values)])
        return cls(
            news, users, histories.with_values(read), impression, shown.reshape(candidates.shape)
        )

    def news_weights(self) -> np.ndarray:
        """Weights on `news` for the mean over samples of the mean over each sample's news."""
        histories = self.histories.take(self.impression)
        samples, shown = self.candidates.shape
        share = 1 / (histories.lengths + shown) / samples
        rows = np.concatenate([histories.values, self.candidates.ravel()])
        return np.bincount(rows, np.concatenate([share[histories.owners], share.repeat(shown)]))


class Sampler:
    """A sample is one click and some non-clicks of the same impression.

    An impression's clicks stay together, so that they share one encoded history. With `by_user`,
    so do all of a user's.
    """

    def __init__(
        self,
        log: ClickLog,
        rows: np.ndarray,
        negatives: int,
        batch_size: int,
        by_user: bool = False,
    ) -> None:
        impressions, self.negatives, self.batch_size = log.impressions, negatives, batch_size
        self.readers = impressions.user_ids.factorize()[0] if by_user else None
        self.users = log.vocabulary.user_numbers(impressions.user_ids)
        self.histories, self.times = impressions.histories, impressions.times
        self.recent = log.recent
        self.clicks = impressions.candidates.filter(impressions.clicked.values)
        self.skips = impressions.candidates.filter(~impressions.clicked.values)
        self.rows = rows[(self.clicks.lengths[rows] > 0) & (self.skips.lengths[rows] > 0)]
        if not len(self.rows):
            raise InputError("no training impression has both a click and a non-click")
        self.steps_per_epoch = -(-int(self.clicks.lengths[self.rows].sum()) // batch_size)

    def batches(self, seed: int, steps: range) -> Iterator[Batch]:
        """A step's batch depends on the seed and the step alone, so training can resume."""
        for step in steps:
            epoch, number = divmod(step, self.steps_per_epoch)
            if step == steps.start or number == 0:
                order = self._order(np.random.default_rng([seed, 0, epoch]))
                clicks = self.clicks.take(order)
                owners = order[clicks.owners]
            part = slice(number * self.batch_size, (number + 1) * self.batch_size)
            skips = self._draw_skips(owners[part], np.random.default_rng([seed, 1, step]))
            rows, impression = self._distinct_histories(owners[part])
            candidates = np.column_stack([clicks.values[part], skips])
            batch = Batch.of(self.users[rows], self.histories.take(rows), impression, candidates)
            if self.recent:
                ticks = ticks_of(self.times[owners[part], None])
                batch = replace(batch, recent=self.recent.before(ticks, candidates))
            yield batch

    def _order(self, rng: np.random.Generator) -> np.ndarray:
        order = rng.permutation(self.rows)
        if self.readers is None:
            return order
        turns = rng.permutation(self.readers.max() + 1).take(self.readers[order])
        return order[turns.argsort(kind="stable")]

    def _distinct_histories(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """An impression for each history to encode, and which of those each row has."""
        if self.readers is None:
            return np.unique_inverse(rows)
        read = self.histories.take(rows)
        padded = np.full((len(rows), 1 + read.lengths.max()), -1)
        padded[:, 0], padded[read.owners, 1 + read.places] = self.readers[rows], read.values
        is_new = np.r_[True, np.diff(padded, axis=0).any(1)]
        return rows[is_new], is_new.cumsum() - 1

    def _draw_skips(self, rows: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Without replacement; an impression with too few non-clicks repeats them."""
        skips = self.skips.take(rows)
        shuffled = skips.values[np.argsort(skips.owners + rng.random(len(skips.values)))]
        places = np.arange(self.negatives) % skips.lengths[:, None]
        return shuffled[skips.offsets[:-1, None] + places]
