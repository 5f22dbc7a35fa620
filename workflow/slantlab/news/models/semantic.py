"""A recommender over a text model's frozen title vectors.

It starts as the cosine between a title and the mean of the history, and learns little more: how
much a shared category counts, which news appeal to everyone, and a small shift of the vectors.
"""

import math
from collections.abc import Callable
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from slantlab.news.data import News, Vocabulary
from slantlab.news.models.base import Recommender
from slantlab.news.models.settings import SemanticSettings
from slantlab.nn.device import put
from slantlab.nn.sequences import Sequences

SHIFT_RANK = 32


class Gains(nn.Module):
    """A few learned factors. They must move further than a weight, so Adam steps their tenths."""

    def __init__(self, **starts: float) -> None:
        super().__init__()
        self.tenths = nn.Parameter(torch.tensor([*starts.values()]) / 10)

    def forward(self) -> Tensor:
        return 10 * self.tenths


class Semantic(Recommender):
    """A news vector is [its title, its category as one-hot, its appeal]."""

    Settings = SemanticSettings
    reads: ClassVar[tuple[str, ...]] = ("vectors", "category")

    def __init__(self, settings: SemanticSettings, vocabulary: Vocabulary) -> None:
        mean, categories = vocabulary.pretrained["mean_title"], len(vocabulary.names["category"])
        self.parts = [len(mean), categories, 1]
        super().__init__(sum(self.parts))
        self.settings = settings
        self.histories.cold_start.requires_grad_(False).zero_()  # without a history, appeal decides
        self.mean_title = nn.Buffer(torch.tensor(mean))
        self.narrow = nn.Linear(len(mean), SHIFT_RANK, bias=False)
        self.widen = nn.Linear(SHIFT_RANK, len(mean), bias=False)
        nn.init.normal_(self.narrow.weight, std=1 / math.sqrt(len(mean)))
        nn.init.zeros_(self.widen.weight)
        self.appeal = nn.Parameter(torch.zeros(len(mean) + categories))
        self.gains = Gains(title=3, category=0.5)

    def encode_news(self, news: News) -> Tensor:
        given = put(news.numbers("title_vector"), self.appeal)
        # What all titles have in common would make every pair look alike. A blank one stays zero.
        titles = functional.normalize(given - self.mean_title) * given.any(1, keepdim=True)
        shifted = functional.normalize(titles + self.widen(self.narrow(titles)))
        numbers = put(news.numbers("category_number"), given)
        categories = functional.one_hot(numbers, self.parts[1]) * (numbers > 0)[:, None]
        appeal = torch.cat([titles, categories], 1) @ self.appeal
        return torch.cat([shifted, categories, appeal[:, None]], 1)

    def encode_users(self, table: Tensor, histories: Sequences, users: np.ndarray) -> Tensor:
        items, starts = (put(x, table) for x in (histories.items, histories.sorted.offsets[:-1]))
        sums = histories.restore(functional.embedding_bag(items, table, starts, mode="sum"))
        *tastes, appeal = sums.split(self.parts, 1)
        scaled = (
            gain * functional.normalize(taste, eps=0.1)
            for gain, taste in zip(self.gains(), tastes, strict=True)
        )
        return torch.cat([*scaled, torch.ones_like(appeal)], 1)

    def training_loss(self, news: News, objective: Callable[[Tensor], Tensor]) -> Tensor:
        shift = (self.widen.weight.T @ self.widen.weight) * (
            self.narrow.weight @ self.narrow.weight.T
        )
        size = self.appeal.square().sum() + shift.sum()
        return super().training_loss(news, objective) + self.settings.penalty * size
