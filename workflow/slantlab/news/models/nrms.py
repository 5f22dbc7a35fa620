"""NRMS (Wu et al. 2019): multi-head self-attention over title words and over the history."""

import numpy as np
from torch import Tensor

from slantlab.news.dataset import Corpus
from slantlab.news.models.base import Recommender, Size
from slantlab.news.models.layers import SelfAttentionEncoder, Words, titles
from slantlab.sequences import Sequences


class NRMS(Recommender):
    def __init__(self, corpus: Corpus, size: Size) -> None:
        super().__init__(size.width)
        self.titles = titles(corpus)
        self.words = Words(corpus, size.dropout, self.titles)
        self.news_encoder = SelfAttentionEncoder(self.words.width, size, size.dropout)
        self.user_encoder = SelfAttentionEncoder(size.width, size)

    def encode_news(self, news: np.ndarray) -> Tensor:
        return self.news_encoder(*self.words(self.titles.take(news)))

    def encode_users(self, table: Tensor, histories: Sequences, users: np.ndarray) -> Tensor:
        return self.user_encoder(table, histories)
