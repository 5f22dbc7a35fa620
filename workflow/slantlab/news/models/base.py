"""What a recommender is: a news encoder, a user encoder and a scorer."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from slantlab.device import full_precision, pick, put
from slantlab.news.batches import Batch
from slantlab.ragged import Ragged
from slantlab.sequences import Sequences

Descend = Callable[[str, Tensor], None]
Players = dict[str, tuple[list[nn.Parameter], float]]


@dataclass(frozen=True)
class Size:
    width: int
    heads: int
    attention_width: int
    dropout: float


class Histories(nn.Module):
    """Looks up each history's news vectors; an empty history reads one learned vector."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.cold_start = nn.Parameter(0.1 * torch.randn(1, width))

    def forward(self, news: Tensor, histories: Ragged) -> tuple[Tensor, Sequences]:
        distinct, rows = np.unique_inverse(histories.values)
        table = torch.cat([pick(news, distinct), self.cold_start.to(news.dtype)])
        return table, Sequences(histories.with_values(rows).fill_empty(len(distinct)))


class Recommender(nn.Module, ABC):
    def __init__(self, width: int) -> None:
        """`width` is that of a news vector."""
        super().__init__()
        self.histories = Histories(width)

    @abstractmethod
    def encode_news(self, news: np.ndarray) -> Tensor:
        """[news, width] for these rows of the corpus."""

    @abstractmethod
    def encode_users(self, table: Tensor, histories: Sequences, users: np.ndarray) -> Any:
        """What `match` takes, usually [users, width]. The histories' items are rows of `table`."""

    def match(self, users: Any, candidates: Tensor) -> Tensor:
        """[users, candidates], in full precision."""
        with full_precision(candidates):
            return products(users.float(), candidates.float())

    def encode_histories(self, news: Tensor, histories: Ragged, users: np.ndarray) -> Any:
        table, sequences = self.histories(news, histories)
        return self.encode_users(table, sequences, users)

    def sample_scores(self, users: Any, news: Tensor, batch: Batch) -> Tensor:
        """[samples, 1 + negatives]"""
        shown, columns = np.unique_inverse(batch.candidates)
        scores = self.match(users, pick(news, shown))
        return pick(scores, batch.impression).gather(1, put(columns, scores))

    def click_loss(self, news: Tensor, batch: Batch) -> Tensor:
        users = self.encode_histories(news, batch.histories, batch.users)
        return softmax_loss(self.sample_scores(users, news, batch))

    def players(self, learning_rate: float) -> Players:
        """Each optimizer's parameters and learning rate, by name."""
        return {"model": (list(self.parameters()), learning_rate)}

    def learn(self, batch: Batch, descend: Descend, epoch: float) -> dict[str, Tensor]:
        """One training step. Returns the figures for the training curve."""
        loss = self.click_loss(self.encode_news(batch.news), batch)
        descend("model", loss)
        return {"loss": loss}


def softmax_loss(scores: Tensor) -> Tensor:
    """Equation 5 of Wu et al. (2022); the click is column 0."""
    return -scores.log_softmax(1)[:, 0].mean()


def products(left: Tensor, right: Tensor) -> Tensor:
    """left @ right.T. On AMD processors oneDNN does it twice as fast as PyTorch's default."""
    if left.is_cpu and not torch.is_grad_enabled() and torch.backends.mkldnn.is_available():
        return functional.linear(left.to_mkldnn(), right).to_dense()
    return functional.linear(left, right)
