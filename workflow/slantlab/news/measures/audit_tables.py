"""An audit's tables: every system, attribute and K, before and after re-ranking."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from slantlab.io.results import Results
from slantlab.news.attributes import Attribute
from slantlab.news.measures import lists as tables
from slantlab.news.measures.exposure import Exposure
from slantlab.news.measures.reranking import costs, rerank, too_short
from slantlab.news.pools import Lists, Pool
from slantlab.news.ranking.balance import Balancer
from slantlab.stats import holm


@dataclass(frozen=True)
class Measuring:
    """The first attribute is sentiment. Its profile and the topics are taken at `focus` alone."""

    pool: Pool
    attributes: list[Attribute]
    ks: list[int]
    focus: int
    weights: str

    def tables(self, lists: Lists, topics: Attribute) -> Results:
        sentiment, bias, summaries, daily = self.attributes[0], [], [], []
        numbers = [each for each in self.attributes if not each.levels]
        for top in self._tops(lists):
            bias.append(tables.bias_table(top, sentiment))
            summaries.append(tables.measure_lists(top, self.attributes))
            daily += [tables.daily_table(top, each) for each in numbers if lists.times is not None]
            if top.k == self.focus:
                users = top.against_history(sentiment)
                summaries.append(tables.profile_table(top, sentiment, users))
                shares = tables.topics_by_system(top, topics, sentiment)
        measures, differences = tables.Summary.concatenate(summaries)
        return {
            "bias": _stack(bias).assign(weights=self.weights),
            "measures": _stack([measures]),
            "differences": _corrected(differences),
            "daily": _stack(daily) if daily else pd.DataFrame(),
            "topics": shares,
            "users": users,
        }

    def reranking(self, lists: Lists, balancer: Balancer) -> Results:
        balanced, former = rerank(lists, self.pool, balancer)
        bias, measures, cost = [], [], []
        for top in self._tops(balanced):
            bias.append(tables.bias_table(top, self.attributes[0]))
            measures.append(tables.measure_lists(top, self.attributes).measures)
            cost.append(tables.summarise(top, "", costs(top, lists, former)).measures)
        del top
        return {
            "reranked_bias": _stack(bias).assign(weights=self.weights),
            "reranked_measures": _stack(measures),
            "reranked_cost": _stack(cost).drop(columns=["attribute", "level", "p_value"]),
            "too_short": too_short(lists, self.pool, balancer, self.ks),
            "reranked": balanced.to_table(self.pool).assign(original_rank=former.values + 1),
        }

    def _tops(self, lists: Lists) -> Iterator[Exposure]:
        return (Exposure(lists, self.pool, k, self.weights) for k in self.ks)


def _stack(parts: list[pd.DataFrame]) -> pd.DataFrame:
    """With each system's rows together."""
    table = pd.concat(parts)
    return table.take(np.argsort(pd.factorize(table["system"])[0], stable=True)).reset_index(
        drop=True
    )


def _corrected(differences: pd.DataFrame) -> pd.DataFrame:
    """`p_holm` allows for a measure's pairs of systems, and for its levels."""
    table = differences.dropna(subset="difference").reset_index(drop=True)
    families = table.groupby(["attribute", "k", "measure"])["p_value"]
    table.insert(table.columns.get_loc("p_value") + 1, "p_holm", families.transform(holm))
    return table
