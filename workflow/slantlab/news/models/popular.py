"""The same list for everyone: the news with the highest click rate of late."""

import numpy as np
import torch
from torch import Tensor, nn

from slantlab.news.data import News, Vocabulary
from slantlab.news.models.base import Recommender
from slantlab.news.models.settings import RecommenderSettings
from slantlab.nn.sequences import Sequences

PRIOR_DISPLAYS = 20


class ClickRate(nn.Module):
    """The logarithm of a news's recent click rate, over the training log's.

    A news starts with some displays at that usual rate, so that one lucky click means little.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.usual = nn.Buffer(torch.tensor(vocabulary.pretrained["click_rate"]))

    def forward(self, displays: Tensor, clicks: Tensor) -> Tensor:
        return (clicks / self.usual / PRIOR_DISPLAYS).log1p() - (displays / PRIOR_DISPLAYS).log1p()


class Popular(Recommender):
    """Training only sets the scale of its scores, which changes no ranking."""

    reads = ("clicks",)

    def __init__(self, settings: RecommenderSettings, vocabulary: Vocabulary) -> None:
        super().__init__(width=1)
        self.rate, self.log_scale = ClickRate(vocabulary), nn.Parameter(torch.zeros(()))

    def encode_news(self, news: News) -> Tensor:
        return self.log_scale.new_zeros(len(news), 1)

    def encode_users(self, table: Tensor, histories: Sequences, users: np.ndarray) -> Tensor:
        return table.new_zeros(histories.count, 1)

    def score_recent(self, recent: Tensor) -> Tensor:
        return self.log_scale.exp() * self.rate(recent[..., 0], recent[..., 1])
