"""Accuracy, ranking, bias and calibration against independent answers."""

import zipfile
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import ndcg_score, roc_auc_score

from helpers import lists_of, ragged, slantlab
from slantlab.news.attributes import Attribute
from slantlab.news.data import Requests
from slantlab.news.formats.leaderboard import write_prediction
from slantlab.news.measures import clicks, over_seeds
from slantlab.news.measures.accuracy import impression_metrics
from slantlab.news.measures.exposure import Exposure
from slantlab.news.measures.lists import bias_table
from slantlab.news.measures.over_seeds import Measure
from slantlab.news.pools import Pool
from slantlab.news.ranking.rankers import Ranker
from slantlab.ragged import Ragged
from slantlab.stats import t_interval


def bias_at(k, values, *rows):
    pool, sentiment = Pool(pd.RangeIndex(len(values))), Attribute("sentiment", np.array(values))
    return bias_table(Exposure(lists_of(rows), pool, k), sentiment).iloc[0]


def classify(values):
    return Attribute("sentiment", values).classes().values


@pytest.mark.parametrize("levels", [3, 10**6])
def test_metrics_equal_scikit_learn_on_each_impression(levels):
    rng = np.random.default_rng(0)
    labels = [
        rng.permutation([True, False, *(rng.random(n) < 0.2)]) for n in rng.integers(0, 40, 150)
    ]
    scores = [rng.integers(levels, size=len(row)).astype(float) for row in labels]
    table = impression_metrics(np.concatenate(scores), ragged(labels))
    for row, y, s in zip(table.to_numpy(), labels, scores, strict=True):
        assert row[0] == pytest.approx(roc_auc_score(y, s))
        assert row[2:] == pytest.approx([ndcg_score([y], [s], k=k) for k in (5, 10)])


def test_mrr_is_the_mean_over_all_clicks_and_all_orders_of_ties():
    scores, labels = np.array([2.0, 1, 1, 1, 0]), np.array([0, 1, 0, 1, 1], bool)
    orders = (np.lexsort((order, -scores)) for order in permutations(range(5)))
    expected = np.mean([np.mean(1 / (1 + np.flatnonzero(labels[order]))) for order in orders])
    assert impression_metrics(scores, ragged([labels]))["mrr"][0] == pytest.approx(expected)


def test_what_cannot_be_computed_is_not_a_number():
    labels = ragged(np.array([[0, 0], [1, 1], [1, 0]], bool))
    assert impression_metrics(np.arange(6.0), labels).count(axis=1).tolist() == [0, 0, 4]
    assert np.isnan(t_interval([0.3])["low"])
    assert np.isnan(bias_at(1, [0.1, 0.2], [0, 1])["bias_low"])


def test_class_boundaries():
    scores = np.array([-1, -0.6, -0.59, -0.2, -0.19, 0.19, 0.2, 0.59, 0.6])
    assert classify(scores).tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 4]


def test_top_k_equals_a_full_sort(world):
    ranker, log = (
        world.ranker("nrms"),
        world.dev.take(np.arange(300)),
    )
    scores = ranker.scores(log)
    found = np.take_along_axis(scores, ranker.top(log, 50)[0], 1)
    np.testing.assert_allclose(found, -np.sort(-scores)[:, :50], atol=1e-6)
    assert ranker.top(log, 10**6)[0].shape == scores.shape


def test_equal_scores_go_by_row_even_at_the_cut():
    class Level(Ranker):
        def scores(self, requests, news=None):
            return np.array([[0.0] * 99 + [1.0]])

    one = Requests(pd.Index(["U"]), Ragged.empty(1), np.zeros(1))
    assert Level().top(one, 3)[0].tolist() == [[99, 0, 1]]


def test_a_mitigation_is_set_against_the_model_that_it_wraps():
    biases = pd.Series([0.1, 0.4, 0.1], ["nrms", "naml", "fair"])
    summary = over_seeds.summary_table({Measure("abs_bias", 50): biases}, {"fair": "naml"})
    fair = summary.query("model == 'fair'").set_index("measure")["mean"]
    assert fair[["reduction@50", "reduction_on_base@50"]].tolist() == pytest.approx([0, 0.75])
    sums, wraps = np.tile(biases, (9, 1)), {"fair": "naml"}
    compared = over_seeds.comparison_table(Measure("auc"), biases.index, wraps, sums, np.ones(9))
    assert compared.set_index(["model", "reference"])["difference"].to_dict() == pytest.approx(
        {("naml", "nrms"): 0.3, ("fair", "nrms"): 0, ("fair", "naml"): -0.3}
    )


def test_opposite_biases_cancel_in_bias_but_not_in_user_bias():
    row = bias_at(2, [-0.8, -0.2, 0.4, 1.0], [0, 1, 2], [3, 2, 1])
    assert row[["mean_sentiment", "bias", "user_bias"]].tolist() == pytest.approx([0.1, 0, 0.6])


