"""Models find what the generator planted, and nothing where it planted nothing."""

import numpy as np
import pandas as pd
import pytest

from helpers import TRAINED, Prepared
from slantlab.errors import InputError
from slantlab.news.formats.synthetic import World, write_world
from slantlab.news.measures.clicks import stage_table
from slantlab.news.measures.probe import probe_accuracy
from slantlab.news.models.settings import CalibrationSettings
from slantlab.news.pools import Pool
from slantlab.news.ranking.calibrated_ranker import CalibratedRanker
from slantlab.news.training.batches import Sampler


def prepared(folder, graph=True, **tastes):
    write_world(World(**tastes), folder / "mind")
    return Prepared(folder / "mind", folder / "prepared", graph=graph)


def ranker(world, name, **settings):
    return world.trained(name, **{"epochs": 4} | settings)


def bias(world, ranker):
    sentiment = world.sentiment.values
    return sentiment[ranker.lists(world.dev.sample_users(500), 50).values].mean() - sentiment.mean()


@pytest.fixture(scope="module")
def topical(tmp_path_factory):
    """No news is better for everyone, so only personalisation can beat chance."""
    return prepared(tmp_path_factory.mktemp("topical"), topic_taste=4, entity_taste=0, negativity=0)


@pytest.mark.parametrize("name", [*TRAINED, "semantic", "hybrid"])
def test_learns_planted_preferences(topical, name):
    assert topical.auc(ranker(topical, name)) > 0.7


def test_entities_alone_help_dkn_and_kred(tmp_path):
    world = prepared(tmp_path, graph=False, topic_taste=0, entity_taste=4, negativity=0)
    assert world.auc(ranker(world, "nrms")) < 0.55
    assert world.auc(ranker(world, "dkn", epochs=6)) > 0.7
    assert world.auc(ranker(world, "kred")) > 0.7


def test_the_graph_alone_helps_kred(tmp_path):
    world = prepared(
        tmp_path, topic_taste=0, entity_taste=4, negativity=0, groups_in_entity_vectors=False
    )
    without = Prepared(world.mind, tmp_path / "without", graph=False)
    assert without.auc(ranker(without, "kred")) < 0.55
    assert world.auc(ranker(world, "kred")) > 0.7


def test_planted_negativity_is_found_and_removed(world):
    assert stage_table(world.train, world.sentiment)["change_high"].iloc[-1] < -0.1
    nrms = ranker(world, "nrms")
    assert (biased := bias(world, nrms)) < -0.2
    assert abs(bias(world, ranker(world, "stabilised"))) < 0.25 * -biased
    calibrated = CalibratedRanker(
        nrms, [world.sentiment], Pool(pd.RangeIndex(3000)), CalibrationSettings()
    )
    assert abs(bias(world, calibrated)) < 0.01
    assert world.auc(calibrated) > 0.65


@pytest.mark.parametrize(("base", "name"), [("nrms", "debiased"), ("naml", "adversarial_naml")])
def test_the_papers_objective_lowers_a_planted_bias(world, base, name):
    plain, debiased = ranker(world, base), ranker(world, name)
    assert bias(world, plain) < -0.2
    assert abs(bias(world, debiased)) < 0.5 * -bias(world, plain)
    assert world.auc(debiased) > 0.65  # a model that had learned nothing would be unbiased too


def test_no_negativity_is_found_when_none_is_planted(topical):
    clicked = stage_table(topical.train, topical.sentiment).iloc[-1]
    assert clicked["change_low"] < 0 < clicked["change_high"]
    assert abs(bias(topical, ranker(topical, "nrms"))) < 0.1


def test_the_probe_reads_only_sentiment_that_is_there():
    rng = np.random.default_rng(0)
    classes, noise = rng.integers(5, size=3000), rng.normal(size=(3000, 16))
    assert probe_accuracy(noise, classes)["balanced_accuracy"] == pytest.approx(0.2, abs=0.04)
    faint = np.column_stack([noise, 0.05 * np.eye(5)[classes]])
    assert probe_accuracy(faint, classes)["balanced_accuracy"] > 0.99


def test_samples_are_each_click_with_fresh_non_clicks_of_its_impression(world):
    log, (rows, validation) = world.train, world.train.split_rows()
    assert log.times[rows].max() <= log.times[validation].min()
    assert len(validation) == len(log) // 10
    one = rows[np.argmax(log.clicked.sums()[rows] == 2)][None]
    shown, clicked = log.candidates.take(one).values, log.clicked.take(one).values
    epochs = [
        batch.news[batch.candidates]
        for batch in Sampler(world.log("nrms"), one, 4, 8).batches(0, range(2))
    ]
    for samples in epochs:
        assert sorted(samples[:, 0]) == sorted(shown[clicked])
        assert all(len(set(skips) & set(shown[~clicked])) == 4 for skips in samples[:, 1:])
    assert not np.array_equal(*epochs)


def test_a_loss_that_turns_nan_stops_training(world):
    with pytest.raises(InputError, match="NaN"):
        world.trained("nrms", learning_rate=1e30)
