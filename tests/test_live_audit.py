"""Audits of a live system: many lists, a moving pool, and several systems."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import jensenshannon

from helpers import REAL, ROOT, needs_real_data, slantlab
from newsroom import newsroom, pool_of
from slantlab import InputError, audit
from slantlab.news.attributes import Attribute
from slantlab.news.formats.spells import read_spells
from slantlab.news.measures import exposure
from slantlab.news.measures.clustered import Clusters
from slantlab.news.measures.lists import bias_table
from slantlab.news.pools import Lists, Pool
from slantlab.news.spans import Spans
from slantlab.ragged import Ragged


def value(found, measure, attribute="sentiment", **where):
    rows = (
        found.measures.set_index(["attribute", "measure"]).sort_index().loc[[(attribute, measure)]]
    )
    for name, wanted in where.items():
        rows = rows[rows[name] == wanted]
    return rows["value"].item()


@pytest.mark.parametrize("weights", ["flat", "reciprocal", "log"])
def test_every_measure_against_a_loop_over_lists(weights, monkeypatch):
    monkeypatch.setattr(exposure, "BLOCK_CELLS", 200)  # so that levels come in blocks
    news, lists, clicks = newsroom(users=12)
    news["words"] = np.where(news.index % 7, news.index % 50, np.nan)
    news["expires"] = news["published"] + pd.to_timedelta(2 + news.index % 3, "D")
    lists = lists[(lists["rank"] <= 3) | (lists["user_id"] > "u3")].sample(frac=1, random_state=0)
    found = audit(lists, news, clicks, k=5, weights=weights, attributes=["desk", "words"])

    known, rows = news.set_index("news_id"), []
    for (user, time), own in lists.groupby(["user_id", "time"]):
        top = known.loc[own.sort_values("rank")["news_id"][:5]]
        ranks = np.arange(1, len(top) + 1)
        top["w"] = {"flat": 1, "reciprocal": 1 / ranks, "log": 1 / np.log2(1 + ranks)}[weights]
        pool = known[(known["published"] <= time) & (time < known["expires"])]
        read = known.loc[clicks["news_id"][(clicks["user_id"] == user) & (clicks["time"] < time)]]
        shares = top.groupby("desk")["w"].sum().reindex(["a", "b", "c"]).fillna(0) / top["w"].sum()
        mean, worded = np.average(top["sentiment"], weights=top["w"]), top.dropna(subset="words")

        def divergence(other, own=shares):
            theirs = other["desk"].value_counts(normalize=True).reindex(own.index).fillna(0)
            return jensenshannon(0.999 * own + 0.001 * theirs, 0.999 * theirs + 0.001 * own, 2)

        rows.append(
            {
                ("bias", "sentiment", ""): mean - pool["sentiment"].mean(),
                ("gap_from_history", "sentiment", ""): mean - read["sentiment"].mean(),
                ("bias", "words", ""): np.average(worded["words"], weights=worded["w"])
                - pool["words"].mean(),
                ("share", "desk", "c"): shares["c"],
                ("pool_share", "desk", "c"): (pool["desk"] == "c").mean(),
                ("divergence_from_pool", "desk", ""): divergence(pool),
                ("divergence_from_history", "desk", ""): divergence(read) if len(read) else np.nan,
            }
        )
    table = pd.DataFrame(rows)
    assert table.isna().any().any()  # some lists come before their user's first click
    for (measure, attribute, level), expected in table.mean().items():
        assert value(found, measure, attribute, level=level) == pytest.approx(expected)
    lengths = lists.groupby(["user_id", "time"]).size()
    assert found.bias.loc[0, ["users", "lists", "short"]].tolist() == [
        12,
        len(rows),
        sum(lengths < 5),
    ]
    days = lengths.index.get_level_values("time").date
    assert found.daily.query("attribute == 'sentiment'")["bias"].tolist() == pytest.approx(
        table.iloc[:, 0].groupby(days).mean().tolist()
    )


def test_an_interval_holds_its_level_where_an_unclustered_one_fails():
    """Users return on many days with lasting tastes, while the news turn from good to bad."""
    covered, days = np.zeros(2), np.arange(7).repeat(60)
    start = np.datetime64("2024-03-04", "us")
    news = pd.DataFrame({"published": (start + days.astype("m8[D]")).astype(str)})
    pool = Pool(pd.RangeIndex(len(days)), read_spells(news, np.timedelta64(1, "D")))
    for seed in range(1000):
        rng = np.random.default_rng(seed)
        own = rng.uniform(0, 0.5, (7, 30))
        own = np.hstack([own, -own])  # symmetric, so that opposite tastes cancel
        users, day = np.nonzero(rng.random((60, 7)) < rng.uniform(0.2, 1, (60, 1)))
        liking = rng.normal(0, 2, 60)[users, None] * own[day] + rng.gumbel(size=(len(day), 60))
        top = Ragged.of_matrix(liking.argsort(1)[:, :-11:-1] + 60 * day[:, None])
        times, unread = start + day.astype("m8[D]"), Spans.of(Ragged.empty(len(day)))
        shown = exposure.Exposure(
            Lists(pd.DataFrame({"user_id": users}), top, unread, times), pool, 10
        )
        sentiment = Attribute("sentiment", own.ravel() + 0.4 - 0.13 * days)
        row = bias_table(shown, sentiment).iloc[0]
        unclustered = stats.ttest_1samp(shown.gaps(sentiment), 0).pvalue
        covered += [row["bias_low"] < 0 < row["bias_high"], unclustered > 0.05]
    print(covered)
    assert 930 <= covered[0] <= 970
    assert covered[1] < 800


def test_a_few_heavy_users_do_not_narrow_the_interval():
    rng, users = np.random.default_rng(0), np.arange(50).repeat([200, 100, *[2] * 48])
    clusters, covered = Clusters(users), 0
    for _ in range(1000):
        values = rng.normal(size=50)[users] + rng.normal(size=len(users))
        covered += clusters.mean(values).summary()[0, 3] > 0.05
    assert covered >= 930


def test_a_random_system_is_unbiased_only_against_its_own_days_news():
    news, lists, _ = newsroom(users=300)
    lists = lists[lists["time"] > "2024-03-08"]
    moving = audit(lists, news, window="2d").bias.iloc[0]
    assert moving["bias_low"] < 0 < moving["bias_high"] < 0.02
    whole = audit(lists, news.drop(columns="published"))
    assert whole.bias["bias"][0] == pytest.approx(-0.11, abs=0.02)  # the late news are worse
    assert "a change in the news will pass for bias" in whole.notes[1]


@pytest.mark.parametrize("shared", [200, 100, 0])
def test_a_planted_difference_is_found_at_its_size(shared):
    """B is A with each news swapped for its twin, which is 0.1 more negative."""
    news, a, _ = newsroom(users=400 - shared, taste=2)
    twins = news.assign(news_id=news["news_id"] + "t", sentiment=news["sentiment"] - 0.1)
    users = a["user_id"].unique()
    b = a[a["user_id"].isin(users[-200:])].assign(system="B", news_id=a["news_id"] + "t")
    lists = pd.concat([b, a[a["user_id"].isin(users[:200])].assign(system="A")])
    found = audit(lists, pd.concat([news, twins]), window="2d")
    row = found.differences.query("measure == 'bias'").iloc[0]
    assert row[["system", "reference", "shared_users"]].tolist() == ["B", "A", shared]
    assert row["low"] - 1e-9 < -0.1 < row["high"] + 1e-9
    assert row["high"] - row["low"] < {200: 1e-9, 100: 0.05, 0: 0.07}[shared]
    assert "The bias of “B” is more negative than that of “A”" in found.findings[2]


def test_with_one_list_each_the_intervals_are_the_textbook_ones():
    rng, users = np.random.default_rng(0), np.tile(np.arange(30), 2)
    values = rng.normal(size=30)[users] + rng.normal(size=60)
    first, second = (Clusters(users, half).mean(values) for half in np.split(np.arange(60), 2))
    paired = stats.ttest_rel(values[:30], values[30:])
    assert (first - second).summary()[0, 1:] == pytest.approx(
        [*paired.confidence_interval(), paired.pvalue]
    )
    assert first.summary()[0, 1:3] == pytest.approx(
        stats.ttest_1samp(values[:30], 0).confidence_interval()
    )


def test_overlap_is_between_users_and_coverage_is_of_what_was_on_offer():
    news = pool_of([-0.5] * 5).assign(published=["2024-03-04"] * 4 + ["2024-04-01"])
    lists = pd.DataFrame(
        {"user_id": [*"uuuuvv"], "list_id": [1, 1, 2, 2, 1, 1], "time": "2024-03-04"}
    ).assign(news_id=["n0", "n1", "n0", "n1", "n0", "n2"], rank=[1, 2] * 3)
    found = audit(lists, news, window="1d")
    assert [value(found, name, "") for name in ("overlap", "coverage")] == [0.5, 0.75]


def test_short_lists_count():
    rows = [(user, f"n{n}", n + 1) for user in range(50) for n in range(5)]
    rows += [(user, f"n{10 + n}", n + 1) for user in "ab" for n in range(10)]
    lists = pd.DataFrame(rows, columns=["user_id", "news_id", "rank"])
    row = audit(lists, pool_of([-1] * 10 + [1] * 10)).bias.iloc[0]
    assert row[["k", "bias", "lists", "short"]].tolist() == pytest.approx([10, -48 / 52, 52, 50])


@pytest.mark.parametrize("described_by", ["sentiment", "title"])
def test_a_history_outside_the_pool_counts_and_leaves_the_baseline(described_by):
    news = pool_of([-0.5719, 0.4404]).assign(title=["hate it", "good"], words=[10, 20])
    clicks = pd.DataFrame({"user_id": "u", "news_id": ["old", "lost"], "words": [99, None]})
    clicks[described_by] = [{"sentiment": 0.4404, "title": "good"}[described_by], None]
    lists = pd.DataFrame({"user_id": ["u"], "news_id": "n0", "rank": 1})
    news = news[["news_id", "words", described_by]]
    plain, found = (audit(lists, news, given, attributes="words") for given in (None, clicks))
    pd.testing.assert_frame_equal(plain.bias, found.bias)
    assert found.users["history"].tolist() == [0.4404]
    assert value(found, "gap_from_history", "words") == 10 - 99
    assert value(found, "divergence_from_pool", "words") == value(
        plain, "divergence_from_pool", "words"
    )
    assert "1 of them lack what the scorer reads" in found.notes[-1]


def test_lists_in_cells_keep_their_order():
    lists = pd.DataFrame({"user_id": ["u", "v"], "news_id": [["n2", "n0"], ["n1"]]})
    lists.assign(score=[[0.1, 0.9], [1.0]]).to_parquet("lists.parquet")
    for given in (lists, "lists.parquet"):
        assert audit(given, pool_of([-1, 0, 1]), k=1).bias["bias"].tolist() == [0.5]
        is_noted = "In 1 of 2 lists a higher `score`" in str(
            audit(given, pool_of([-1, 0, 1])).notes
        )
        assert is_noted == (given is not lists)
    with pytest.raises(InputError, match=r"row 1: its lists .* differ in length"):
        audit(lists.assign(score=[[1, 2], []]), pool_of([-1, 0, 1]))


def test_the_command_takes_the_users_own_column_names():
    news, lists, clicks = newsroom(users=20)
    lists = pd.concat(
        [lists.assign(system="<b>"), lists.assign(system="=b", rank=11 - lists["rank"])]
    )
    theirs = {"news_id": "Article ID", "time": "ts", "system": "arm"}
    for name, table in {"news": news, "lists": lists, "clicks": clicks}.items():
        table.rename(columns=theirs).assign(news_id="unrelated").to_csv(f"{name}.csv", index=False)
    flags = [f"--column={ours}={name}" for ours, name in theirs.items()]
    flags += ["--k", "3,5", "--weights", "log", "--attribute", "desk", "--window", "48h"]
    command = ["audit", "lists.csv", "--news", "news.csv", "--histories", "clicks.csv", *flags]
    assert slantlab(*command, "--out", "out").exit_code == 0
    expected = audit(lists, news, clicks, k=[3, 5], weights="log", attributes=["desk"], window="2d")
    assert pd.read_csv("out/measures.csv")["value"].tolist() == pytest.approx(
        expected.measures["value"].tolist(), nan_ok=True
    )
    assert pd.read_csv("out/differences.csv")["system"].unique().tolist() == ["'=b"]
    figures = {path.stem for path in Path("out/figures").iterdir()}
    assert figures == {"bias", "lists", "daily", "differences", "attributes"}
    assert "<b>" not in Path("out/report.html").read_text()
    typo = slantlab(*command, "--column", "list_id=request", "--out", "out")
    assert "no table has a column `request`" in typo.output


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda t: t.drop(columns="time"), {"window": None}, "has rank 1 twice.*`system`"),
        (lambda t: t.assign(rank=t["rank"] + 40), {}, "starts at rank 41"),
        (lambda t: t[:20:10].assign(list_id=1, user_id="u", rank=[1, 2]), {}, "an hour apart"),
        (lambda t: t.rename(columns={"time": "date", "rank": "score"}), {}, "--column time=date"),
        (lambda t: t.assign(system=t["user_id"]), {}, "limit of 20"),
        (lambda t: t.assign(system=np.where(t.index, "a", "A")), {}, "spelled another way"),
        (
            lambda t: t.assign(time=t["time"] + pd.to_timedelta(t["rank"], "ms"), score=1).drop(
                columns="rank"
            ),
            {},
            "may be parts of one",
        ),
        (lambda t: t[:0], {}, "lists: has no rows"),
        (lambda t: t, {"window": None}, "Add a column `expires`, or a window"),
        (lambda t: t, {"window": "1d"}, "were not on offer.*which expired"),
        (lambda t: t.assign(time=t["time"].dt.floor("D")), {}, "were not on offer.*was published"),
        (lambda t: t, {"window": "2m"}, "not like 2d"),
        (lambda t: t, {"k": [0]}, "at least 1"),
        (lambda t: t, {"attributes": "outlet"}, "`outlet` is no column"),
        (lambda t: t, {"strength": 0.5}, "are for --rerank"),
    ],
)
def test_what_would_give_a_wrong_number_is_refused(change, options, message):
    news, lists, _ = newsroom(users=21)
    with pytest.raises(InputError, match=message):
        audit(change(lists), news, **{"window": "2d"} | options)


@needs_real_data
@pytest.mark.parametrize("weights", ["flat", "reciprocal"])
def test_the_divergences_are_radios(weights):
    files = (REAL / "radio" / f"{name}.csv" for name in ("lists", "pool", "histories"))
    found = audit(*files, k=10, weights=weights, attributes="category").measures
    expected = pd.read_csv(ROOT / "tests/expected/radio.csv").query("weights == @weights")
    both = expected.merge(found, on=["system", "attribute", "k", "measure"])
    assert len(both) == 8
    assert both["value_y"].tolist() == pytest.approx(both["value_x"].tolist(), abs=1e-4)
