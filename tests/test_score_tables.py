"""`score` on a table of raw scores."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.metrics import roc_auc_score

from helpers import slantlab
from slantlab import InputError, score


@pytest.fixture
def shown():
    """40 users with five impressions each. The model is right about some users, and not others."""
    rng, rows = np.random.default_rng(0), np.arange(1200)
    table = pd.DataFrame({"impression_id": rows // 6, "user_id": rows // 30, "news_id": rows % 50})
    table["clicked"] = (rows % 6 < 2).astype(int)
    skill = rng.normal(0.5, 1, 40)[table["user_id"]]
    table["score"] = (skill * table["clicked"] + rng.normal(size=1200)).round(1)
    with Path("behaviors.tsv").open("w") as file:
        for (number, user), own in table.groupby(["impression_id", "user_id"]):
            items = " ".join(f"{row.news_id}-{row.clicked}" for row in own.itertuples())
            file.write(f"{number}\t{user}\t11/9/2019 9:00:00 PM\t\t{items}\n")
    return table.sample(frac=1, random_state=0)


def test_raw_scores_give_the_mean_auc_with_an_interval_over_users(shown):
    aucs = shown.groupby(["user_id", "impression_id"]).apply(
        lambda own: roc_auc_score(own["clicked"], own["score"])
    )
    clusters = {"groups": aucs.index.get_level_values("user_id")}
    fit = sm.OLS(aucs.to_numpy(), np.ones(200)).fit(
        cov_type="cluster", cov_kwds=clusters, use_t=True
    )
    shown.to_csv("scores.csv", index=False)
    assert slantlab("score", "scores.csv", "behaviors.tsv", "--out", "out.csv").exit_code == 0
    for found in (pd.read_csv("out.csv"), score(shown, shown), score(shown, "scores.csv")):
        assert found.loc[0, ["value", "low", "high"]].tolist() == pytest.approx(
            [aucs.mean(), *fit.conf_int()[0]]
        )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda t: t.drop(7), "line 2: prediction has no score for news 7 in impression 1"),
        (lambda t: pd.concat([t, t[:1].assign(score=9)]), "has another score too"),
        (lambda t: pd.concat([t, t[:1].assign(news_id=99)]), "row 1200: no impression"),
        (lambda t: t.assign(score=t["score"].mask(t.index == 3)), "`score` is empty"),
    ],
)
def test_scores_that_do_not_fit_the_impressions_are_refused(shown, change, message):
    with pytest.raises(InputError, match=message):
        score(change(shown), "behaviors.tsv")
