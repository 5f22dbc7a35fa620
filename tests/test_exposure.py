"""What lists expose users to, and what the report says of it, on cases worked by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import slantlab
from helpers import lists_of
from slantlab.news.attributes import Attribute
from slantlab.news.measures import study
from slantlab.news.pools import Pool
from slantlab.report.findings import news_findings

SENTIMENT, TOPICS = [-0.8, -0.4, 0.0, 0.3, 0.9], ["crime", "crime", "", "sport", "arts"]
TOPS, READ = [[0, 1], [0, 2], [3, 1], [4, 3]], [[0], [1, 2], [], [3, 4, 4]]
HISTORY_R = stats.pearsonr([-0.8, -0.2, 0.7], [-0.6, -0.4, 0.6])[0]


@pytest.fixture
def audit():
    news = pd.DataFrame({"news_id": range(5), "title": "", "sentiment": SENTIMENT})
    lists, histories = (
        pd.DataFrame({"user_id": range(4), "news_id": rows}).explode("news_id").dropna()
        for rows in (TOPS, READ)
    )
    # Histories in another order than the lists, so that a user must be matched by id.
    return slantlab.audit(
        lists.assign(rank=[1, 2] * 4), news.assign(category=TOPICS), histories[::-1]
    )


def test_topic_shares_are_of_the_news_whose_topic_is_known(audit):
    topics = audit.topics.set_index(["system", "topic"])
    assert topics.loc["Audited", "share"].to_dict() == {
        "crime": 4 / 7,
        "sport": 2 / 7,
        "arts": 1 / 7,
    }
    assert topics.loc["corpus", "share"].to_dict() == {"crime": 0.5, "arts": 0.25, "sport": 0.25}
    crime = topics.loc[("Audited", "crime")]
    assert crime[["mean_sentiment", "coverage"]].tolist() == pytest.approx([-0.6, 7 / 8])


def test_an_audits_measures(audit):
    values = audit.measures.set_index(["measure", "level"])["value"].sort_index()
    assert values["history_correlation"].item() == pytest.approx(HISTORY_R)
    assert values["bias"].item() == pytest.approx(-0.9 / 8)
    assert values["intensity"].item() == pytest.approx(3.9 / 8)
    assert values["spread"].item() == pytest.approx((0.4 + 0.8 + 0.7 + 0.6) / 4 / 2**0.5)
    shares = {"very negative": 2, "negative": 2, "neutral": 1, "positive": 2, "very positive": 1}
    assert (values["share"] * 8).to_dict() == shares


def test_a_behaviors_file_gives_each_users_latest_history(tmp_path):
    rows = ["1\tU\t11/10/2019 9:00:00 AM\tN2\tN1-0", "2\tU\t11/9/2019 9:00:00 PM\tN1\tN2-0"]
    (tmp_path / "behaviors.tsv").write_text("\n".join(rows))
    news = pd.DataFrame({"news_id": ["N1", "N2"], "title": "", "sentiment": [-0.5, 0.25]})
    lists = pd.DataFrame({"user_id": ["U"], "news_id": "N1", "rank": 1})
    assert slantlab.audit(lists, news, "behaviors.tsv").users["history"].tolist() == [0.25]


def test_the_workflow_pools_topics_over_seeds_and_keeps_scorers_apart():
    """With 55 news the top 50 leaves five out: NRMS's two seeds drop 0 and 2 of the 11 sad ones."""
    sad = np.arange(55) < 11
    values = np.where(sad, -1.0, np.linspace(0, 1, 55))
    topics = Attribute.of_labels("topic", pd.Series(np.where(sad, "sad", "other")))
    scorers = {"flipped": Attribute("sentiment", -values)}
    corpus = study.Corpus(Pool(pd.RangeIndex(55)), Attribute("sentiment", values), topics, scorers)

    def run(seed, start):
        rows = [np.roll(np.arange(55), -start)] * 3
        lists = lists_of(rows)
        return study.ModelSeed("nrms", seed), lists, lists

    tables = study.exposure_tables([run(0, 0), run(1, 2)], corpus, [50, 60], {})
    beyond = tables["bias"].query("k == 60")  # more than there are news
    assert (beyond["users"].tolist(), beyond["bias"].count()) == ([0, 0], 0)
    row = tables["topics"].set_index(["model", "topic"]).loc[("nrms", "sad")]
    assert row[["share", "change"]].tolist() == pytest.approx([20 / 100, 0], abs=1e-12)
    assert row["change_high"] == pytest.approx(stats.t.ppf(0.975, 1) * 0.02)
    expected = [values[:50].mean() - values.mean(), values[2:52].mean() - values.mean()]
    assert tables["bias"]["bias"].dropna().tolist() == pytest.approx(expected)
    assert (-tables["other_bias"]["bias"]).dropna().tolist() == pytest.approx(expected)


