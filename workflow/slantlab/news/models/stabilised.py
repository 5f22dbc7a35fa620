"""The adversarial objective with additions that steady its game.

The discriminator takes several steps to the model's one, and a second term, which needs no
opponent, penalises the bias of each user's soft top list. The presets add weight averaging and a
checkpoint rule that weighs validation bias.
"""

import torch
from torch import Tensor

from slantlab.news.attributes import Attribute
from slantlab.news.data import News
from slantlab.news.models.adversarial import Adversarial
from slantlab.news.models.base import Recommender
from slantlab.news.models.settings import RecommenderSettings, StabilisedSettings
from slantlab.nn.device import put

SAMPLED_NEWS = 768


class Stabilised(Adversarial):
    settings: StabilisedSettings

    def __init__(
        self,
        recommender: Recommender,
        size: RecommenderSettings,
        settings: StabilisedSettings,
        news: News,
        attribute: Attribute,
    ) -> None:
        super().__init__(recommender, size, settings, news, attribute)
        self.discriminator_steps, self.attribute = settings.discriminator_steps, attribute

    def debiasing_loss(self, adversarial: Tensor, users: Tensor, epoch: float) -> Tensor:
        # From the whole corpus, as bias is measured: a batch's own news are the popular ones.
        rows = torch.randint(len(self.news), (SAMPLED_NEWS,)).numpy()
        scores = self.recommender.match(users, self.recommender.encode_news(self.news.take(rows)))
        gap = exposure_gap(scores, put(self.attribute.values[rows], scores))
        ramp = min(1, epoch / self.settings.warmup) if self.settings.warmup else 1
        return ramp * (self.settings.exposure_weight * gap - self.settings.alpha * adversarial)


def exposure_gap(scores: Tensor, values: Tensor) -> Tensor:
    """The mean squared bias of soft top lists: softmaxes of standardised [users, news] scores.

    It multiplies the biases in two halves of the news. Squaring one would add its sampling
    variance, which a model lowers by recommending only neutral news.
    """
    halves = (scores / (scores.std(1, keepdim=True) + 1e-6)).unflatten(1, (2, -1))
    values = values.view(2, -1)
    biases = (halves.softmax(2) * (values - values.mean(1, keepdim=True))).sum(2)
    return (biases[:, 0] * biases[:, 1]).mean()
