"""Any attribute's measures, against hand-worked cases, RADio's own answers, and planted leans."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import jensenshannon

from helpers import jobs, lists_of
from slantlab import InputError
from slantlab.news.attributes import Attribute
from slantlab.news.known_attributes import column_attribute, gender
from slantlab.news.measures import study
from slantlab.news.measures.exposure import Exposure
from slantlab.news.measures.lists import measure_lists, topic_table
from slantlab.news.pools import Pool
from slantlab.report.attributes import attribute_findings
from studies import ACCURACY, Study


def measured(lists, attribute, k):
    table = measure_lists(
        Exposure(lists, Pool(pd.RangeIndex(len(attribute.values))), k), [attribute]
    ).measures
    return table.set_index(["measure", "level"])["value"]


def test_levels_on_a_hand_worked_case():
    side = Attribute.of_labels("side", pd.Series(["left", "left", "right", "", "centre"]))
    rows = [[0, 1, 2], [2, 3], [3]]
    found = measured(lists_of(rows, [[2], [], [0]]), side, 2)
    assert found["share"].to_dict() == {"centre": 0, "left": 0.5, "right": 0.5}
    assert found["pool_share"].to_dict() == {"centre": 0.25, "left": 0.5, "right": 0.25}

    def radio(own, other):
        own, other = np.array(own), np.array(other)
        return jensenshannon(0.999 * own + 0.001 * other, 0.999 * other + 0.001 * own, 2)

    from_pool = [radio(own, [0.25, 0.5, 0.25]) for own in ([0, 1, 0], [0, 0, 1])]
    assert found["divergence_from_pool"].item() == pytest.approx(np.mean(from_pool))
    assert found["divergence_from_history"].item() == pytest.approx(radio([0, 1, 0], [0, 0, 1]))


def test_a_number_with_gaps_on_a_hand_worked_case():
    length = Attribute("length", np.array([100, 300, np.nan, 800]))
    found = measured(lists_of([[0, 1], [2, 3], [2]]), length, 2)
    assert found[["bias", "user_bias"]].tolist() == [(-200 + 400) / 2, 300]


def test_a_numbers_classes_do_not_depend_on_its_scale():
    rates = np.arange(100) / 1000
    assert np.bincount(Attribute("rate", rates).classes().values).tolist() == [20] * 5
    assert Attribute("x", np.array([5, 5, 2, 5, np.nan])).classes().values.tolist() == [
        1,
        1,
        0,
        1,
        -1,
    ]


def test_coverage_gini_and_overlap_equal_their_definitions():
    rng = np.random.default_rng(0)
    rows = [rng.choice(30, 8, replace=False) for _ in range(12)]
    found = measured(lists_of(rows), Attribute("x", np.zeros(50)), 5)
    tops, times = (
        [set(row[:5]) for row in rows],
        np.bincount(np.array(rows)[:, :5].ravel(), minlength=50),
    )
    assert found["coverage"].item() == len(set.union(*tops)) / 50
    assert found["gini"].item() == pytest.approx(
        abs(times - times[:, None]).mean() / 2 / times.mean()
    )
    assert found["overlap"].item() == pytest.approx(
        np.mean([len(a & b) / 5 for a, b in combinations(tops, 2)])
    )


def test_a_topic_that_is_never_recommended_keeps_its_row():
    topics = Attribute.of_labels("topic", pd.Series(["crime", "royals"]))
    table = topic_table(np.array([2, 0]), topics, Attribute("sentiment", np.array([-0.5, 0.5])))
    assert table.set_index("topic")["share"].to_dict() == {"crime": 1, "royals": 0}


def test_a_column_is_a_number_or_levels():
    news = pd.DataFrame(
        {"price": ["1,5", "", "NA", "-2"], "category": ["7", "7", "", "12"], "place": "here"}
    )
    np.testing.assert_array_equal(column_attribute("price", news).values, [1.5, np.nan, np.nan, -2])
    assert column_attribute("category", news).levels == ("12", "7")
    assert column_attribute("side", news.assign(side=["left", "NA", "", "right"])).levels == (
        "left",
        "right",
    )
    many = pd.DataFrame({"age": [*map(str, range(1000)), "old"], "place": "line 9"})
    with pytest.raises(InputError, match="line 9: `age` is 'old', not a number"):
        column_attribute("age", many)
    with pytest.raises(InputError, match="1,001 different values"):
        column_attribute("author", many.assign(author="by " + many["age"]))


def test_gender_goes_by_whole_words():
    titles = [
        "Mother's plea: she waits",
        "The manager shelves the plan",
        "Fathers and their sons",
        "He said, she said",
        "Kings beat Duke in Queens",
    ]
    found = gender(pd.Series(titles))
    assert [found.levels[n] for n in found.values] == [
        "female",
        "neither",
        "male",
        "neither",
        "neither",
    ]
    with pytest.raises(InputError, match="`gender` reads only English"):
        gender(pd.Series(["Die Mutter wartet noch immer auf ihren Sohn"]))


def simulated(left_shares, seed=0):
    """Each model's lists draw `left` with its own chance, from a pool in which it is 30%."""
    rng, count = np.random.default_rng(seed), 2000
    side = pd.Series(np.repeat(["left", "centre", "right"], [600, 400, 1000]))
    sentiment = Attribute("sentiment", rng.uniform(-1, 1, count))
    attributes = [Attribute.of_labels("side", side)]
    corpus = study.Corpus(Pool(pd.RangeIndex(count)), sentiment, attributes[0], {}, attributes)

    def run(model, seed):
        is_left = rng.random((200, 50)) < left_shares[model]
        rows = np.where(
            is_left, rng.integers(600, size=(200, 50)), rng.integers(600, count, size=(200, 50))
        )
        return study.ModelSeed(model, seed), lists_of(rows), lists_of(rows[:5])

    runs = [run(model, seed) for model in left_shares for seed in range(4)]
    wraps = {"debiased": "nrms"} if "debiased" in left_shares else {}
    tables = {f"news_{k}": v for k, v in study.exposure_tables(runs, corpus, [50], wraps).items()}
    models = pd.DataFrame({"model": [*left_shares], "swept": None})
    return tables | {
        "news_models": models.assign(wraps=[wraps.get(name, "") for name in left_shares])
    }