def table(columns, *rows):
    return pd.DataFrame(rows, columns=columns.split())


def test_the_reports_sentences_on_news():
    results = {
        "news_sentiment": table(
            "stage mean_sentiment change_low change_high",
            ("corpus", -0.02, np.nan, np.nan),
            ("displayed", 0.01, 0.02, 0.04),
            ("clicked", -0.09, -0.12, -0.08),
        ),
        "news_models": table(
            "model wraps",
            *[(name, "") for name in ("random", "nrms", "dkn", "naml")],
            *[("debiased", "nrms"), ("calibrated", "nrms"), ("fair", "naml")],
        ).assign(swept=None),
        "news_summary": table(
            "model measure mean low high",
            ("nrms", "bias@50", -0.2, -0.3, -0.1),
            ("dkn", "bias@50", -0.05, -0.15, 0.05),
            ("naml", "bias@50", 0.25, 0.2, 0.3),
            ("fair", "bias@50", -0.9, -1, -0.8),
            ("fair", "reduction@50", 0.1, 0, 0.2),
            ("fair", "reduction_on_base@50", 0.5, 0.4, 0.6),
            ("debiased", "reduction@50", 0.784, 0.1, 1),
            ("debiased", "reduction@50:sst2", 0.31, 0.1, 0.5),
            ("calibrated", "reduction@50", -0.25, -0.5, 0),
        ).assign(seeds=3),
        "news_comparisons": table(
            "model reference measure difference low high",
            ("debiased", "nrms", "auc", -0.021, -0.03, -0.012),
            ("fair", "nrms", "auc", 0.03, 0.02, 0.04),
            ("fair", "naml", "auc", -0.01, -0.02, 0),
            ("calibrated", "debiased", "auc", 0.5, 0.4, 0.6),
            ("calibrated", "nrms", "auc", 0.004, np.nan, np.nan),
        ),
        "news_other_bias": table("scorer", ("sst2",), ("sst2",)),
    }
    assert list(news_findings(results, judged=True)) == [
        "Displayed news (+0.010) is more positive than all news (-0.020): the paper's display "
        "claim does not hold here.",
        "Clicked news (-0.090) is more negative than displayed news (+0.010): the paper's click "
        "claim holds here.",
        "The top 50 is on average more negative than all news for 2 of the 3 ordinary "
        "recommenders, 1 of them clearly so over seeds. The largest bias is NAML's, +0.250 (95% "
        "interval +0.200 to +0.300, over seeds).",
        "Debiased reduces NRMS's top-50 bias by 78% (95% interval 10% to 100%, over seeds) and "
        "changes AUC by -2.1 points (95% interval -3.0 to -1.2, over users). Scored by sst2, the "
        "reduction is 31% (95% interval 10% to 50%, over seeds).",
        "Calibrated increases NRMS's top-50 bias by 25% (95% interval 0% to 50%, over seeds) and "
        "changes AUC by +0.4 points (no interval, over users).",
        "fair reduces NAML's top-50 bias by 50% (95% interval 40% to 60%, over seeds) and changes "
        "AUC by -1.0 points (95% interval -2.0 to +0.0, over users).",
    ]
    results["news_summary"].loc[2, "low"] = -0.1
    assert [*news_findings(results, True)][-1].endswith("NAML's bias has no clear sign over seeds.")
    results["news_comparisons"].loc[0, ["model", "reference"]] = "dkn", "random"
    assert "accurate than a random ranking: DKN." in next(news_findings(results, True))
    results["news_comparisons"].loc[0, "low"] = 0.01
    results["news_sentiment"].loc[1, "change_low"] = -0.01
    assert next(news_findings(results, judged=False)) == (
        "Displayed news (+0.010) is not clearly different from all news (-0.020)."
    )
