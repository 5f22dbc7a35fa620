"""`audit --rerank` and `Reranker`."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from helpers import slantlab
from newsroom import newsroom, pool_of
from slantlab import InputError, Reranker, audit

KEYS = ["user_id", "time"]


@pytest.fixture(scope="module")
def week():
    news, lists, _ = newsroom(users=150, lean=-3, length=80)
    return news, lists.assign(score=1 / lists["rank"])


def reranked(week, **options):
    news, lists = week
    found = audit(lists, news, rerank=True, window="2d", k=10, **options)
    table = found.reranking["reranked"].astype({"news_id": "str"}).merge(news, on="news_id")
    return found, table[table["rank"] <= 10]


def test_both_tables_of_bias_name_their_weights(week):
    found, _ = reranked(week, weights="log")
    assert {*found.bias["weights"]} == {*found.reranking["reranked_bias"]["weights"]} == {"log"}


def test_each_list_is_balanced_to_its_own_pool_and_the_cost_is_told(week):
    found, top = reranked(week)
    after = found.reranking["reranked_bias"].iloc[0]
    assert found.bias["bias"][0] < -0.15
    assert abs(after["bias"]) < 0.005
    assert after["user_bias"] < 0.03

    table = found.reranking["reranked"].astype("str").astype({"original_rank": int})
    table["time"] = pd.to_datetime(table["time"])
    both = table.merge(week[1], on=[*KEYS, "news_id"])
    assert len(both) == len(week[1]) == len(table)
    assert (both["original_rank"] == both["rank_y"]).all()

    cost, before = found.reranking["reranked_cost"].set_index("measure"), np.arange(1, 11)
    assert cost["value"].to_dict() == pytest.approx(
        {
            "kept": (top["original_rank"] <= 10).mean(),
            "rank_change": top["original_rank"].mean() - 5.5,
            "score_before": (1 / before).mean(),
            "score_change": (1 / top["original_rank"]).mean() - (1 / before).mean(),
        }
    )
    assert f"keeps {cost.loc['kept', 'value']:.0%} of its top 10" in found.findings[-1]


def test_no_place_is_always_neutral(week):
    top = reranked(week)[1]
    signs = pd.crosstab(top["rank"], np.sign(top["sentiment"]), normalize="index")
    assert signs.min().min() > 0.1
    assert signs.max().max() < 0.6


def test_strength_trades_bias_for_cost(week):
    found = [reranked(week, strength=each)[0] for each in (0, 0.3, 0.7, 1)]
    bias = [each.reranking["reranked_bias"]["bias"][0] for each in found]
    kept = [each.reranking["reranked_cost"]["value"][0] for each in found]
    assert (bias[0], kept[0]) == (found[0].bias["bias"][0], 1)
    assert (np.diff(bias) > 0.01).all()
    assert (np.diff(kept) < 0).all()


def test_several_attributes_are_balanced_at_once(week):
    def after(balance):
        found = reranked(week, balance=balance, attributes="desk")[0].reranking
        return found["reranked_measures"].set_index(["attribute", "measure"])["value"].sort_index()

    alone, joint = after("sentiment"), after("sentiment,desk")
    assert abs(joint["sentiment", "bias"].item()) < 0.005
    divergence = ("desk", "divergence_from_pool")
    assert joint[divergence].item() < 0.5 * alone[divergence].item()


def test_a_stated_share_is_met_and_the_rest_follow_the_pool(week):
    target = pd.DataFrame({"attribute": ["desk"], "level": "c", "share": 0.4})
    shares = reranked(week, target=target)[1]["desk"].value_counts(normalize=True)
    a, b = week[0]["desk"].value_counts()[["a", "b"]]
    assert shares.to_dict() == pytest.approx(
        {"a": 0.6 * a / (a + b), "b": 0.6 * b / (a + b), "c": 0.4}, abs=0.015
    )


def test_a_stated_mean_is_met():
    news = pool_of(np.linspace(-1, 1, 201))
    reranker = Reranker(news, target=pd.DataFrame({"attribute": ["sentiment"], "mean": 0.3}))
    values, rng = news.set_index("news_id")["sentiment"], np.random.default_rng(0)
    tops = [reranker.rerank(values.index, rng.random(201))[:20] for _ in range(200)]
    assert np.mean([values[top].mean() for top in tops]) == pytest.approx(0.3, abs=0.005)


def test_a_target_may_be_other_news(week):
    model = pd.DataFrame({"news_id": [*"wxyz"], "sentiment": 0, "desk": [*"abbb"]})
    top = reranked(week, target=model, balance="desk")[1]
    assert top["desk"].value_counts(normalize=True).to_dict() == pytest.approx(
        {"a": 0.25, "b": 0.75}, abs=0.02
    )


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("desk,z,0.5,", "line 2: `z` is not one of a, b, c"),
        ("desk,a,50,", "shares are from 0 to 1"),
        ("desk,a,.2,\ndesk,b,.2,\ndesk,c,.2,", "must add up to 1"),
        ("desk,a,.2,\ndesk,a,.3,", "line 3: this level has a share already"),
        ("desk,,,0.5", "has levels, and so no mean"),
        ("sentiment,,,3", "values run only from"),
        ("outlet,a,0.5,", "`outlet` is no column"),
    ],
)
def test_a_bad_target_names_its_fault(week, rows, message):
    Path("target.csv").write_text(f"attribute,level,share,mean\n{rows}\n")
    with pytest.raises(InputError, match=message):
        Reranker(week[0], target="target.csv")


@pytest.mark.parametrize("options", [{}, {"balance": ["desk", "sentiment"], "strength": 0.6}])
def test_one_request_gets_what_the_command_gives(week, options):
    news, lists = week
    lists = lists[lists["rank"] <= 5 + 3 * lists["time"].dt.hour][:5000].drop(columns="rank")
    news.to_csv("news.csv", index=False)
    lists.to_csv("lists.csv", index=False)
    flags = ["--balance", "desk", "--balance", "sentiment", "--strength", 0.6] if options else []
    slantlab(
        "audit",
        "lists.csv",
        "--news",
        "news.csv",
        "--window",
        "2d",
        "--rerank",
        *flags,
        "--out",
        "o",
    )
    written = pd.read_csv("o/reranked.csv", parse_dates=["time"]).groupby(KEYS)["news_id"].agg(list)
    reranker = Reranker(news, window="2d", **options)
    for (user, time), own in lists[::-1].groupby(KEYS):
        assert reranker.rerank(own["news_id"], own["score"], time) == written[user, time]


def test_a_reranker_returns_the_ids_as_given_and_refuses_bad_requests(week):
    plain = Reranker(pd.DataFrame({"news_id": range(4), "sentiment": [-1, -1, 1, 1]}))
    assert {*plain.rerank(np.arange(4))[:2]} == {0, 2}
    assert plain.rerank([]) == []
    assert plain.rerank(np.arange(4.0)) == plain.rerank(range(4))
    timed = Reranker(week[0], window="2d")
    for request, message in [
        (lambda: plain.rerank([0, 9]), "news 9 is not in the pool"),
        (lambda: plain.rerank([1, 1]), "news 1 is listed twice"),
        (lambda: plain.rerank([0, 1], [0.5, np.nan]), "one number in `scores` for each"),
        (lambda: timed.rerank(["n0"], time="2030-01-01"), "no news is on offer"),
        (lambda: timed.rerank(["n0"], time="03/04/2024"), "not like 2019"),
        (lambda: Reranker(week[0]).rerank(["n0"], time="2024-03-04"), "or a window"),
    ]:
        with pytest.raises(InputError, match=message):
            request()


def test_a_one_sided_list_is_reported():
    lists = pd.DataFrame({"user_id": [*"uuuuvvvv"], "rank": [1, 2, 3, 4] * 2})
    lists["news_id"] = [f"n{n}" for n in (0, 1, 2, 3, 0, 1, 4, 5)]
    found = audit(lists, pool_of([-1] * 4 + [1] * 4), rerank=True, k=[2, 4])
    assert found.reranking["too_short"].to_numpy().tolist() == [["u", 2, 1], ["u", 4, 2]]
