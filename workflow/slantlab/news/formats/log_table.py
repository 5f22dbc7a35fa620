"""Makes training and test impressions of a log that is a plain table."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike

from slantlab.errors import InputError
from slantlab.io.names import Aliases
from slantlab.io.tables import MISSING
from slantlab.io.times import parse_time, parse_times
from slantlab.news.data import user_order
from slantlab.news.formats.clicked import require_one_row_each
from slantlab.news.formats.log_rows import Gathered, gather
from slantlab.news.formats.splits import LogFacts
from slantlab.news.formats.tables import read_clicks
from slantlab.news.numbering import HISTORY_CLICKS
from slantlab.news.pools import Pool
from slantlab.ragged import Ragged, even_blocks

TEST_SHARE, DRAWN_NON_CLICKS, BLOCK = 0.2, 20, 50_000
MOST_REREAD = 0.1
HOUR = np.timedelta64(1, "h")


class LogTable:
    """Its impressions are in order of time. Nothing depends on the order of the file's rows."""

    def __init__(
        self,
        log: Path,
        histories: Path | None,
        pool: Pool,
        encoding: str,
        aliases: Aliases,
        scratch: Path,
    ) -> None:
        self.origin, self.pool = log, pool
        gathered = gather(log, pool, encoding, aliases, scratch)
        keys = gathered.keys.cells
        gathered.keys.require_all(
            ~keys["user_id"].isin(MISSING),
            "`user_id` is missing, and all such rows would count as one reader; remove them",
        )
        require_one_row_each(log, gathered.candidates, gathered.clicked)
        self.is_timed = "time" in keys
        times = np.full(len(keys), np.datetime64("NaT", "us"))
        times = parse_times(gathered.keys, keys["time"]) if self.is_timed else times
        users, user_ids = pd.factorize(keys["user_id"], sort=True)
        numbers = pd.factorize(keys.get("impression_id", keys["user_id"]), sort=True)[0]
        _require_one_time_each(gathered, users, numbers, times)
        # `gathered` is large, so it stays as it is, and `order` gives its rows by time.
        self.gathered, self.order = gathered, np.lexsort((numbers, users, times))
        self.users, self.times = users[self.order], times[self.order]
        self.user_ids = pd.Index(user_ids)
        blocks = (gathered.take(self.order[rows]) for rows in even_blocks(len(keys), BLOCK))
        self.clicks = Ragged.concatenate([b.candidates.filter(b.clicked.values) for b in blocks])
        self.has_non_clicks = len(self.clicks.values) < len(gathered.candidates.values)
        self._require_choices()
        self._index_histories(histories, encoding, aliases)

    def _require_choices(self) -> None:
        if not len(self.clicks.values):
            raise InputError(f"{self.origin}: has no click")
        shown = self.gathered.candidates.lengths[self.order]
        is_choice = (self.clicks.lengths > 0) & (self.clicks.lengths < shown)
        if self.has_non_clicks and is_choice.sum() < 0.1 * np.count_nonzero(self.clicks.lengths):
            raise InputError(
                f"{self.origin}: next to no impression has both a click and a non-click. Rows are "
                "one impression if they agree in `user_id`, and in `time` and `impression_id`"
            )

    def _index_histories(self, histories: Path | None, encoding: str, aliases: Aliases) -> None:
        """Sorts all clicks by user and time, so that each impression's history is one stretch."""
        # Without times, all of the log happens at one moment, so none of it is in a history.
        self.moments = self.times.view("i8") if self.is_timed else np.zeros(len(self.times), "i8")
        owners = self.clicks.owners
        self.logged = pd.DataFrame(
            {"user": self.users[owners], "moment": self.moments[owners], "news": self.clicks.values}
        )
        self.given = self._given(histories, encoding, aliases) if histories else self.logged[:0]
        clicks = pd.concat([self.given, self.logged])
        ranks = pd.factorize(np.concatenate([clicks["moment"], self.moments]), sort=True)[0]
        # A key has the user in its high 32 bits, and the rank of the moment in its low ones.
        keys = clicks["user"].to_numpy() << 32 | ranks[: len(clicks)]
        order = keys.argsort(kind="stable")
        self.read, keys = clicks["news"].to_numpy(np.int32)[order], keys[order]
        self.history_ends = keys.searchsorted(self.users << 32 | ranks[len(clicks) :])
        self.history_starts = keys.searchsorted(self.users << 32)
        self.history_starts = np.maximum(self.history_starts, self.history_ends - HISTORY_CLICKS)
        if not self.has_non_clicks:
            self.ever_clicked = np.sort(self._pairs(keys >> 32, self.read))

    def _pairs(self, users: ArrayLike, news: ArrayLike) -> np.ndarray:
        """One number for each user and news."""
        return np.asarray(users) * len(self.pool) + np.asarray(news)

    def _given(self, path: Path, encoding: str, aliases: Aliases) -> pd.DataFrame:
        """The clicks of the histories' table, in the form of `logged`."""
        given = read_clicks(path, self.user_ids, self.pool, encoding, aliases).reset_index(
            drop=True
        )
        if (given := given[given["user"] >= 0]).empty:
            raise InputError(f"{path}: none of its users is in {self.origin}")
        if "time" in given and self.is_timed:
            given["moment"] = given.pop("time").to_numpy("datetime64[us]").view("i8")
            given = given[self.logged.columns]
            # A click that is in both tables counts once.
            logged = pd.MultiIndex.from_frame(self.logged)
            return given[~pd.MultiIndex.from_frame(given).isin(logged)]
        given = given.sort_values("time", kind="stable") if "time" in given else given
        return given.assign(moment=np.iinfo("i8").min)[self.logged.columns]

    def _require_unknown_answers(self, is_test: np.ndarray) -> None:
        """Readers do return to some news, but the histories must not hold the test clicks."""
        answers = self.logged[is_test[self.clicks.owners]]
        pairs, known = (self._pairs(t["user"], t["news"]) for t in (answers, self.given))
        is_relevant = pd.Index(known).isin(pairs)
        first = self.given["moment"][is_relevant].groupby(known[is_relevant]).min()
        share = (first.reindex(pairs).to_numpy() < answers["moment"].to_numpy()).mean()
        if share > MOST_REREAD:
            raise InputError(
                f"the histories already hold {share:.0%} of the test clicks, so models would see "
                "what they are to predict. Give only clicks from before the log, or give both "
                "tables the same exact `time`"
            )

    def split(self, test_from: str | None) -> tuple[np.ndarray, LogFacts]:
        """Which impressions are the test set."""
        if not self.is_timed:
            if test_from:
                raise InputError(f"{self.origin}: has no `time`, which `test_from` needs")
            count = max(1, round(TEST_SHARE * len(self.user_ids)))
            held = user_order(self.user_ids, "test")[:count]
            is_test, test = np.isin(self.users, held), "a seeded fifth of the users"
        else:
            latest = self.times[int((1 - TEST_SHARE) * len(self.times))]
            start = parse_time(test_from, "config: test_from") if test_from else latest
            is_test, test = self.times >= start, f"the impressions from {pd.Timestamp(start)}"
            test += f", which are the latest {is_test.mean():.0%}"
        if is_test.all() or not is_test.any():
            first, last = map(pd.Timestamp, self.times[[0, -1]])
            raise InputError(
                f"the test set would be {'all' if is_test.any() else 'none'} of {self.origin}"
                + (f", which runs from {first} to {last}" if self.is_timed else "")
            )
        if not self.clicks.lengths[is_test].any():
            raise InputError(f"{self.origin}: the test set, {test}, has no click")
        self._require_unknown_answers(is_test)
        return is_test, LogFacts.of(test, self.is_timed, self.has_non_clicks)

    def chunks(self, wanted: np.ndarray) -> Iterator[pa.Table]:
        """In the form of `mind.numbered_impressions`."""
        for rows in self._blocks():
            if not len(rows := rows[wanted[rows]]):
                continue
            some = self.gathered.take(self.order[rows])
            some = some if self.has_non_clicks else self._with_non_clicks(some, rows)
            starts, ends = self.history_starts[rows], self.history_ends[rows]
            history = Ragged.of_spans(self.read, starts, ends - starts)
            ids = some.keys.cells.get("impression_id", pd.Series(rows + 1).astype("str"))
            yield pa.table(
                {
                    "impression_id": pa.array(ids),
                    "user_id": pa.array(some.keys.cells["user_id"]),
                    "time": self.times[rows],
                    "history": history.to_arrow(),
                    "candidates": some.candidates.to_arrow(),
                    "clicked": some.clicked.to_arrow(),
                }
            )

    def _blocks(self) -> Iterator[np.ndarray]:
        """Where non-clicks are drawn, no block spans two hours."""
        marks = [0, len(self.times)]
        if self.is_timed and not self.has_non_clicks:
            marks[1:1] = 1 + np.flatnonzero(np.diff(self.times.astype("datetime64[h]")))
        for start, stop in pairwise(marks):
            yield from (start + rows for rows in even_blocks(stop - start, BLOCK))

    def _with_non_clicks(self, some: Gathered, rows: np.ndarray) -> Gathered:
        """Drawn from what anyone clicked in the 24 hours up to the end of this one.

        Without times they are drawn from all news. A user gets none that they ever clicked.
        """
        offered = self.pool.rows
        if self.is_timed:
            end = self.times[rows[0]].astype("datetime64[h]") + HOUR
            first, last = self.clicks.offsets[self.times.searchsorted([end - 24 * HOUR, end])]
            offered = np.flatnonzero(np.bincount(self.clicks.values[first:last]))
        draws = np.random.default_rng(rows[0]).choice(offered, (len(rows), DRAWN_NON_CLICKS))
        drawn = Ragged.of_matrix(np.sort(draws))
        pairs = self._pairs(self.users[rows][drawn.owners], drawn.values)
        nearest = self.ever_clicked.take(self.ever_clicked.searchsorted(pairs), mode="clip")
        is_clicked = nearest == pairs
        is_repeat = (np.diff(drawn.values, prepend=-1) == 0) & (drawn.places > 0)
        drawn = drawn.filter(~is_clicked & ~is_repeat)
        own = some.candidates
        order = np.concatenate([own.owners, drawn.owners]).argsort(kind="stable")
        news = np.concatenate([own.values, drawn.values]).astype(np.int32)[order]
        candidates = Ragged(news, own.lengths + drawn.lengths)
        clicked = candidates.with_values(order < len(own.values))
        return replace(some, candidates=candidates, clicked=clicked)


def _require_one_time_each(
    gathered: Gathered, users: np.ndarray, numbers: np.ndarray, times: np.ndarray
) -> None:
    """An id may come again much later, as MIND's do. Within the hour, its rows just disagree."""
    if {"time", "impression_id"} <= set(gathered.keys.cells):
        order, is_apart = np.lexsort((times, numbers, users)), np.ones(len(users), bool)
        is_another = (np.diff(users[order]) != 0) | (np.diff(numbers[order]) != 0)
        is_apart[order[1:]] = is_another | (np.diff(times[order]) > HOUR)
        gathered.keys.require_all(
            is_apart,
            lambda row: (
                f"the rows of impression {gathered.keys.cell(row, 'impression_id')} have different "
                "times; give each the time at which the impression was shown"
            ),
        )
