"""What a recommender is trained towards. This plain objective is to predict clicks."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from torch import Tensor, nn

from slantlab.news.attributes import Attribute
from slantlab.news.data import Impressions, News
from slantlab.news.models.base import Recommender
from slantlab.news.models.settings import ObjectiveSettings, RecommenderSettings
from slantlab.news.ranking.rankers import ModelRanker
from slantlab.news.training.batches import Batch
from slantlab.nn.device import pick, put

# A player is a set of parameters that one loss moves. This maps each player's name to its
# parameters and its learning rate.
Players = dict[str, tuple[list[nn.Parameter], float]]


@dataclass(frozen=True)
class Step:
    """`descend(player, loss)` updates that player. `metrics` go into the training curve."""

    batch: Batch
    epoch: float
    descend: Callable[[str, Tensor], None]
    metrics: dict[str, Tensor] = field(default_factory=dict)


class Objective(nn.Module):
    """Wraps a recommender for training. A subclass adds losses, parameters and players."""

    def __init__(
        self,
        recommender: Recommender,
        size: RecommenderSettings,
        settings: ObjectiveSettings,
        news: News,
        attribute: Attribute | None,
    ) -> None:
        super().__init__()
        self.recommender, self.news = recommender, news

    def players(self, learning_rate: float) -> Players:
        return {"model": (list(self.parameters()), learning_rate)}

    def settle(self, ranker: ModelRanker, impressions: Impressions) -> None:
        """Its last changes to the recommender, before that is validated and perhaps kept."""

    def learn(self, step: Step) -> None:
        news = self.news.take(step.batch.news)
        loss = self.recommender.training_loss(news, lambda vectors: self.loss(vectors, step))
        step.descend("model", loss)

    def loss(self, vectors: Tensor, step: Step) -> Tensor:
        """From the vectors of the batch's news."""
        batch = step.batch
        users = self.recommender.encode_histories(vectors, batch.histories, batch.users)
        step.metrics["loss"] = softmax_loss(self.sample_scores(users, vectors, batch))
        return step.metrics["loss"]

    def sample_scores(self, users: Any, vectors: Tensor, batch: Batch) -> Tensor:
        """[samples, 1 + negatives]"""
        scores = self.matches(users, vectors, batch)
        if batch.recent is None:
            return scores
        return scores + self.recommender.score_recent(put(batch.recent, scores))

    def matches(self, users: Any, vectors: Tensor, batch: Batch) -> Tensor:
        shown, columns = np.unique_inverse(batch.candidates)
        scores = self.recommender.match(users, pick(vectors, shown))
        return pick(scores, batch.impression).gather(1, put(columns, scores))


def softmax_loss(scores: Tensor) -> Tensor:
    """Equation 5 of Wu et al. (2022); the click is column 0."""
    return -scores.log_softmax(1)[:, 0].mean()
