"""What a recommender is: a news encoder, a user encoder, and how the two are matched."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from slantlab.errors import InputError
from slantlab.news.data import News
from slantlab.news.models.settings import RecommenderSettings
from slantlab.nn.device import full_precision, pick
from slantlab.nn.sequences import Sequences
from slantlab.ragged import Ragged

PIECE = 4096  # candidates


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
    """A subclass is built from its settings and a `Vocabulary`, and holds no news of its own."""

    Settings: ClassVar[type[RecommenderSettings]] = RecommenderSettings
    reads: ClassVar[tuple[str, ...]] = ()
    reads_only_to_train: ClassVar[tuple[str, ...]] = ()  # so `recommend` does not ask for these

    def __init__(self, width: int) -> None:
        """`width` is that of a news vector."""
        super().__init__()
        self.width, self.histories = width, Histories(width)
        # If set, a news's vector times this is added to its score for every user.
        self.trimming: Tensor | None
        self.register_buffer("trimming", None)

    @abstractmethod
    def encode_news(self, news: News) -> Tensor:
        """[news, width]"""

    @abstractmethod
    def encode_users(self, table: Tensor, histories: Sequences, users: np.ndarray) -> Any:
        """What `match` takes, usually [users, width]. The histories' items are rows of `table`."""

    def match(self, users: Any, candidates: Tensor) -> Tensor:
        """[users, candidates], in full precision."""
        with full_precision(candidates):
            return products(users.float(), candidates.float())

    def score_recent(self, recent: Tensor) -> Tensor:
        """What a model that reads `clicks` adds to its scores, from `RecentClicks.before`."""
        raise NotImplementedError

    def encode_histories(self, news: Tensor, histories: Ragged, users: np.ndarray) -> Any:
        table, sequences = self.histories(news, histories)
        encoded = self.encode_users(table, sequences, users)
        if type(self).match is Recommender.match:
            self._require_rows("encode_users", encoded, len(histories))
        return encoded

    def training_loss(self, news: News, objective: Callable[[Tensor], Tensor]) -> Tensor:
        """The objective's loss on the news' vectors. Override this to add a loss of your own."""
        self._require_rows("encode_news", vectors := self.encode_news(news), len(news))
        return objective(vectors)

    def _require_rows(self, method: str, vectors: Tensor, count: int) -> None:
        if vectors.shape != (count, self.width):
            raise InputError(
                f"{type(self).__name__}.{method} must return the shape [{count}, {self.width}], "
                f"but gave {list(vectors.shape)}"
            )


def products(left: Tensor, right: Tensor) -> Tensor:
    """left @ right.T. On AMD processors oneDNN does it twice as fast as PyTorch's default."""
    if not left.is_cpu or torch.is_grad_enabled() or not torch.backends.mkldnn.is_available():
        return functional.linear(left, right)
    # In pieces, into NumPy's memory. glibc often fails to reuse a large block that PyTorch has
    # freed, so whole results could pile up to many gigabytes.
    result = torch.from_numpy(np.empty((len(left), len(right)), np.float32))
    left = left.to_mkldnn()
    for columns, rows in zip(result.split(PIECE, 1), right.split(PIECE), strict=True):
        columns.copy_(functional.linear(left, rows).to_dense())
    return result
