"""LSTUR (An et al. 2019): a GRU over the history, started from a long-term user embedding."""

import numpy as np
import torch
from torch import Tensor, nn

from slantlab.device import put
from slantlab.news.dataset import Corpus
from slantlab.news.models import layers
from slantlab.news.models.base import Recommender, Size
from slantlab.sequences import Sequences

MASK_PROBABILITY = 0.5


class LSTUR(Recommender):
    def __init__(self, corpus: Corpus, size: Size) -> None:
        super().__init__(width := size.width + 2 * layers.LABEL_WIDTH)
        self.titles = layers.titles(corpus)
        self.words = layers.Words(corpus, size.dropout, self.titles)
        self.title_encoder = layers.CNNEncoder(self.words.width, size)
        self.category = layers.Label(corpus, "category")
        self.subcategory = layers.Label(corpus, "subcategory")
        # Zero at first, so a user who is never trained on is the same as an unknown one.
        self.long_term = nn.Embedding.from_pretrained(
            torch.zeros(corpus.user_count, width), freeze=False, sparse=True
        )
        self.short_term = layers.RecurrentUser(width)

    def encode_news(self, news: np.ndarray) -> Tensor:
        title = self.title_encoder(*self.words(self.titles.take(news)))
        return torch.cat([title, self.category(news), self.subcategory(news)], 1).to(title.dtype)

    def encode_users(self, table: Tensor, histories: Sequences, users: np.ndarray) -> Tensor:
        user = put(users, table)
        kept = user >= 0
        if self.training:
            kept &= torch.rand(len(user), device=user.device) >= MASK_PROBABILITY
        return self.short_term(table, histories, self.long_term(user.clamp(min=0)) * kept[:, None])
