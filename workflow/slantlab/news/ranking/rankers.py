"""Scores impressions and ranks the whole corpus, a block of users at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from slantlab.errors import InputError
from slantlab.io.progress import progress
from slantlab.news.data import Impressions, News, Vocabulary
from slantlab.news.models.base import Recommender
from slantlab.nn.device import pick

USER_BLOCK, NEWS_BLOCK = 256, 2048


class Ranker(ABC):
    """One scoring function, from which both accuracy and bias are measured."""

    @abstractmethod
    def scores(self, requests: Impressions, news: np.ndarray | None = None) -> np.ndarray:
        """[requests, news], for the whole corpus unless some news are named."""

    def impression_scores(self, impressions: Impressions) -> np.ndarray:
        """A score for each of `impressions.candidates.values`."""
        scores = np.empty(len(impressions.candidates.values), np.float32)
        slots = impressions.candidates.with_values(np.arange(len(scores), dtype=np.int32))
        for rows, block in _blocks(impressions, "Scoring impressions"):
            news, columns = np.unique_inverse(block.candidates.values)
            block_scores = self.scores(block, news)
            scores[slots.take(rows).values] = block_scores[block.candidates.owners, columns]
        return scores

    def top(
        self, requests: Impressions, k: int, news: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """[requests, k] news, best first, and their scores. With fewer than k news, all of them."""
        blocks = (
            (rows, *_top_k(self.scores(block, news), k))
            for rows, block in _blocks(requests, "Ranking")
        )
        rows, best, scores = map(np.concatenate, zip(*blocks, strict=True))
        if not np.isfinite(scores).all():
            raise InputError("the model gave a score that is not finite")
        return (best if news is None else news[best])[rows.argsort()], scores[rows.argsort()]


def _top_k(scores: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    k = min(k, scores.shape[1])
    best = np.array([np.argpartition(row, -k)[-k:] for row in scores], np.int32)
    order = np.lexsort((best, -np.take_along_axis(scores, best, 1)))
    best = np.take_along_axis(best, order, 1)
    return best, np.take_along_axis(scores, best, 1)


def _blocks(requests: Impressions, label: str) -> Iterator[tuple[np.ndarray, Impressions]]:
    # Longest first, so that each block fits in the memory that the one before has freed.
    by_length = (-requests.histories.lengths).argsort(kind="stable")
    for start in progress(range(0, len(requests), USER_BLOCK), label):
        rows = by_length[start : start + USER_BLOCK]
        yield rows, requests.take(rows)


class RandomRanker(Ranker):
    def __init__(self, news_count: int, seed: int) -> None:
        self.news_count, self.rng = news_count, np.random.default_rng(seed)

    def scores(self, requests: Impressions, news: np.ndarray | None = None) -> np.ndarray:
        columns = self.news_count if news is None else len(news)
        return self.rng.random((len(requests), columns), np.float32)


class ModelRanker(Ranker):
    """A recommender's scores in full precision, from news vectors that are encoded once."""

    @torch.no_grad()
    def __init__(self, recommender: Recommender, vocabulary: Vocabulary, news: News) -> None:
        self.recommender, self.vocabulary = recommender.eval(), vocabulary
        blocks = np.array_split(np.arange(len(news)), -(-len(news) // NEWS_BLOCK))
        encoded = [
            recommender.encode_news(news.take(rows)) for rows in progress(blocks, "Encoding")
        ]
        self.vectors: Tensor = torch.cat(encoded).float()

    @torch.no_grad()
    def scores(self, requests: Impressions, news: np.ndarray | None = None) -> np.ndarray:
        candidates = self.vectors if news is None else pick(self.vectors, news)
        numbers = self.vocabulary.user_numbers(requests.user_ids)
        users = self.recommender.encode_histories(self.vectors, requests.histories, numbers)
        return self.recommender.match(users, candidates).cpu().numpy()