def test_seeds_cannot_cancel():
    biases = {"nrms": [-0.2, -0.1, -0.3], "debiased": [0.03, -0.03, 0.0]}
    runs = np.repeat([*biases], 3)
    values = np.ravel([*biases.values()])
    measures = {Measure("abs_bias", 50): pd.Series(abs(values), runs)}
    summary = over_seeds.summary_table(measures, {}).set_index(["model", "measure"])
    assert summary.loc[("debiased", "reduction@50"), "mean"] == pytest.approx(0.9)
    # The delta method: 0.1 × √(cv² + cv²) over 3 seeds, on Welch's 3.2 degrees of freedom.
    margin = stats.t.ppf(0.975, 3.2) * 0.1 * np.sqrt((0.75 + 0.25) / 3)
    bounds = summary.loc[("debiased", "reduction@50"), ["low", "high"]].tolist()
    assert bounds == pytest.approx([0.9 - margin, 1])  # no more than all of it can go
    interval = summary.loc[("nrms", "abs_bias@50"), ["low", "high"]].tolist()
    assert interval == pytest.approx([0, stats.t.interval(0.95, 2, 0.2, 0.1 / 3**0.5)[1]])
    compared = over_seeds.comparison_table(
        Measure("abs_bias", 50), runs, {}, np.tile(values, (9, 1)), np.ones(9)
    )
    assert compared["difference"][0] == pytest.approx(0.02 - 0.2)
    expected = stats.ttest_ind(abs(values[3:]), abs(values[:3]), equal_var=False)
    found = compared.loc[0, ["p_value", "seed_low", "seed_high"]].tolist()
    assert found == pytest.approx([expected.pvalue, *expected.confidence_interval()])


def test_the_bootstrap_is_paired():
    rng = np.random.default_rng(0)
    user, gain = rng.normal(0, 1, 2000), rng.normal(0.01, 0.1, 2000)
    runs = ["nrms", "other"]
    row = over_seeds.comparison_table(
        Measure("auc"), runs, {}, np.c_[user, user + gain], np.ones(2000)
    ).iloc[0]
    assert [row["low"], row["high"]] == pytest.approx(
        stats.ttest_1samp(gain, 0).confidence_interval(), abs=5e-4
    )


def test_click_rates_and_their_tests(world):
    table = clicks.class_table(world.train, world.sentiment)
    classes = world.sentiment.classes().values[world.train.candidates.values]
    first, second = (world.train.clicked.values[classes == n].astype(float) for n in (2, 3))
    assert table["click_rate"][2] == pytest.approx(first.mean())
    assert table["p_value"][2] == pytest.approx(
        stats.ttest_ind(first, second, equal_var=False).pvalue
    )


BEHAVIORS = (
    "7\tU1\t11/9/2019 1:05:58 PM\t\tN1-0 N2-0 N3-1\n8\tU2\t11/9/2019 1:06:00 PM\tN1\tN2-1 N3-0\n"
)


def score(tmp_path, prediction, behaviors=BEHAVIORS):
    (tmp_path / "behaviors.tsv").write_text(behaviors)
    if isinstance(prediction, str):
        (tmp_path / "p.txt").write_text(prediction)
        prediction = "p.txt"
    return slantlab("score", prediction, "behaviors.tsv", "--out", "out.csv")


def test_a_leaderboard_zip_has_the_official_form_and_scores(tmp_path):
    write_prediction(
        tmp_path / "p.zip", pd.Series(["7", "8"]), ragged([[0.5, 0.1, 0.9], [0.0, 1.0]])
    )
    assert zipfile.ZipFile("p.zip").read("prediction.txt") == b"7 [2,3,1]\n8 [2,1]\n"
    assert score(tmp_path, tmp_path / "p.zip").exit_code == 0
    ndcg = (1 + 1 / np.log2(3)) / 2
    values = pd.read_csv("out.csv", index_col="metric")["value"].to_dict()
    assert values == pytest.approx({"auc": 0.5, "mrr": 0.75, "ndcg@5": ndcg, "ndcg@10": ndcg})


def test_leaderboard_ties_do_not_follow_the_files_order(tmp_path):
    write_prediction(tmp_path / "p.zip", pd.Series(range(400)), ragged(np.zeros((400, 2))))
    assert 160 < zipfile.ZipFile("p.zip").read("prediction.txt").count(b"[1,2]") < 240


def test_unscorable_impressions_are_left_out_and_counted(tmp_path):
    done = score(tmp_path, "\ufeff7 [2, 3, 1]\r\n\r\n8 [2,1]", BEHAVIORS.replace("N2-1", "N2-0"))
    assert "Left out 1 of 2" in done.output
    assert pd.read_csv("out.csv")["value"].tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("prediction", "behaviors", "message"),
    [
        ("7 [2,3,1]\n9 [2,1]\n", BEHAVIORS, "p.txt, line 2: expected impression 8, found 9"),
        ("7 [2,1]\n8 [2,1]\n", BEHAVIORS, "p.txt, line 1: 2 ranks for 3 candidates"),
        ("7 [2,3,1]\n", BEHAVIORS, "behaviors.tsv, line 2: p.txt ends before"),
        ("7 [2,3,1]\n8 [2,1]\n9 [1]\n", BEHAVIORS, "p.txt, line 3: behaviors.tsv has no more"),
        ("7 [0.2,0.3,0.1]\n", BEHAVIORS, "p.txt, line 1: expected a line like"),
        ("7 [1,2,0]\n", BEHAVIORS, "p.txt, line 1: ranks must run from 1"),
        (
            "7 [2,3,1]\n8 [2,1]\n",
            BEHAVIORS.replace("-0", ""),
            "line 1: candidate 'N1' lacks a label",
        ),
    ],
)
def test_a_bad_prediction_names_its_line_and_keeps_earlier_results(
    tmp_path, prediction, behaviors, message
):
    (tmp_path / "out.csv").write_text("earlier")
    result = score(tmp_path, prediction, behaviors)
    assert result.exit_code == 1
    assert message in result.output
    assert (tmp_path / "out.csv").read_text() == "earlier"
