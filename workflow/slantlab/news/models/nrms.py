"""NRMS (Wu et al. 2019): multi-head self-attention over title words and over the history."""

import numpy as np
from torch import Tensor

from slantlab.news.data import News, Vocabulary
from slantlab.news.models.base import Recommender
from slantlab.news.models.layers import SelfAttentionEncoder, Words, titles
from slantlab.news.models.settings import Size
from slantlab.nn.sequences import Sequences


class NRMS(Recommender):
    def __init__(self, size: Size, vocabulary: Vocabulary) -> None:
        super().__init__(size.width)
        self.words = Words(vocabulary, size.dropout)
        self.news_encoder = SelfAttentionEncoder(self.words.width, size, size.dropout)
        self.user_encoder = SelfAttentionEncoder(size.width, size)

    def encode_news(self, news: News) -> Tensor:
        return self.news_encoder(*self.words(titles(news)))

    def encode_users(self, table: Tensor, histories: Sequences, users: np.ndarray) -> Tensor:
        return self.user_encoder(table, histories)
