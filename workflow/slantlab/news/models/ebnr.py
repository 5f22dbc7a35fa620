"""EBNR (Okura et al. 2017): a denoising autoencoder of the title, and a GRU over the history."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from slantlab.device import pick, put
from slantlab.news.batches import Batch
from slantlab.news.dataset import Corpus
from slantlab.news.models import layers
from slantlab.news.models.base import Descend, Recommender, Size
from slantlab.sequences import Sequences, weighted_sums

CORRUPTION = 0.3
AUXILIARY_WEIGHT = 0.1


class EBNR(Recommender):
    def __init__(self, corpus: Corpus, size: Size) -> None:
        super().__init__(size.width)
        self.titles, self.categories = layers.titles(corpus), corpus.numbers("category_number")
        self.words = layers.Words(corpus, size.dropout, self.titles)
        self.encoder = nn.Linear(self.words.width, size.width)
        self.decoder = nn.Linear(size.width, self.words.width)
        self.user_encoder = layers.RecurrentUser(size.width)

    def encode_news(self, news: np.ndarray) -> Tensor:
        return self._encode(*self.words(self.titles.take(news)))

    def _encode(self, table: Tensor, text: Sequences) -> Tensor:
        logits = table.new_zeros(len(text.items))
        if self.training:  # masking noise: a masked word gets no weight in the mean
            logits = -100.0 * (torch.rand_like(logits) < CORRUPTION)
        bag = weighted_sums(pick(table, text.items), logits, text.owners, text.count)
        return self.encoder(bag).tanh()

    def encode_users(self, table: Tensor, histories: Sequences, users: np.ndarray) -> Tensor:
        return self.user_encoder(table, histories)

    def learn(self, batch: Batch, descend: Descend, epoch: float) -> dict[str, Tensor]:
        table, text = self.words(self.titles.take(batch.news))
        news = self._encode(table, text)
        loss = self.click_loss(news, batch)
        auxiliary = self.reconstruction_loss(news, table, text)
        auxiliary = auxiliary + triplet_loss(news, self.categories[batch.news])
        descend("model", loss + AUXILIARY_WEIGHT * auxiliary)
        return {"loss": loss}

    def reconstruction_loss(self, news: Tensor, table: Tensor, text: Sequences) -> Tensor:
        """Cross-entropy of the uncorrupted title's words among all words of the batch."""
        likelihood = (self.decoder(news) @ table.T).log_softmax(1)  # [news, words]
        return -pick(likelihood.flatten(), text.owners * len(table) + text.items).float().mean()


def triplet_loss(news: Tensor, categories: np.ndarray) -> Tensor:
    """log(1 + exp(h·h_other - h·h_same)): a news should be nearer to one of its own category."""
    order = torch.randperm(len(news)).numpy()
    order = order[categories[order].argsort(kind="stable")]
    same, other = np.roll(order, 1), order[torch.randperm(len(news)).numpy()]
    valid = (categories[order] == categories[same]) & (categories[order] != categories[other])
    margins = (pick(news, order) * (pick(news, other) - pick(news, same))).float().sum(1)
    return functional.softplus(margins).mul(put(valid, news)).sum() / max(valid.sum(), 1)
