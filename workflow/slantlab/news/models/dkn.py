"""DKN (Wang et al. 2018): a CNN over words and entities; the candidate weighs the history."""

import numpy as np
import torch
from torch import Tensor, nn

from slantlab.news.data import News, Vocabulary
from slantlab.news.models import layers
from slantlab.news.models.base import Recommender, products
from slantlab.news.models.settings import RecommenderSettings
from slantlab.nn.device import full_precision, pick, put
from slantlab.nn.linear import Linear
from slantlab.nn.sequences import MaxPooledCNN, Sequences, rows_of

WINDOWS = (1, 2, 3, 4)
CACHED_SCORES = 2**21


class DKN(Recommender):
    reads = ("entities",)

    def __init__(self, settings: RecommenderSettings, vocabulary: Vocabulary) -> None:
        filters = settings.width // len(WINDOWS)
        super().__init__(filters * len(WINDOWS))
        self.words = layers.Words(vocabulary, settings.dropout)
        self.entities = layers.Entities(vocabulary)
        width = self.entities.embedding_dim
        self.transform = nn.Sequential(Linear(width, width), nn.Tanh())
        self.cnn = MaxPooledCNN(self.words.width + width, filters, WINDOWS)

    def encode_news(self, news: News) -> Tensor:
        titles, count = layers.titles(news), self.entities.num_embeddings
        # Each distinct pair of a word and its entity is looked up once.
        pairs = (
            titles.values.astype(np.int64) * count
            + news.ragged("title_entities").fill_empty(0).values
        )
        distinct, rows = np.unique_inverse(pairs)
        word, entity = np.divmod(distinct, count)
        words = self.words.dropout(rows_of(self.words.vectors, word))
        entities = self.transform(self.entities.of(entity)) * put(entity > 0, words)[:, None]
        return self.cnn(torch.cat([words, entities], 1), Sequences(titles.with_values(rows)))

    def encode_users(
        self, table: Tensor, histories: Sequences, users: np.ndarray
    ) -> tuple[Tensor, Sequences]:
        return table, histories  # there is no user vector without a candidate

    def match(self, users: tuple[Tensor, Sequences], candidates: Tensor) -> Tensor:
        """(Σ a_i h_i)·c is Σ a_i (h_i·c), so the products h_i·c are all that is needed."""
        table, histories = users
        columns = []
        with full_precision(candidates):
            for some in candidates.float().split(max(256, CACHED_SCORES // len(table))):
                dots = pick(products(table.float(), some), histories.items)  # [items, candidates]
                rows = [(history_weights(block) * block).sum(1) for block in histories.blocks(dots)]
                columns.append(histories.restore(torch.cat(rows)))
        return torch.cat(columns, 1)


def history_weights(dots: Tensor) -> Tensor:  # [users, history, candidates]
    return dots.softmax(1)
