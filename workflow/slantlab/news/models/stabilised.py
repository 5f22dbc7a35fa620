"""The debiased model with additions that steady its adversarial game.

The discriminator takes several steps to the model's one, and a second term, which needs no
opponent, penalises each user's scores for following sentiment. The presets add weight averaging
and a checkpoint rule that weighs validation bias.
"""

from typing import Any

from torch import Tensor
from torch.nn import functional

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
        decorrelation: float,
        **adversarial: Any,
    ) -> None:
        super().__init__(corpus, size, **adversarial)
        self.discriminator_steps, self.warmup = discriminator_steps, warmup
        self.decorrelation, self.vader = decorrelation, corpus.sentiment

    def debiasing_loss(
        self, adversarial: Tensor, text: Tensor, users: Tensor, batch: Batch, epoch: float
    ) -> Tensor:
        following = squared_correlation(self.match(users, text), put(self.vader[batch.news], text))
        ramp = min(1, epoch / self.warmup) if self.warmup else 1
        return ramp * (self.decorrelation * following - self.alpha * adversarial)


def squared_correlation(scores: Tensor, sentiment: Tensor) -> Tensor:
    """The mean over users of r², between a user's scores [users, news] and the news' sentiment."""
    centred = scores - scores.mean(1, keepdim=True)
    return (
        functional.cosine_similarity(centred, (sentiment - sentiment.mean())[None]).square().mean()
    )
