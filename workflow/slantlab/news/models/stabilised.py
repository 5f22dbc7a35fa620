"""The debiased model with additions that steady its adversarial game.

The discriminator takes several steps to the model's one, and a second term, which needs no
opponent, penalises the bias of each user's soft top list. The presets add weight averaging and a
checkpoint rule that weighs validation bias.
"""

from typing import Any

import torch
from torch import Tensor

from slantlab.device import put
from slantlab.news.batches import Batch
from slantlab.news.dataset import Corpus
from slantlab.news.models.base import Size
from slantlab.news.models.debiased import Debiased

SAMPLED_NEWS = 768


class Stabilised(Debiased):
    def __init__(
        self,
        corpus: Corpus,
        size: Size,
        discriminator_steps: int,
        warmup: float,
        exposure_weight: float,
        **adversarial: Any,
    ) -> None:
        super().__init__(corpus, size, **adversarial)
        self.discriminator_steps, self.warmup = discriminator_steps, warmup
        self.exposure_weight, self.vader = exposure_weight, corpus.sentiment

    def debiasing_loss(
        self, adversarial: Tensor, text: Tensor, users: Tensor, batch: Batch, epoch: float
    ) -> Tensor:
        # From the whole corpus, as bias is measured: a batch's own news are the popular ones.
        news = torch.randint(len(self.vader), (SAMPLED_NEWS,)).numpy()
        gap = exposure_gap(self.match(users, self.encode_news(news)), put(self.vader[news], text))
        ramp = min(1, epoch / self.warmup) if self.warmup else 1
        return ramp * (self.exposure_weight * gap - self.alpha * adversarial)


def exposure_gap(scores: Tensor, sentiment: Tensor) -> Tensor:
    """The mean squared bias of soft top lists: softmaxes of standardised [users, news] scores.

    It multiplies the biases in two halves of the news. Squaring one would add its sampling
    variance, which a model lowers by recommending only neutral news.
    """
    halves = (scores / (scores.std(1, keepdim=True) + 1e-6)).unflatten(1, (2, -1))
    sentiment = sentiment.view(2, -1)
    biases = (halves.softmax(2) * (sentiment - sentiment.mean(1, keepdim=True))).sum(2)
    return (biases[:, 0] * biases[:, 1]).mean()
