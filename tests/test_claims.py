import numpy as np
import pandas as pd
import pytest

from helpers import ROOT
from slantlab.report.claims import judge, verdict
from slantlab.report.published import Claim, read_claims

EFFECT, LEVEL = Claim("", "", {}, paper=-0.2), Claim("", "", {}, within=(-0.1, 0.1))


@pytest.mark.parametrize(
    ("claim", "low", "high", "expected"),
    [
        (EFFECT, -0.3, -0.1, "reproduced"),
        (EFFECT, -0.1, -0.05, "same direction"),
        (EFFECT, -0.21, -0.01, "same direction"),
        (Claim("", "", {}, sign=-1), -0.21, -0.01, "reproduced"),
        (EFFECT, 0.05, 0.1, "not reproduced"),
        (EFFECT, -0.3, 0.1, "inconclusive"),
        (EFFECT, np.nan, np.nan, "inconclusive"),
        (LEVEL, -0.05, 0.05, "reproduced"),
        (LEVEL, -0.5, 0.5, "inconclusive"),
        (LEVEL, 0.2, 0.3, "not reproduced"),
    ],
)
def test_the_rule(claim, low, high, expected):
    assert verdict(claim, np.nan_to_num(low + high) / 2, low, high) == expected
    assert verdict(claim, np.nan, low, high) == "not run"


def judged(synthetic=(), **changes):
    row = {"classes": 2, "classifier": "nb", "embedding": "peoples_daily", "reference": "wikipedia"}
    row |= {"category": "Freedom", "estimate": -0.2, "low": -0.25, "high": -0.15}
    row |= {"protocol": "cross-fit", "vocabulary": "shared"} | changes
    claims, results = (
        read_claims(ROOT / "config/claims.yaml"),
        {"headline_effects": pd.DataFrame([row])},
    )
    return judge(claims, results, synthetic, {"embeddings": ["other vectors"]}).query(
        "verdict != 'not run'"
    )


def test_a_measured_claim_meets_its_paper_value_and_names_its_data():
    ((_, row),) = judged().iterrows()
    assert (row["paper"], row["verdict"]) == (-0.22, "reproduced")
    assert row["note"].startswith("other vectors; cross-fit")


def test_an_effect_that_a_rotation_reverses_is_inconclusive():
    assert judged(rotation_low=-0.2, rotation_high=0.01)["verdict"].tolist() == ["inconclusive"]


def test_a_classifier_without_skill_is_inconclusive():
    assert judged(beats_majority=False)["verdict"].tolist() == ["inconclusive"]


def test_a_pair_counts_in_either_order():
    turned = judged(
        embedding="wikipedia", reference="peoples_daily", estimate=0.2, low=0.15, high=0.25
    )
    pd.testing.assert_frame_equal(turned, judged())


def test_synthetic_data_earns_no_verdict():
    assert judged(synthetic=["embeddings"]).empty


@pytest.mark.parametrize(("gain", "expected"), [(0.01, "reproduced"), (-0.01, "inconclusive")])
def test_a_recommender_that_is_no_better_than_chance_is_inconclusive(gain, expected):
    where = {"model": "nrms", "measure": "bias@50"}
    results = {
        "news_summary": pd.DataFrame([where | {"mean": -0.2, "low": -0.3, "high": -0.1}]),
        "news_comparisons": pd.DataFrame(
            [{"model": "nrms", "reference": "random", "measure": "auc", "low": gain}]
        ),
    }
    claim = Claim("", "news_summary", where, paper=-0.2, study="news")
    assert judge([claim], results, [], {})["verdict"].tolist() == [expected]
