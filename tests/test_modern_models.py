"""`popular`, `semantic` and `hybrid`: what they know, and when."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from slantlab import InputError
from slantlab.news.activity import RecentClicks, tally, ticks_of
from slantlab.news.attributes import Attribute
from slantlab.news.data import Impressions
from slantlab.news.formats.title_vectors import read_title_vectors
from slantlab.news.live import by_hour, live_pool
from slantlab.news.models.settings import CalibrationSettings
from slantlab.news.ranking.calibrated_ranker import CalibratedRanker
from slantlab.news.ranking.live_lists import live_lists
from slantlab.news.ranking.rankers import ModelRanker
from slantlab.pipeline.news_config import NewsStudy

HOUR = pd.Timedelta(hours=1)


def activity(impressions, non_clicks=True):
    return tally(impressions.times, impressions.candidates, impressions.clicked, non_clicks)


def as_rows(impressions):
    shown = impressions.candidates
    columns = {"news": shown.values, "clicked": impressions.clicked.values}
    return pd.DataFrame(columns | {"time": impressions.times[shown.owners]})


@pytest.mark.parametrize("non_clicks", [True, False])
def test_recent_clicks_are_faded_sums_of_what_came_before(world, non_clicks):
    recent, rows = RecentClicks.of(activity(world.train, non_clicks)), as_rows(world.train)
    rows = rows[rows["clicked"] | non_clicks].assign(time=rows["time"].dt.floor("5min"))
    for news, time in rows[["news", "time"]][::97].itertuples(index=False):
        earlier = rows[(rows["news"] == news) & (rows["time"] < time)]
        hours = (time - earlier["time"]) / HOUR
        weights = 0.5 ** (hours / 6)
        expected = [non_clicks * weights.sum(), weights[earlier["clicked"]].sum(), max([0, *hours])]
        found = recent.before(ticks_of(time.to_datetime64()), np.array([news]))[0]
        assert found == pytest.approx(expected, abs=1e-5)


def test_the_live_pool_is_what_was_shown_in_the_day_up_to_the_end_of_the_hour(world):
    live, rows = live_pool(pd.RangeIndex(3000), activity(world.dev)), as_rows(world.dev)
    times, values = world.dev.times[::20], world.sentiment.values
    means = live.at(times).means(values)
    for requests, news in by_hour(live, times):
        end = pd.Timestamp(times[requests[0]]).floor("h") + HOUR
        expected = np.unique(rows["news"][rows["time"].between(end - 24 * HOUR, end, "left")])
        assert news.tolist() == expected.tolist()
        assert means[requests] == pytest.approx(values[expected].mean())


def test_live_lists_are_the_best_unread_news_on_offer(world):
    live, ranker = live_pool(pd.RangeIndex(3000), activity(world.dev)), world.ranker("semantic")
    requests = world.dev.take(np.arange(30))
    requests = replace(requests, histories=requests.candidates)  # so they are in the pool
    lists = live_lists(ranker, requests, 10, live)
    for rows, news in by_hour(live, requests.times):
        for row in rows[:, None]:
            unread = np.setdiff1d(news, requests.histories.take(row).values)
            scores = ranker.scores(requests.take(row))[0]
            expected = np.sort(scores[unread])[::-1][:10]
            assert scores[lists.take(row).values] == pytest.approx(expected, abs=1e-5)


def test_semantic_starts_as_the_cosine_with_the_history_and_a_shared_category(world):
    log, request = world.log("semantic"), world.dev.take(np.array([0]))
    vectors = log.news.numbers("title_vector").astype(float)
    vectors -= vectors.mean(0)
    categories = np.eye(5)[log.news.numbers("category_number")]

    def cosines(table):
        table = table / np.linalg.norm(table, axis=1, keepdims=True)
        mean = table[request.histories.values].mean(0)
        return table @ mean / np.linalg.norm(mean)

    expected = 3 * cosines(vectors) + 0.5 * cosines(categories)
    assert world.ranker("semantic").scores(request)[0] == pytest.approx(expected, abs=1e-4)


def test_recent_clicks_reveal_an_appeal_that_titles_do_not(world):
    """Clicks go to a tenth of the news, whatever their titles; the test has other news."""

    def with_hits(impressions):
        return replace(
            impressions, clicked=impressions.candidates.lookup(np.arange(3000) % 10 == 0)
        )

    aucs, test = {}, with_hits(world.dev)
    for name in ("semantic", "popular", "hybrid"):
        log = replace(world.log(name), impressions=with_hits(world.train))
        recent = log.recent and RecentClicks.of(activity(test))
        log = replace(log, recent=log.recent and RecentClicks.of(activity(log.impressions)))
        model = world.train_on(log, name).recommender
        aucs[name] = world.auc(ModelRanker(model, log.vocabulary, log.news, recent), test)
    assert aucs["semantic"] < 0.55
    assert min(aucs["popular"], aucs["hybrid"]) > 0.85


@pytest.mark.parametrize("name", ["popular", "semantic", "hybrid", "calibrated_hybrid"])
def test_no_score_depends_on_its_own_time_or_later(world, name):
    base, rng = name.removeprefix("calibrated_"), np.random.default_rng(0)
    log, model = world.log(base), world.train_on(world.log(base), base).recommender
    # Many requests share a time, and these are no multiples of five minutes.
    test = replace(world.dev, times=world.dev.times.astype("M8[47m]").astype("M8[s]"))

    def scores(impressions):
        counts = activity(impressions)
        ranker = ModelRanker(
            model, log.vocabulary, log.news, log.recent and RecentClicks.of(counts)
        )
        if name != base:
            live = live_pool(pd.RangeIndex(3000), counts)
            ranker = CalibratedRanker(ranker, [world.sentiment], live, CalibrationSettings())
        return impressions.candidates.with_values(ranker.impression_scores(impressions))

    def changed(rows, keep):
        """Other clicks in these rows, and other news too, but for the request to `keep`."""
        is_changed = np.isin(test.candidates.owners, rows)
        news = np.where(
            is_changed, rng.integers(3000, size=len(is_changed)), test.candidates.values
        )
        news = np.where(test.candidates.owners == keep, test.candidates.values, news)
        shown, clicked = map(test.candidates.with_values, (news, test.clicked.values ^ is_changed))
        return Impressions(test.user_ids, test.histories, test.times, shown, clicked)

    before = scores(test)
    for row in rng.choice(len(test), 3):
        is_later = test.times >= test.times[row]
        kept = np.append(np.flatnonzero(~is_later), row)
        after = scores(changed(np.flatnonzero(is_later), row))
        np.testing.assert_allclose(after.take(kept).values, before.take(kept).values, atol=1e-5)
    order = rng.permutation(len(test))
    np.testing.assert_allclose(
        scores(test.take(order)).values, before.take(order).values, atol=1e-5
    )

    last = test.times.argmax()[None]
    after = scores(changed(np.flatnonzero(test.times < test.times[last]), -1))
    assert np.allclose(after.take(last).values, before.take(last).values) == (name == "semantic")


def test_trimming_levels_lists_that_training_left_biased(world):
    biases = [
        world.sentiment.bias(ranker.top(world.dev.sample_users(500), 50)[0])
        for ranker in (
            world.trained("stabilised", exposure_weight=0, decompose=False, trim=t)
            for t in (False, True)
        )
    ]
    assert biases[0] < -0.1
    assert abs(biases[1]) < 0.02


def test_calibration_balances_several_attributes_in_the_live_pool(world):
    live, base = live_pool(pd.RangeIndex(3000), activity(world.dev)), world.trained("semantic")
    category = Attribute(
        "category", world.log("semantic").news.numbers("category_number") - 1, (*"abcd",)
    )
    joint = CalibratedRanker(base, [world.sentiment, category], live, CalibrationSettings())
    pools, found = live.at(world.dev.times), []
    for ranker in (base, joint):
        lists = live_lists(ranker, world.dev, 20, live)
        gaps = lists.lookup(world.sentiment.values).means() - pools.means(world.sentiment.values)
        shares = lists.lookup(np.eye(4)[category.values]).means()
        found.append((gaps.mean(), abs(shares - next(pools.shares(category))).sum(1).mean()))
    assert found[0][0] < -0.1
    assert abs(found[1][0]) < 0.005
    assert found[1][1] < 0.25 * found[0][1]


def test_vectors_by_id_come_in_any_usual_form():
    ids, matrix = ["007", "8"], np.array([[3.0, 4], [0, 0]])
    wide = pd.DataFrame(matrix, ids).rename(columns=str).rename_axis("news_id").reset_index()
    wide.to_csv("v.csv", index=False)
    wide.to_parquet("wide.parquet")
    wide.to_csv("v.txt", sep=" ", header=False, index=False)
    pd.DataFrame({"article_id": ids, "bert": list(matrix)}).to_parquet("lists.parquet")
    for file in ("v.csv", "wide.parquet", "v.txt", "lists.parquet"):
        found, vectors = read_title_vectors(Path(file))
        assert found.tolist() == ids
        assert vectors == pytest.approx(np.array([[0.6, 0.8], [0, 0]]), abs=1e-3)
    pd.DataFrame({"news_id": ids, "v": [[1.0, 2], [1.0]]}).to_parquet("bad.parquet")
    with pytest.raises(InputError, match="row 2: its vector has another length"):
        read_title_vectors(Path("bad.parquet"))


def test_an_encoder_brings_its_models_and_they_need_one():
    added = NewsStudy(data="d", encoder="e").reported.keys() - NewsStudy(data="d").reported
    assert added == {"semantic", "hybrid"}
    with pytest.raises(ValueError, match="`hybrid` needs an `encoder`"):
        NewsStudy(data="d", models=["hybrid"])
