"""NAML (Wu et al. 2019): attention over four views of a news, then over the history."""

import numpy as np
import torch
from torch import Tensor, nn

from slantlab.news.data import News, Vocabulary
from slantlab.news.models import layers
from slantlab.news.models.base import Recommender
from slantlab.news.models.settings import RecommenderSettings
from slantlab.nn.linear import Linear
from slantlab.nn.sequences import Sequences


class NAML(Recommender):
    reads = ("abstract", "category", "subcategory")

    def __init__(self, settings: RecommenderSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings.width)
        self.words = layers.Words(vocabulary, settings.dropout)
        self.title_encoder = layers.CNNEncoder(self.words.width, settings)
        self.abstract_encoder = layers.CNNEncoder(self.words.width, settings)
        self.label_encoders = nn.ModuleList(
            nn.Sequential(
                layers.Label(vocabulary, column),
                Linear(layers.LABEL_WIDTH, settings.width),
                nn.ReLU(),
            )
            for column in ("category", "subcategory")
        )
        self.view_attention = layers.AdditiveAttention(settings.width, settings.attention_width)
        self.user_encoder = layers.AttentiveUser(settings.width, settings.attention_width)

    def encode_news(self, news: News) -> Tensor:
        views = [self.title_encoder(*self.words(layers.titles(news)))]
        views += [encode(news) for encode in self.label_encoders]
        # An empty abstract is no view, so it takes no attention.
        abstracts = news.ragged("abstract_words")
        with_abstract = np.flatnonzero(abstracts.lengths)
        views.append(self.abstract_encoder(*self.words(abstracts.take(with_abstract))))
        owners = np.concatenate([np.tile(np.arange(len(news)), 3), with_abstract])
        return self.view_attention(torch.cat(views), owners, len(news))

    def encode_users(self, table: Tensor, histories: Sequences, users: np.ndarray) -> Tensor:
        return self.user_encoder.encode(table, histories)
