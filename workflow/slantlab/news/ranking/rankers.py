"""Scores impressions and ranks the whole corpus, a block of users at a time."""

from abc import ABC, abstractmethod
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from slantlab.errors import InputError
from slantlab.io.progress import progress
from slantlab.news.activity import RecentClicks, ticks_of
from slantlab.news.data import Impressions, News, Requests, Vocabulary
from slantlab.news.models.base import Recommender
from slantlab.news.ranking.order import rising
from slantlab.nn.device import pick, put
from slantlab.ragged import Ragged, even_blocks

USER_BLOCK, NEWS_BLOCK = 256, 2048


class Ranker(ABC):
    """One scoring function, from which both accuracy and bias are measured."""

    @abstractmethod
    def scores(self, requests: Requests, news: np.ndarray | None = None) -> np.ndarray:
        """[requests, news], for the whole corpus unless some news are named."""

    def impression_scores(self, impressions: Impressions) -> np.ndarray:
        """A score for each of `impressions.candidates.values`."""
        scores = np.empty(len(impressions.candidates.values), np.float32)
        slots = impressions.candidates.with_values(np.arange(len(scores), dtype=np.int32))
        for rows in progress(self.blocks(impressions), "Scoring impressions"):
            block = impressions.take(rows)
            news, columns = np.unique_inverse(block.candidates.values)
            block_scores = self.scores(block, news)
            scores[slots.take(rows).values] = block_scores[block.candidates.owners, columns]
        return scores

    def top(
        self, requests: Requests, k: int, news: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """[requests, k] news, best first, and their scores. With fewer than k news, all of them."""
        blocks = (
            (rows, *_top_k(self.scores(requests.take(rows), news), k))
            for rows in progress(self.blocks(requests), "Ranking")
        )
        rows, best, scores = map(np.concatenate, zip(*blocks, strict=True))
        return (best if news is None else news[best])[rows.argsort()], scores[rows.argsort()]

    def lists(
        self, requests: Requests, k: int, news: np.ndarray | None = None, unread: bool = False
    ) -> Ragged:
        """Each request's top k, which may leave out what is in its history."""
        read = requests.histories
        best = Ragged.of_matrix(self.top(requests, k + unread * read.lengths.max(), news)[0])
        if not unread:
            return best
        pairs = ((each.owners << 32) + each.values for each in (best, read))
        return best.filter(~pd.Index(next(pairs)).isin(next(pairs))).first(k)

    def blocks(self, requests: Requests) -> list[np.ndarray]:
        order = self._order(requests)
        return [order[start : start + USER_BLOCK] for start in range(0, len(order), USER_BLOCK)]

    def _order(self, requests: Requests) -> np.ndarray:
        # Longest first, so that each block fits in the memory that the one before has freed.
        return (-requests.histories.lengths).argsort(kind="stable")


def _top_k(scores: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Of equal scores, the earlier column comes first."""
    k = min(k, scores.shape[1])
    best, values = (np.empty((len(scores), k), kind) for kind in (np.int32, scores.dtype))

    def fill(rows: np.ndarray) -> None:
        for number in rows:
            row = scores[number]
            if not np.isfinite(highest := np.partition(row, -k)[-k:]).all():
                raise InputError("the model gave a score that is not finite")
            reaching = np.flatnonzero(row >= highest[0])
            best[number] = reaching[rising(-row[reaching])[:k]]
            values[number] = row[best[number]]

    with ThreadPoolExecutor(threads := torch.get_num_threads()) as pool:
        list(pool.map(fill, np.array_split(np.arange(len(scores)), threads)))
    return best, values


class RandomRanker(Ranker):
    def __init__(self, news_count: int, seed: int) -> None:
        self.news_count, self.rng = news_count, np.random.default_rng(seed)

    def scores(self, requests: Requests, news: np.ndarray | None = None) -> np.ndarray:
        columns = self.news_count if news is None else len(news)
        return self.rng.random((len(requests), columns), np.float32)


class ModelRanker(Ranker):
    """A recommender's scores in full precision, from news vectors that are encoded once."""

    @torch.no_grad()
    def __init__(
        self,
        recommender: Recommender,
        vocabulary: Vocabulary,
        news: News,
        recent: RecentClicks | None = None,
    ) -> None:
        self.recent = recent
        self.recommender, self.vocabulary = recommender.eval(), vocabulary
        blocks = even_blocks(len(news), NEWS_BLOCK)
        encoded = [
            recommender.encode_news(news.take(rows)) for rows in progress(blocks, "Encoding")
        ]
        self.vectors: Tensor = torch.cat(encoded).float()

    @torch.no_grad()
    def scores(self, requests: Requests, news: np.ndarray | None = None) -> np.ndarray:
        candidates = self.vectors if news is None else pick(self.vectors, news)
        numbers = self.vocabulary.user_numbers(requests.user_ids)
        users = self.recommender.encode_histories(self.vectors, requests.histories, numbers)
        scores = self.recommender.match(users, candidates).cpu().numpy()
        if self.recommender.trimming is not None:
            scores += (candidates @ self.recommender.trimming).cpu().numpy()
        if self.recent:
            ticks = ticks_of(requests.times)
            rows = np.arange(len(candidates)) if news is None else news
            for tick in np.unique(ticks):
                known = put(self.recent.before(tick, rows), candidates)
                scores[ticks == tick] += self.recommender.score_recent(known).cpu().numpy()
        return scores

    def _order(self, requests: Requests) -> np.ndarray:
        """Requests of the same time share their click counts."""
        return requests.times.argsort(kind="stable") if self.recent else super()._order(requests)
