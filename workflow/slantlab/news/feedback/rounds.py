"""Rounds of showing, clicking and learning again.

All chance comes from the seed and the round's number. So a simulation can stop and go on, and the
conditions of one seed see the same pools.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from slantlab.news.data import Impressions, Requests
from slantlab.news.feedback.readers import Readers
from slantlab.news.measures.exposure import Exposure
from slantlab.news.measures.lists import bias_table
from slantlab.news.numbering import HISTORY_CLICKS
from slantlab.news.pools import Lists, Pool, Spells
from slantlab.news.ranking.rankers import Ranker
from slantlab.ragged import Ragged

SHOWN, POOL = 20, 2000
# A round is a day. Its readers come in waves, so that a model of recent clicks has some to read.
WAVES, BETWEEN_WAVES = 6, np.timedelta64(2, "h")
START, DAY = np.datetime64("2000-01-01", "s"), np.timedelta64(1, "D")


@dataclass
class Simulation:
    """`population` are the readers with their original histories. `rounds` is the log so far."""

    readers: Readers
    population: Requests
    seed: int
    rounds: list[Impressions] = field(default_factory=list)

    def pool(self, number: int) -> np.ndarray:
        """Drawn from the corpus afresh for each round."""
        count = len(self.readers.traits.vectors)
        size = min(POOL, max(count // 3, min(count, 2 * SHOWN)))
        return np.sort(np.random.default_rng([self.seed, 0, number]).choice(count, size, False))

    def play(self, ranker_after: Callable[[list[Impressions]], Ranker]) -> None:
        """One more round. The argument gives a ranker that knows of the round's earlier waves."""
        requests = self._requests()
        waves: list[Impressions] = []
        pool = self.pool(len(self.rounds))
        rng = np.random.default_rng([self.seed, 1, len(self.rounds)])
        for time in np.unique(requests.times):
            wave = requests.take(rows := np.flatnonzero(requests.times == time))
            shown = ranker_after(waves).lists(wave, SHOWN, pool, unread=True)
            clicked = self.readers.clicks(self.population.histories.take(rows), shown, rng)
            waves.append(Impressions(wave.user_ids, wave.histories, wave.times, shown, clicked))
        self.rounds.append(Impressions.concatenate(waves))

    def replay(self, shown: Ragged, clicked: Ragged) -> None:
        """A round that was played before."""
        asked = self._requests()
        self.rounds.append(
            Impressions(asked.user_ids, asked.histories, asked.times, shown, clicked)
        )

    def _requests(self) -> Requests:
        """The next round's, whose histories end in the last round's clicks."""
        count, histories = len(self.population), self.population.histories
        if self.rounds:
            last = self.rounds[-1]
            both = last.histories, last.candidates.filter(last.clicked.values)
            order = np.concatenate([each.owners for each in both]).argsort(kind="stable")
            news = np.concatenate([each.values for each in both])[order]
            histories = Ragged(news, both[0].lengths + both[1].lengths).last(HISTORY_CLICKS)
        times = START + len(self.rounds) * DAY + np.arange(count) * WAVES // count * BETWEEN_WAVES
        return replace(self.population, histories=histories, times=times)

    def measures(self) -> Iterator[dict[str, float]]:
        """Of each round, against its pool. Intervals are over readers."""
        sentiment = self.readers.traits.sentiment
        for number, played in enumerate(self.rounds):
            news = self.pool(number)
            opens = np.full(len(news), START + number * DAY)
            pool = Pool(pd.RangeIndex(len(sentiment.values)), Spells(news, opens, opens + DAY))
            shown, clicked = (
                Exposure(Lists.of(played, each), pool, SHOWN)
                for each in (played.candidates, played.candidates.filter(played.clicked.values))
            )
            bias = bias_table(shown, sentiment).iloc[0]
            yield {
                "round": number + 1,
                **bias[["bias", "bias_low", "bias_high", "user_bias"]],
                "clicked_bias": np.nanmean(clicked.gaps(sentiment)),
                **shown.diversity(np.arange(len(played))),
            }
