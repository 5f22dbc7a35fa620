"""EBNR (Okura et al. 2017): a denoising autoencoder of the title, and a GRU over the history."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from slantlab.news.data import News, Vocabulary
from slantlab.news.models import layers
from slantlab.news.models.base import Recommender
from slantlab.news.models.settings import RecommenderSettings
from slantlab.nn.device import pick, put
from slantlab.nn.linear import Linear, linear, padded
from slantlab.nn.sequences import Sequences, softmaxes

CORRUPTION = 0.3
AUXILIARY_WEIGHT = 0.1


class EBNR(Recommender):
    reads = ("category",)
    reads_only_to_train = ("category",)

    def __init__(self, settings: RecommenderSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings.width)
        self.words = layers.Words(vocabulary, settings.dropout)
        self.encoder = Linear(self.words.width, settings.width)
        self.decoder = Linear(settings.width, self.words.width)
        self.user_encoder = layers.RecurrentUser(settings.width)

    def encode_news(self, news: News) -> Tensor:
        return self._encode(*self.words(layers.titles(news)))

    def _encode(self, table: Tensor, text: Sequences) -> Tensor:
        logits = table.new_zeros(len(text.items))
        if self.training:  # masking noise: a masked word gets no weight in the mean
            logits = -100.0 * (torch.rand_like(logits) < CORRUPTION)
        words, starts = put(text.items, table), put(text.sorted.offsets[:-1], table)
        weights = softmaxes(logits, text.owners, text.count)
        bags = functional.embedding_bag(
            words, table, starts, mode="sum", per_sample_weights=weights
        )
        return self.encoder(text.restore(bags)).tanh()

    def encode_users(self, table: Tensor, histories: Sequences, users: np.ndarray) -> Tensor:
        return self.user_encoder(table, histories)

    def training_loss(self, news: News, objective: Callable[[Tensor], Tensor]) -> Tensor:
        table, text = self.words(layers.titles(news))
        vectors = self._encode(table, text)
        loss = objective(vectors)
        auxiliary = self.reconstruction_loss(vectors, table, text)
        auxiliary = auxiliary + triplet_loss(vectors, news.numbers("category_number"))
        return loss + AUXILIARY_WEIGHT * auxiliary

    def reconstruction_loss(self, news: Tensor, table: Tensor, text: Sequences) -> Tensor:
        """Cross-entropy of the uncorrupted title's words among all words of the batch."""
        logits = linear(self.decoder(news), padded(table))[:, : len(table)]  # [news, words]
        likelihood = logits.log_softmax(1)
        return -pick(likelihood.flatten(), text.owners * len(table) + text.items).float().mean()


def triplet_loss(news: Tensor, categories: np.ndarray) -> Tensor:
    """log(1 + exp(h·h_other - h·h_same)): a news should be nearer to one of its own category."""
    order = torch.randperm(len(news)).numpy()
    order = order[categories[order].argsort(kind="stable")]
    same, other = np.roll(order, 1), order[torch.randperm(len(news)).numpy()]
    valid = (categories[order] == categories[same]) & (categories[order] != categories[other])
    margins = (pick(news, order) * (pick(news, other) - pick(news, same))).float().sum(1)
    return functional.softplus(margins).mul(put(valid, news)).sum() / max(valid.sum(), 1)
