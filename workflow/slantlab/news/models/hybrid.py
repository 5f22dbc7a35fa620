"""`semantic`, plus what is known of each news by then: its click rate, exposure and age."""

import torch
from torch import Tensor

from slantlab.news.data import Vocabulary
from slantlab.news.models.popular import ClickRate
from slantlab.news.models.semantic import Gains, Semantic
from slantlab.news.models.settings import SemanticSettings


class Hybrid(Semantic):
    reads = (*Semantic.reads, "clicks")

    def __init__(self, settings: SemanticSettings, vocabulary: Vocabulary) -> None:
        super().__init__(settings, vocabulary)
        self.rate, self.recent_gains = ClickRate(vocabulary), Gains(rate=0.5, exposure=0, age=0)

    def score_recent(self, recent: Tensor) -> Tensor:
        displays, clicks, hours = recent.unbind(-1)
        signals = self.rate(displays, clicks), displays.log1p(), hours.log1p()
        return (torch.stack(signals, -1) * self.recent_gains()).sum(-1)
