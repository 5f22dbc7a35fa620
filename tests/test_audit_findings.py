"""What an audit says in words, where the plain figure would mislead."""

import pandas as pd
import pytest

from newsroom import newsroom
from slantlab import InputError, audit


@pytest.mark.parametrize(
    ("shown", "read", "verdict"),
    [
        (-3, 0, "That goes beyond what its users read before"),
        (-1, -1, "That mirrors what its users read before"),
        (-1, -5, "What its users read before leans further still"),
    ],
)
def test_the_report_says_whether_a_lean_mirrors_the_histories(shown, read, verdict):
    news, lists, _ = newsroom(users=100, lean=shown)
    clicks = newsroom(users=100, lean=read, seed=1)[1].drop(columns="time")
    opening = audit(lists, news, clicks, window="2d").findings[0]
    assert "more negative than the news on offer" in opening
    assert verdict in opening


def test_a_lean_among_users_without_histories_is_not_put_down_to_histories():
    news, gloomy, _ = newsroom(users=100, lean=-8)
    others = newsroom(users=30, lean=2, seed=1)[1].assign(user_id=lambda t: "r" + t["user_id"])
    clicks = newsroom(users=30, seed=2)[1].assign(user_id=lambda t: "r" + t["user_id"])
    found = audit(pd.concat([gloomy, others]), news, clicks.drop(columns="time"), window="2d")
    assert "Its lists are more positive than what its users read before" in found.findings[0]
    assert any("lists have no history" in note for note in found.notes)


def test_later_clicks_never_pass_for_a_history():
    news, lists, clicks = newsroom(users=30)
    expected = audit(lists, news, clicks, window="2d").users
    dated = clicks.assign(time=clicks["time"].dt.date)
    pd.testing.assert_frame_equal(audit(lists, news, dated, window="2d").users, expected)
    lists, clicks = (
        lists.rename(columns={"time": "served"}),
        clicks.rename(columns={"time": "date"}),
    )
    with pytest.raises(InputError, match="--column time=date"):
        audit(lists, news, clicks, window="2d", columns={"time": "served"})
    found = audit(lists, news, clicks, window="2d", columns={"time": ["served", "date"]})
    pd.testing.assert_frame_equal(found.users, expected)


def test_a_front_page_is_told_from_many_choices():
    news, lists, _ = newsroom(users=1)
    shared = pd.concat(lists.assign(user_id=user) for user in range(50))
    assert any("about these very lists" in note for note in audit(shared, news, window="2d").notes)
    news, lists, _ = newsroom(users=50)
    assert not any("very lists" in note for note in audit(lists, news, window="2d").notes)


def test_unequal_lengths_and_a_missing_interval_are_said():
    news, lists, _ = newsroom(users=20, lean=-3)
    one = lists.query("rank <= 3 and user_id == 'u0'").assign(system="B")
    said = " ".join(audit(pd.concat([lists.assign(system="A"), one]), news, window="2d").findings)
    assert "of them shorter than 10" in said
    assert "Compare them at a K that all reach" in said
    assert "“B” is not tested against that of “A”" in said


def test_systems_that_differ_in_another_attribute_are_told_apart():
    news, lists, _ = newsroom(users=40)
    of_desk = news.assign(desk=news["desk"].where(news.index % 2 == 0, "sport"))
    odd = lists[lists["news_id"].str[1:].astype(int) % 2 == 1].assign(system="B")
    both = pd.concat([lists.assign(system="A"), odd]).rename(columns={"rank": "score"})
    said = " ".join(audit(both, of_desk, window="2d", attributes="desk", k=10).findings)
    gap = 100 * (1 - len(odd) / len(lists))  # all of B's news are sport, and some half of A's
    assert f"In desk, “B” differs from “A” in its share of “sport” by +{gap:.1f} points" in said


@pytest.mark.parametrize("k", [5, 10])
def test_lists_too_short_to_rerank_are_said_to_be(k):
    news, lists, _ = newsroom(users=5)
    notes = audit(lists, news, rerank=True, window="2d", k=k).notes
    assert any("re-ranking cannot change" in note for note in notes) == (k == 10)


def test_arms_under_another_name_are_not_pooled_in_silence():
    news, lists, _ = newsroom(users=20)
    lists = lists.drop(columns="system", errors="ignore")
    lists["arm"] = pd.factorize(lists["user_id"])[0] % 2
    hint = "2 values of `arm`, and are measured as one system"
    assert any(hint in note for note in audit(lists, news, window="2d").notes)
    apart = audit(lists, news, window="2d", columns={"system": "arm"})
    assert not any(hint in note for note in apart.notes)
