"""Decomposed adversarial debiasing of NRMS: equations 1-6 and Algorithm 1 of Wu et al. (2022)."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from slantlab.device import pick, put
from slantlab.news.batches import Batch
from slantlab.news.dataset import Corpus
from slantlab.news.models.base import Descend, Histories, Players, Size, softmax_loss
from slantlab.news.models.layers import SelfAttentionEncoder
from slantlab.news.models.nrms import NRMS
from slantlab.news.sentiment import CLASSES, classify
from slantlab.ragged import Ragged

SENTIMENT_WIDTH = 256


class SentimentBranch(nn.Module):
    """h_s and u_b, which absorb users' taste in sentiment during training and are then dropped."""

    def __init__(self, size: Size) -> None:
        super().__init__()
        self.classes = nn.Parameter(0.05 * torch.randn(len(CLASSES), SENTIMENT_WIDTH))
        self.dense = nn.Linear(SENTIMENT_WIDTH, size.width)
        self.histories = Histories(size.width)
        self.user_encoder = SelfAttentionEncoder(size.width, size)

    def forward(self, classes: np.ndarray, histories: Ragged) -> tuple[Tensor, Tensor]:
        vectors = self.dense(self.classes).tanh()  # [5, width]
        read = self.histories(vectors, histories.with_values(classes[histories.values]))
        return pick(vectors, classes), self.user_encoder(*read)


class Debiased(NRMS):
    """Ranks as NRMS does, by u_d·h_t alone; only its training differs."""

    discriminator_steps = 1

    def __init__(
        self,
        corpus: Corpus,
        size: Size,
        alpha: float,
        beta: float,
        decompose: bool,
        discriminator_rate: float,
        discriminator_width: int,
    ) -> None:
        super().__init__(corpus, size)
        self.alpha, self.beta, self.discriminator_rate = alpha, beta, discriminator_rate
        self.classes = classify(corpus.sentiment)
        self.sentiment = SentimentBranch(size) if decompose else None
        hidden = (
            [nn.Linear(size.width, discriminator_width), nn.Tanh()] if discriminator_width else []
        )
        output = nn.Linear(discriminator_width or size.width, len(CLASSES))  # equation 2
        self.discriminator = nn.Sequential(*hidden, output)

    def players(self, learning_rate: float) -> Players:
        own = [p for name, p in self.named_parameters() if not name.startswith("discriminator.")]
        adversary = list(self.discriminator.parameters())
        return {
            "model": (own, learning_rate),
            "discriminator": (adversary, self.discriminator_rate),
        }

    def learn(self, batch: Batch, descend: Descend, epoch: float) -> dict[str, Tensor]:
        text = self.encode_news(batch.news)  # h_t: [news, width]
        classes, weights = put(self.classes[batch.news], text), put(batch.news_weights(), text)
        for _ in range(self.discriminator_steps):
            guesses = self.discriminator(text.detach())
            descend("discriminator", adversarial_loss(guesses, classes, weights))
        guesses = self.discriminator(text)
        users = self.encode_histories(text, batch.histories, batch.users)  # u_d
        click, overlap = self.recommendation_losses(text, users, batch, weights)
        adversarial = adversarial_loss(guesses, classes, weights)
        debiasing = self.debiasing_loss(adversarial, text, users, batch, epoch)
        descend("model", click + debiasing + self.beta * overlap)  # equation 6
        accuracy = (weights * (guesses.argmax(1) == classes)).sum()
        return {
            "loss": click,
            "discriminator_loss": adversarial,
            "discriminator_accuracy": accuracy,
        }

    def debiasing_loss(
        self, adversarial: Tensor, text: Tensor, users: Tensor, batch: Batch, epoch: float
    ) -> Tensor:
        return -self.alpha * adversarial

    def recommendation_losses(
        self, text: Tensor, users: Tensor, batch: Batch, weights: Tensor
    ) -> tuple[Tensor, Tensor]:
        """L_P, and the sum of the two orthogonality losses."""
        scores = self.sample_scores(users, text, batch)
        if self.sentiment is None:
            return softmax_loss(scores), scores.new_zeros(())
        sentiment, biased_users = self.sentiment(self.classes[batch.news], batch.histories)
        scores = scores + self.sample_scores(biased_users, sentiment, batch)
        news_overlap = (weights * absolute_cosine(text, sentiment)).sum()
        user_overlap = pick(absolute_cosine(users, biased_users), batch.impression).mean()
        return softmax_loss(scores), news_overlap + user_overlap


def absolute_cosine(left: Tensor, right: Tensor) -> Tensor:
    """Equations 1 and 4."""
    return functional.cosine_similarity(left.float(), right.float()).abs()


def adversarial_loss(guesses: Tensor, classes: Tensor, weights: Tensor) -> Tensor:
    """Equation 3, averaged as in equation 6."""
    return (weights * functional.cross_entropy(guesses.float(), classes, reduction="none")).sum()
