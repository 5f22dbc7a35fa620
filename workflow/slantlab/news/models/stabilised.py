"""The adversarial objective with additions that steady its game, or take its place.

The discriminator takes several steps to the model's one. A second term, which needs no opponent,
penalises the bias of each user's soft top list. What that leaves in the real top lists is trimmed.
"""

import numpy as np
import torch
from torch import Tensor

from slantlab.news.attributes import Attribute
from slantlab.news.data import Impressions, News
from slantlab.news.models.adversarial import Adversarial
from slantlab.news.models.base import Recommender
from slantlab.news.models.settings import RecommenderSettings, StabilisedSettings
from slantlab.news.ranking.rankers import ModelRanker
from slantlab.news.ranking.tone import tone_direction
from slantlab.nn.device import put

SAMPLED_NEWS = 768
TRIM_USERS, TRIM_K, TRIM_DEPTH = 1000, 50, 2000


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
        if settings.trim:
            recommender.trimming = torch.zeros(recommender.width)

    def settle(self, ranker: ModelRanker, impressions: Impressions) -> None:
        """Adds to every score the multiple of the news's tone that levels training users' lists."""
        if (trimming := self.recommender.trimming) is None:
            return
        trimming.zero_()
        users = impressions.take(impressions.split_rows()[0]).sample_users(TRIM_USERS)
        news, scores = ranker.top(users, TRIM_DEPTH)
        vectors = ranker.vectors.cpu().numpy()
        direction = tone_direction(vectors, self.attribute.values)
        tones, k = (vectors @ direction)[news], min(TRIM_K, news.shape[1])
        high = 4 * scores.std(1).mean() / (tones.std() or 1)
        low = -high
        for _ in range(16):  # bias rises with the multiple, so bisect
            multiple = (low + high) / 2
            best = np.argpartition(-scores - multiple * tones, k - 1)[:, :k]
            is_negative = self.attribute.bias(np.take_along_axis(news, best, 1)) < 0
            low, high = (multiple, high) if is_negative else (low, multiple)
        trimming.copy_(put(multiple * direction, trimming))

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
