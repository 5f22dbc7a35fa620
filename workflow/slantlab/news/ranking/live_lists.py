"""The lists that readers would get: from the news on offer, without those that they have read."""

import numpy as np

from slantlab.io.progress import progress
from slantlab.news.data import Requests
from slantlab.news.live import by_hour
from slantlab.news.pools import Pool
from slantlab.news.ranking.rankers import Ranker
from slantlab.ragged import Ragged


def live_lists(ranker: Ranker, requests: Requests, k: int, live: Pool) -> Ragged:
    hours = list(by_hour(live, requests.times))
    parts = [
        ranker.lists(requests.take(rows), k, news, unread=True)
        for rows, news in progress(hours, "Ranking the live pool")
    ]
    return Ragged.concatenate(parts).take(np.concatenate([rows for rows, _ in hours]).argsort())
