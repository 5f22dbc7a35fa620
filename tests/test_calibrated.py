"""The `calibrated` model, around a base whose scores are given."""

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from slantlab.news.attributes import Attribute
from slantlab.news.data import Impressions
from slantlab.news.models.settings import CalibrationSettings
from slantlab.news.pools import Pool
from slantlab.news.ranking.calibrated_ranker import CalibratedRanker
from slantlab.news.ranking.order import rising
from slantlab.news.ranking.rankers import Ranker
from slantlab.ragged import Ragged

RNG, NEWS, USERS = np.random.default_rng(0), 4001, 200
# Like VADER's scores: nearly half neutral. The news vectors know the mood; the scorer only in part.
VALUES = np.where(RNG.random(NEWS) < 0.45, 0, RNG.uniform(-0.95, 0.85, NEWS))
MOOD = VALUES + RNG.normal(0, 0.3, NEWS)
SHOWN = Ragged.of_matrix(RNG.integers(NEWS, size=(USERS, 30)))
REQUESTS = Impressions(
    pd.RangeIndex(USERS), Ragged.empty(USERS), np.zeros(USERS, "M8[s]"), SHOWN, SHOWN
)


class Gloomy(Ranker):
    vectors = torch.tensor(np.c_[MOOD, RNG.normal(size=(NEWS, 5))])
    table = (RNG.normal(size=(USERS, NEWS)) - MOOD).astype(np.float32)

    def scores(self, requests, news=None):
        return self.table[requests.user_ids][:, slice(None) if news is None else news]


def calibrated(**settings):
    attributes, pool = [Attribute("sentiment", VALUES)], Pool(pd.RangeIndex(NEWS))
    return CalibratedRanker(Gloomy(), attributes, pool, CalibrationSettings(**settings))


def top(k, **settings):
    return calibrated(**settings).lists(REQUESTS, k).values.reshape(-1, k)


@pytest.mark.parametrize(("k", "tolerance"), [(10, 0.01), (50, 0.003), (500, 0.001)])
def test_every_top_k_mirrors_the_pool(k, tolerance):
    values = VALUES[top(k)]
    assert values.mean() == pytest.approx(VALUES.mean(), abs=tolerance)
    # Neutral news alone would level the mean too.
    assert abs(values).mean() == pytest.approx(abs(VALUES).mean(), abs=0.06)
    classes = (Attribute("sentiment", each.ravel()).classes().values for each in (values, VALUES))
    shares = [np.bincount(each) / len(each) for each in classes]
    assert shares[0] == pytest.approx(shares[1], abs=0.06)


def test_news_that_are_alike_keep_their_order():
    for scores, news in zip(Gloomy.table, top(200, by_tone=False), strict=True):
        assert (np.diff(scores[news[VALUES[news] == 0]]) <= 0).all()


def test_tone_levels_what_the_scorer_misses():
    plain, toned = (MOOD[top(50, by_tone=each)].mean() - MOOD.mean() for each in (False, True))
    assert plain < -0.15
    assert abs(toned) < -plain / 2


def test_strength_runs_from_the_own_ranking_to_the_balanced_one():
    tops = [top(50, strength=each) for each in (0, 0.5, 1)]
    assert (tops[0] == np.argsort(-Gloomy.table, stable=True)[:, :50]).all()
    assert VALUES[tops[0]].mean() + 0.05 < VALUES[tops[1]].mean() < VALUES[tops[2]].mean() - 0.05


def test_accuracy_and_bias_come_from_the_same_ranking():
    places = top(NEWS).argsort(1)[SHOWN.owners, SHOWN.values]
    assert (calibrated().impression_scores(REQUESTS) == -places).mean() > 0.999


@given(arrays(np.float32, (3, 40), elements=st.floats(allow_nan=False, width=32)))
def test_the_fast_order_is_that_of_a_stable_sort(keys):
    keys[:, ::7] = [0.0, -0.0, 1, 0.0, 1, -0.0]
    assert (rising(keys) == keys.argsort(stable=True)).all()
