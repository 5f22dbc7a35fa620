"""LSTUR (An et al. 2019): a GRU over the history, started from a long-term user embedding."""

import numpy as np
import torch
from torch import Tensor, nn

from slantlab.news.data import News, Vocabulary
from slantlab.news.models import layers
from slantlab.news.models.base import Recommender
from slantlab.news.models.settings import RecommenderSettings
from slantlab.nn.device import put
from slantlab.nn.sequences import Sequences

MASK_PROBABILITY = 0.5


class LSTUR(Recommender):
    reads = ("category", "subcategory", "users")

    def __init__(self, settings: RecommenderSettings, vocabulary: Vocabulary) -> None:
        super().__init__(width := settings.width + 2 * layers.LABEL_WIDTH)
        self.words = layers.Words(vocabulary, settings.dropout)
        self.title_encoder = layers.CNNEncoder(self.words.width, settings)
        self.category = layers.Label(vocabulary, "category")
        self.subcategory = layers.Label(vocabulary, "subcategory")
        # Zero at first, so a user who is never trained on is the same as an unknown one.
        self.long_term = nn.Embedding.from_pretrained(
            torch.zeros(len(vocabulary.names["users"]), width), freeze=False, sparse=True
        )
        self.short_term = layers.RecurrentUser(width)

    def encode_news(self, news: News) -> Tensor:
        title = self.title_encoder(*self.words(layers.titles(news)))
        return torch.cat([title, self.category(news), self.subcategory(news)], 1).to(title.dtype)

    def encode_users(self, table: Tensor, histories: Sequences, users: np.ndarray) -> Tensor:
        user = put(users, table)
        kept = user >= 0
        if self.training:
            kept &= torch.rand(len(user), device=user.device) >= MASK_PROBABILITY
        return self.short_term(table, histories, self.long_term(user.clamp(min=0)) * kept[:, None])
