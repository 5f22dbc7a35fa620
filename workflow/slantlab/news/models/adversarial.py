"""Decomposed adversarial debiasing: equations 1-6 and Algorithm 1 of Wu et al. (2022).

The paper's recommender is NRMS and its attribute is sentiment; here both are arguments.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from slantlab.errors import InputError
from slantlab.news.attributes import Attribute
from slantlab.news.data import News
from slantlab.news.models.base import Histories, Recommender
from slantlab.news.models.layers import SelfAttentionEncoder
from slantlab.news.models.objective import Objective, Players, Step, softmax_loss
from slantlab.news.models.settings import AdversarialSettings, RecommenderSettings
from slantlab.news.training.batches import Batch
from slantlab.nn.device import pick, put
from slantlab.nn.linear import Linear
from slantlab.ragged import Ragged

CLASS_WIDTH = 256


class AttributeBranch(nn.Module):
    """h_s and u_b. They absorb users' taste in the attribute, and take no part in ranking."""

    def __init__(self, classes: int, size: RecommenderSettings) -> None:
        super().__init__()
        self.classes = nn.Parameter(0.05 * torch.randn(classes, CLASS_WIDTH))
        self.dense = Linear(CLASS_WIDTH, size.width)
        self.histories = Histories(size.width)
        self.user_encoder = SelfAttentionEncoder(size.width, size, size.user_dropout)

    def forward(self, classes: np.ndarray, histories: Ragged) -> tuple[Tensor, Tensor]:
        vectors = self.dense(self.classes).tanh()  # [classes, width]
        read = self.histories(vectors, histories.lookup(classes))
        return pick(vectors, classes), self.user_encoder(*read)


class Adversarial(Objective):
    """The recommender still ranks by u_d·h_t alone; only its training differs."""

    discriminator_steps = 1

    def __init__(
        self,
        recommender: Recommender,
        size: RecommenderSettings,
        settings: AdversarialSettings,
        news: News,
        attribute: Attribute,
    ) -> None:
        super().__init__(recommender, size, settings, news, attribute)
        if settings.decompose and type(recommender).match is not Recommender.match:
            raise InputError(
                f"{type(recommender).__name__} has no user vector to decompose; "
                "set `decompose: false`"
            )
        self.settings, self.classes = settings, attribute.classes()
        width, count = recommender.width, len(self.classes.levels)
        fitted = size.model_copy(update={"width": width, "heads": math.gcd(size.heads, width)})
        self.branch = AttributeBranch(count, fitted) if settings.decompose else None
        inner = settings.discriminator_width
        hidden = [Linear(width, inner), nn.Tanh()] if inner else []
        self.discriminator = nn.Sequential(*hidden, Linear(inner or width, count))  # equation 2

    def players(self, learning_rate: float) -> Players:
        own = [p for name, p in self.named_parameters() if not name.startswith("discriminator.")]
        adversary = list(self.discriminator.parameters())
        return {
            "model": (own, learning_rate),
            "discriminator": (adversary, self.settings.discriminator_rate),
        }

    def loss(self, text: Tensor, step: Step) -> Tensor:  # text is h_t: [news, width]
        batch = step.batch
        classes = put(self.classes.values[batch.news], text)
        weights = put(batch.news_weights(), text)
        for _ in range(self.discriminator_steps):
            guesses = self.discriminator(text.detach())
            step.descend("discriminator", adversarial_loss(guesses, classes, weights))
        guesses = self.discriminator(text)
        users = self.recommender.encode_histories(text, batch.histories, batch.users)  # u_d
        click, overlap = self.recommendation_losses(text, users, batch, weights)
        adversarial = adversarial_loss(guesses, classes, weights)
        step.metrics.update(
            loss=click,
            discriminator_loss=adversarial,
            discriminator_accuracy=(weights * (guesses.argmax(1) == classes)).sum(),
        )
        debiasing = self.debiasing_loss(adversarial, users, step.epoch)
        return click + debiasing + self.settings.beta * overlap  # equation 6

    def debiasing_loss(self, adversarial: Tensor, users: Tensor, epoch: float) -> Tensor:
        return -self.settings.alpha * adversarial

    def recommendation_losses(
        self, text: Tensor, users: Tensor, batch: Batch, weights: Tensor
    ) -> tuple[Tensor, Tensor]:
        """L_P, and the sum of the two orthogonality losses."""
        scores = self.sample_scores(users, text, batch)
        if self.branch is None:
            return softmax_loss(scores), scores.new_zeros(())
        biased_news, biased_users = self.branch(self.classes.values[batch.news], batch.histories)
        scores = scores + self.matches(biased_users, biased_news, batch)
        news_overlap = (weights * absolute_cosine(text, biased_news)).sum()
        user_overlap = pick(absolute_cosine(users, biased_users), batch.impression).mean()
        return softmax_loss(scores), news_overlap + user_overlap


def absolute_cosine(left: Tensor, right: Tensor) -> Tensor:
    """Equations 1 and 4."""
    return functional.cosine_similarity(left.float(), right.float()).abs()


def adversarial_loss(guesses: Tensor, classes: Tensor, weights: Tensor) -> Tensor:
    """Equation 3, averaged as in equation 6."""
    return (weights * functional.cross_entropy(guesses.float(), classes, reduction="none")).sum()
