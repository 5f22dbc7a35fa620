"""Scores impressions and ranks the whole corpus, a block of users at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from slantlab.device import pick
from slantlab.news.dataset import Impressions
from slantlab.news.models.base import Recommender
from slantlab.progress import progress

USER_BLOCK, NEWS_BLOCK = 256, 2048


class Ranker(ABC):
    """One scoring function, from which both accuracy and bias are measured."""

    @abstractmethod
    def scores(self, log: Impressions, news: np.ndarray | None = None) -> np.ndarray:
        """[impressions, news], for the whole corpus unless some news are named."""

    def impression_scores(self, log: Impressions) -> np.ndarray:
        """A score for each of `log.candidates.values`."""
        scores = np.empty(len(log.candidates.values), np.float32)
        slots = log.candidates.with_values(np.arange(len(scores), dtype=np.int32))
        for rows, block in _blocks(log, "Scoring impressions"):
            news, columns = np.unique_inverse(block.candidates.values)
            scores[slots.take(rows).values] = self.scores(block, news)[
                block.candidates.owners, columns
            ]
        return scores

    def top(self, log: Impressions, k: int) -> np.ndarray:
        """[impressions, k] news, best first; the whole corpus if it is smaller than k."""
        rows, lists = zip(
            *((r, top_k(self.scores(b), k)) for r, b in _blocks(log, "Ranking")), strict=True
        )
        return np.concatenate(lists)[np.concatenate(rows).argsort()]


def top_k(scores: np.ndarray, k: int) -> np.ndarray:
    k = min(k, scores.shape[1])
    best = np.array([np.argpartition(row, -k)[-k:] for row in scores], np.int32)
    order = np.lexsort((best, -np.take_along_axis(scores, best, 1)))
    return np.take_along_axis(best, order, 1)


def _blocks(log: Impressions, label: str) -> Iterator[tuple[np.ndarray, Impressions]]:
    # Longest first, so that each block fits in the memory that the one before has freed.
    by_length = (-log.histories.lengths).argsort(kind="stable")
    for start in progress(range(0, len(log), USER_BLOCK), label):
        rows = by_length[start : start + USER_BLOCK]
        yield rows, log.take(rows)


class ModelRanker(Ranker):
    """A model's scores in full precision, from news vectors that are encoded once."""

    def __init__(self, model: Recommender, news_count: int) -> None:
        self.model = model.eval()
        blocks = np.array_split(np.arange(news_count), -(-news_count // NEWS_BLOCK))
        with torch.no_grad():
            self.news: Tensor = torch.cat([model.encode_news(block) for block in blocks]).float()

    @torch.no_grad()
    def scores(self, log: Impressions, news: np.ndarray | None = None) -> np.ndarray:
        candidates = self.news if news is None else pick(self.news, news)
        users = self.model.encode_histories(self.news, log.histories, log.users)
        return self.model.match(users, candidates).cpu().numpy()
