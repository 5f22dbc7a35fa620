"""What could have been recommended, and what was. Bias is the gap between the two."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from slantlab.news.attributes import Attribute
from slantlab.ragged import Ragged


@dataclass(frozen=True)
class Pool:
    """The news on offer, the same for every request. A news is its row in `news_ids`."""

    news_ids: pd.Index

    def __len__(self) -> int:
        return len(self.news_ids)

    @property
    def rows(self) -> np.ndarray:
        return np.arange(len(self))

    def mean(self, attribute: Attribute) -> float:
        """What a system without any lean would show."""
        return float(np.nanmean(attribute.values))


@dataclass(frozen=True)
class Lists:
    """One system's ranked news for each user, best first, and what that user had read before."""

    system: str
    user_ids: pd.Index
    news: Ragged
    histories: Ragged

    def __len__(self) -> int:
        return len(self.user_ids)

    def reaching(self, k: int) -> "Lists":
        """Those that have k news or more."""
        if len(rows := np.flatnonzero(self.news.lengths >= k)) == len(self):
            return self
        return Lists(
            self.system, self.user_ids[rows], self.news.take(rows), self.histories.take(rows)
        )

    def to_table(self, pool: Pool) -> pd.DataFrame:
        """`user_id news_id rank`"""
        return pd.DataFrame(
            {
                "user_id": self.user_ids[self.news.owners],
                "news_id": pool.news_ids[self.news.values],
                "rank": (self.news.places + 1).astype(np.int32),
            }
        )