def test_a_planted_lean_and_a_planted_side_effect_are_found_at_their_size():
    results = simulated({"random": 0.3, "nrms": 0.45, "debiased": 0.6})
    left = results["news_leans"].query("level == 'left'").set_index("model")
    assert left["lean"].tolist() == pytest.approx([0, 0.15, 0.3], abs=0.008)
    assert (left["p_holm"] < 0.05).tolist() == [False, True, True]
    assert left.loc["debiased", "change_low"] < 0.15 < left.loc["debiased", "change_high"]
    nrms, debiased = (f"{0.3 + left.loc[name, 'lean']:.1%}" for name in ("nrms", "debiased"))
    assert list(attribute_findings(results)) == [
        f"In side, NRMS's top 50 is {nrms} left, against 30.0% in all news (clear over seeds).",
        "Beside sentiment, the main moves from NRMS to Debiased are: side left from "
        f"{nrms} to {debiased} (all news: 30.0%; clear over seeds).",
    ]


def test_no_lean_is_found_when_none_is_planted():
    leans = [
        simulated({"nrms": 0.3}, seed)["news_leans"].query("attribute == 'side'")
        for seed in range(40)
    ]
    assert max(table["lean"].abs().max() for table in leans) < 0.01
    assert sum((table["p_holm"] < 0.05).any() for table in leans) <= 5  # 2 are expected


def test_the_report_says_when_all_users_get_the_same_news():
    results = simulated({"random": 0.3, "naml": 0.3})
    measures = results["news_measures"]
    for name, value in (("overlap", 0.93), ("coverage", 0.011)):
        measures.loc[(measures["model"] == "naml") & (measures["measure"] == name), "value"] = value
    assert next(attribute_findings(results)) == (
        "NAML shows its users much the same news: two users share 93% of their top 50, and all "
        "lists together hold 1.1% of the news."
    )


def test_adding_attributes_trains_nothing_and_measures_the_real_lists(tmp_path):
    tiny, added = Study(tmp_path), {"attributes": ["Category", "popularity", "gender"]}
    export = "results/tiny/exports/nrms/0/recommendations.parquet"
    tiny.run(ACCURACY, export)
    assert set(jobs(tiny.run(ACCURACY, "-n", **added))[0]) == {"make_attributes", "tabulate_news"}
    tiny.run(ACCURACY, **added)
    found = tiny.table("news_measures").query("model == 'nrms' and k == 10 and pool == 'corpus'")
    top = pd.read_parquet(export).query("rank <= 10")["news_id"]
    news = pd.read_parquet(tiny.results / "news/data/news.parquet").set_index("news_id")
    shares = found.query("attribute == 'category' and measure == 'share'").set_index("level")[
        "value"
    ]
    assert shares[shares > 0].to_dict() == pytest.approx(
        news["category"][top].value_counts(normalize=True).to_dict()
    )
    shown = pd.Series((tmp_path / "mind/train/behaviors.tsv").read_text().split())
    clicks = (
        shown[shown.str.endswith("-1")].str[:-2].value_counts().reindex(news.index, fill_value=0)
    )
    bias = found.query("attribute == 'popularity' and measure == 'bias'")["value"].item()
    assert bias == pytest.approx(clicks[top].mean() - clicks.mean())
    assert "`outlet` is no column" in tiny.run(ACCURACY, ok=False, attributes=["outlet"])
