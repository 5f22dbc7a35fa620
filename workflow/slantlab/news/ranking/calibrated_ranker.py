"""The `calibrated` model: any trained model's ranking, balanced within the request's pool."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from slantlab.io.progress import progress
from slantlab.news.attributes import Attribute
from slantlab.news.data import Impressions, Requests
from slantlab.news.live import HOUR, by_hour
from slantlab.news.models.settings import CalibrationSettings
from slantlab.news.pools import Pool
from slantlab.news.ranking.balance import Aim, Balancer, aspects
from slantlab.news.ranking.order import rising
from slantlab.news.ranking.rankers import USER_BLOCK, ModelRanker, Ranker
from slantlab.news.ranking.tone import tone_direction
from slantlab.news.spans import Spans
from slantlab.ragged import Ragged, even_blocks

DEPTH = 5000  # a top list is balanced from this many of the base model's best news
BLOCK_CELLS = 2**21


class CalibratedRanker(Ranker):
    """Sees the attributes' values and the base model's output, and never a click of its own.

    `attributes` are those of `settings.balance`. `live` is the pool that impressions came from.
    """

    def __init__(
        self,
        base: ModelRanker,
        attributes: Sequence[Attribute],
        live: Pool,
        settings: CalibrationSettings,
    ) -> None:
        vectors = base.vectors.cpu().numpy()
        aims = [
            Aim(aspect)
            for each in attributes
            for aspect in (
                sentiment_aspects(each, vectors, settings)
                if each.name == "sentiment"
                else aspects(each)
            )
        ]
        self.base, self.live = base, live
        self.balancer = Balancer(live.news_ids, aims, settings.strength)

    def scores(self, requests: Requests, news: np.ndarray | None = None) -> np.ndarray:
        """The base model's. Balancing changes a whole ranking, and not a news's own score."""
        return self.base.scores(requests, news)

    def lists(
        self, requests: Requests, k: int, news: np.ndarray | None = None, unread: bool = False
    ) -> Ragged:
        offered = Spans.of(Ragged.of_matrix((self.live.rows if news is None else news)[None]))
        blocks, parts = self.base.blocks(requests), []
        for rows in progress(blocks, "Balancing"):
            ranked = self.base.lists(requests.take(rows), max(DEPTH, 10 * k), news, unread)
            former = self.balancer.orders(ranked, offered).first(k)
            parts.append(
                former.with_values(ranked.values[former.values + ranked.offsets[former.owners]])
            )
        return Ragged.concatenate(parts).take(np.concatenate(blocks).argsort())

    def impression_scores(self, impressions: Impressions) -> np.ndarray:
        """Minus a candidate's place in the balanced ranking of its pool.

        That pool is the request's own candidates and the live pool of the hour before, since the
        rest of this hour is still to come.
        """
        scores = np.empty(len(impressions.candidates.values), np.float32)
        slots = impressions.candidates.with_values(np.arange(len(scores), dtype=np.int32))
        for hour, earlier in progress([*by_hour(self.live, impressions.times - HOUR)], "Balancing"):
            size = np.clip(BLOCK_CELLS // (1 + len(earlier)), 1, USER_BLOCK)
            for rows in (hour[block] for block in even_blocks(len(hour), size)):
                scores[slots.take(rows).values] = -self._places(impressions.take(rows), earlier)
        return scores

    def _places(self, impressions: Impressions, earlier: np.ndarray) -> np.ndarray:
        shown = impressions.candidates
        news = np.union1d(earlier, shown.values)
        own = shown.owners, news.searchsorted(shown.values)
        is_offered = np.tile(np.isin(news, earlier), (len(shown), 1))
        is_offered[own] = True
        order = rising(np.where(is_offered, -self.scores(impressions, news), np.inf))
        lengths = is_offered.sum(1)
        columns = Ragged(order[np.arange(len(news)) < lengths[:, None]], lengths)
        ranked = columns.lookup(news)
        former = self.balancer.orders(ranked, Spans.of(ranked))
        places, owners = np.empty(is_offered.shape, np.int32), former.owners
        places[owners, order[owners, former.values]] = former.places
        return places[own]


def sentiment_aspects(
    sentiment: Attribute, vectors: np.ndarray, settings: CalibrationSettings
) -> list[Attribute]:
    """Its mean and its strata, and those of the tone. Equal values stay in one stratum."""
    numbers = [sentiment]
    if settings.by_tone:
        tones = vectors @ tone_direction(vectors, sentiment.values)
        numbers.append(replace(sentiment, values=tones.astype(float)))
    quantiles = ((pd.Series(each.values).rank() - 0.5) / len(vectors) for each in numbers)
    strata = (
        Attribute.of_labels(sentiment.name, (settings.strata * each).astype(int))
        for each in quantiles
    )
    return [aspect for pair in zip(numbers, strata, strict=True) for aspect in pair]
