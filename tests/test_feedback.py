"""The feedback loop: its readers, its conditions, and going on from earlier rounds."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from statsmodels.discrete.conditional_models import ConditionalLogit

from helpers import Prepared
from slantlab.news.feedback.readers import Readers, fit_readers
from slantlab.news.formats.synthetic import World, write_world
from slantlab.pipeline.stages import readers, simulate, train
from slantlab.pipeline.store import read_ticket
from slantlab.ragged import Ragged
from studies import Study

TABLE = "results/tiny/tables/news_feedback.csv"


def traits_of(world):
    return readers.load_traits(world.news, world.folder / "titles", world.folder / "sentiment")


def with_planted_clicks(world, tastes, clicks, seed=0):
    """Each user's best few by the tastes and Gumbel noise, which is a conditional logit."""
    log, rng = world.train, np.random.default_rng(seed)
    features = traits_of(world).of(log.histories, log.candidates)
    utilities = pd.Series(features @ tastes + rng.gumbel(size=len(features)))
    is_click = utilities.groupby(log.candidates.owners).rank(ascending=False) <= clicks
    return replace(log, clicked=log.clicked.with_values(is_click.to_numpy())), features


def test_the_fit_is_statsmodels_conditional_logit(world):
    log, features = with_planted_clicks(world, [3, -0.8], 1)
    log, features = log.take(np.arange(300)), features[: log.candidates.offsets[300]]
    expected = ConditionalLogit(log.clicked.values, features, groups=log.clicked.owners)
    expected = expected.fit(method="newton")
    found = fit_readers(traits_of(world), log, world.dev)[:2]
    assert found["value"].tolist() == pytest.approx(expected.params, abs=1e-4)
    assert (found["high"] - found["value"]).tolist() == pytest.approx(1.96 * expected.bse, rel=0.15)


@pytest.mark.parametrize(("taste", "clicks"), [(-0.8, 1), (-0.8, 3), (0, 2)])
def test_the_fit_recovers_a_planted_taste(world, taste, clicks):
    traits, covered = traits_of(world), 0
    for seed in range(20):
        log = with_planted_clicks(world, [3, taste], clicks, seed)[0]
        row = fit_readers(traits, log, world.dev).set_index("term").loc["sentiment"]
        assert row["high"] - row["low"] < 0.3
        covered += row["low"] < taste < row["high"]
    assert covered >= 16


def test_indifferent_readers_click_by_place_alone(world):
    shown = Ragged.of_matrix(np.random.default_rng(0).integers(3000, size=(20_000, 3)))
    blank = Readers(traits_of(world), np.zeros(2), visits=np.array([1]))
    clicked = blank.clicks(Ragged.empty(20_000), shown, np.random.default_rng(1))
    odds = 1 / np.log2([2, 3, 4])
    assert clicked.values.reshape(-1, 3).mean(0) == pytest.approx(odds / odds.sum(), abs=0.01)


def last_biases(folder, name, negativity):
    """The mean of the last three of twelve rounds, in each condition."""
    write_world(World(negativity=negativity), folder / "mind")
    world = Prepared(folder / "mind", data := folder / "data", graph=False)
    seen = world.news, data / "titles", data / "sentiment", data / "train"
    readers.fit_readers(*seen, data / "dev", fitted := folder / "readers.csv")
    ticket = folder / "ticket"
    given = (
        world.news,
        world.names,
        data / "train",
        [data / ("words" if name == "nrms" else "titles")],
        ticket,
    )
    train.train(*given, folder / "store", name, world.recipe(name), 0, "1")
    weights = folder / "store" / read_ticket(ticket) / "weights.safetensors"
    ends = {}
    for condition in ("retrained", "indifferent"):
        out = folder / f"{condition}.parquet"
        files = {"weights": weights, "titles": data / "titles"}
        simulate.simulate(*seen, fitted, out, condition, 0, 12, 600, None, "code", **files)
        ends[condition] = pd.read_parquet(out)["bias"][-3:].mean()
    return ends, pd.read_csv(fitted, index_col="term").loc["sentiment"]


# `semantic` follows the histories more closely, and those stay negative in both conditions.
@pytest.mark.parametrize(("name", "gap"), [("nrms", 0.1), ("semantic", 0.05)])
def test_a_taste_for_bad_news_keeps_a_retrained_model_negative(tmp_path, name, gap):
    ends, taste = last_biases(tmp_path, name, negativity=0.5)
    assert taste["high"] < -0.5
    assert ends["retrained"] < ends["indifferent"] - gap


def test_without_that_taste_the_conditions_do_not_differ(tmp_path):
    ends, taste = last_biases(tmp_path, "semantic", negativity=0)
    assert taste["low"] < 0 < taste["high"]
    assert ends["retrained"] == pytest.approx(ends["indifferent"], abs=0.025)


def test_more_rounds_go_on_from_those_done_and_equal_an_unbroken_simulation(tmp_path):
    """With word vectors for the readers, and models that are adversarial, calibrated or timely."""
    study, variants = Study(tmp_path), {"fair": {"model": "calibrated", "base": "popular"}}

    def table(rounds):
        feedback = {"models": ["stabilised", "fair"], "rounds": rounds}
        study.run(TABLE, variants=variants, models=["stabilised"], feedback=feedback)
        return study.table("news_feedback")

    first, resumed = table(2), table(4)
    log = study.results / "logs/simulate/stabilised/retrained/0.log"
    assert "Resuming after round 2" in log.read_text()
    assert log.read_text().count("validation AUC") == 2
    pd.testing.assert_frame_equal(resumed.query("round <= 2").reset_index(drop=True), first)
    assert len(resumed) == 3 * 3 * 4
    by_condition = resumed.query("model == 'stabilised'").groupby("round")["bias"].nunique()
    assert by_condition[[1, 4]].tolist() == [1, 3]

    shutil.rmtree(study.results / "news/feedback")
    pd.testing.assert_frame_equal(table(4), resumed, check_exact=True)
    one = "results/tiny/news/feedback/stabilised/retrained/0.parquet"
    study.run(one, feedback={"models": ["stabilised"], "rounds": 4, "readers": 20})
    assert "Resuming" not in log.read_text()
