"""NRMS (Wu et al. 2019): multi-head self-attention over title words and over the history."""

import numpy as np
from torch import Tensor

from slantlab.news.data import News, Vocabulary
from slantlab.news.models.base import Recommender
from slantlab.news.models.layers import SelfAttentionEncoder, Words, titles
from slantlab.news.models.settings import RecommenderSettings
from slantlab.nn.sequences import Sequences


class NRMS(Recommender):
    def __init__(self, settings: RecommenderSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings.width)
        self.words = Words(vocabulary, settings.dropout)
        self.news_encoder = SelfAttentionEncoder(self.words.width, settings, settings.dropout)
        self.user_encoder = SelfAttentionEncoder(settings.width, settings, settings.user_dropout)

    def encode_news(self, news: News) -> Tensor:
        return self.news_encoder(*self.words(titles(news)))

    def encode_users(self, table: Tensor, histories: Sequences, users: np.ndarray) -> Tensor:
        return self.user_encoder(table, histories)
