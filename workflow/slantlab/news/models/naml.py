"""NAML (Wu et al. 2019): attention over four views of a news, then over the history."""

import numpy as np
import torch
from torch import Tensor, nn

from slantlab.news.dataset import Corpus
from slantlab.news.models import layers
from slantlab.news.models.base import Recommender, Size
from slantlab.sequences import Sequences


class NAML(Recommender):
    def __init__(self, corpus: Corpus, size: Size) -> None:
        super().__init__(size.width)
        self.titles, self.abstracts = layers.titles(corpus), corpus.lists("abstract_words")
        self.words = layers.Words(corpus, size.dropout, self.titles, self.abstracts)
        self.title_encoder = layers.CNNEncoder(self.words.width, size)
        self.abstract_encoder = layers.CNNEncoder(self.words.width, size)
        self.label_encoders = nn.ModuleList(
            nn.Sequential(
                layers.Label(corpus, column), nn.Linear(layers.LABEL_WIDTH, size.width), nn.ReLU()
            )
            for column in ("category", "subcategory")
        )
        self.view_attention = layers.AdditiveAttention(size.width, size.attention_width)
        self.user_encoder = layers.AttentiveUser(size.width, size.attention_width)

    def encode_news(self, news: np.ndarray) -> Tensor:
        views = [self.title_encoder(*self.words(self.titles.take(news)))]
        views += [encode(news) for encode in self.label_encoders]
        # An empty abstract is no view, so it takes no attention.
        with_abstract = np.flatnonzero(self.abstracts.lengths[news])
        views.append(self.abstract_encoder(*self.words(self.abstracts.take(news[with_abstract]))))
        owners = np.concatenate([np.tile(np.arange(len(news)), 3), with_abstract])
        return self.view_attention(torch.cat(views), owners, len(news))

    def encode_users(self, table: Tensor, histories: Sequences, users: np.ndarray) -> Tensor:
        return self.user_encoder.encode(table, histories)
