"""The debiased model with additions that steady its adversarial game."""

from typing import Any

from torch import Tensor

from slantlab.device import put
from slantlab.news.batches import Batch
from slantlab.news.dataset import Corpus
from slantlab.news.models.base import Size
from slantlab.news.models.debiased import Debiased


class Stabilised(Debiased):
    def __init__(
        self,
        corpus: Corpus,
        size: Size,
        discriminator_steps: int,
        warmup: float,
        exposure_weight: float,
        sharpness: float = 2,
        **adversarial: Any,
    ) -> None:
        super().__init__(corpus, size, **adversarial)
        self.discriminator_steps, self.warmup = discriminator_steps, warmup
        self.exposure_weight, self.scores, self.sharpness = (
            exposure_weight,
            corpus.sentiment,
            sharpness,
        )

    def debiasing_loss(
        self, adversarial: Tensor, text: Tensor, users: Tensor, batch: Batch, epoch: float
    ) -> Tensor:
        gap = exposure_gap(
            self.match(users, text), put(self.scores[batch.news], text), self.sharpness
        )
        ramp = min(1, epoch / self.warmup) if self.warmup else 1
        return ramp * (self.exposure_weight * gap - self.alpha * adversarial)


def exposure_gap(scores: Tensor, sentiment: Tensor, sharpness) -> Tensor:
    """The mean squared bias of each user's soft top list among the batch's news."""
    weights = (sharpness * scores / (scores.std(1, keepdim=True) + 1e-6)).softmax(1)
    return (weights * (sentiment - sentiment.mean())).sum(1).square().mean()
