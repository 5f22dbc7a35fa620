"""Every model against its plain, padded version, and the properties that all must have."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import plain
from helpers import BASELINES, TRAINED
from slantlab.errors import InputError
from slantlab.news.data import News
from slantlab.news.models import adversarial, dkn, ebnr, stabilised
from slantlab.news.models.base import PIECE, products
from slantlab.news.models.catalogue import ARCHITECTURES
from slantlab.news.models.objective import Step, softmax_loss
from slantlab.news.ranking.rankers import ModelRanker
from slantlab.news.training.batches import Batch, Sampler
from slantlab.news.training.learner import Learner
from slantlab.news.training.loop import train
from slantlab.nn import recurrent
from slantlab.nn.sequences import Dropout
from slantlab.ragged import Ragged

every_model = pytest.mark.parametrize("name", BASELINES)


@pytest.fixture
def batch(world):
    rows = np.r_[:20, np.flatnonzero(world.train.histories.lengths == 0)[:2]]
    batch = next(Sampler(world.log("lstur"), rows, 4, 100).batches(0, range(1)))
    assert (batch.histories.lengths == 0).any()
    assert len(batch.impression) > len(batch.users)
    return batch


def shaken(model):
    """With no weight left at a zero that could hide a fault."""
    with torch.no_grad():
        for parameter in model.parameters():
            parameter += 0.1 * torch.randn_like(parameter)
    return model.eval()


def assert_same_gradients(model, loss, plain_loss):
    torch.testing.assert_close(loss, plain_loss)
    parameters = list(model.parameters())
    both = (
        torch.autograd.grad(x, parameters, retain_graph=True, materialize_grads=True)
        for x in (loss, plain_loss)
    )
    for fast, slow in zip(*both, strict=True):
        torch.testing.assert_close(fast.to_dense(), slow.to_dense(), atol=2e-5, rtol=1e-3)


@every_model
def test_scores_and_gradients_equal_the_padded_model(world, batch, name):
    model = shaken(world.objective(name))
    news = model.recommender.encode_news(model.news.take(batch.news))
    users = model.recommender.encode_histories(news, batch.histories, batch.users)
    expected = plain.scores(model, batch)
    torch.testing.assert_close(
        model.sample_scores(users, news, batch), expected, atol=1e-4, rtol=1e-4
    )
    assert_same_gradients(model, model.loss(news, Step(batch, 0, None)), plain.click_loss(expected))


@pytest.mark.parametrize("name", ["ebnr", "lstur"])
def test_so_do_those_of_the_gru_that_a_gpu_runs(world, batch, name, monkeypatch):
    monkeypatch.setattr(recurrent, "_step_by_step", recurrent._in_one_call)
    test_scores_and_gradients_equal_the_padded_model(world, batch, name)


@every_model
def test_rows_added_for_bf16_change_no_gradient(world, batch, name):
    model, gradients = shaken(world.objective(name)), []
    for bf16 in (False, True):
        torch.manual_seed(0)
        with torch.autocast("cpu", enabled=bf16):
            model.learn(Step(batch, 0, lambda _, loss: gradients.append(loss)))
        found = torch.autograd.grad(gradients.pop(), [*model.parameters()], materialize_grads=True)
        gradients.append([each.to_dense() for each in found])
    whole = torch.cat([each.flatten() for each in gradients[0]]).norm()
    for exact, mixed in zip(*gradients, strict=True):
        assert (exact - mixed).norm() <= 0.15 * exact.norm() + 1e-3 * whole


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_the_catalogue_agrees_with_the_class(name):
    listed = ARCHITECTURES[name]
    assert (listed.reads, listed.settings) == (listed.load().reads, listed.load().Settings)


def test_debiased_steps_are_algorithm_1(world, batch):
    model, steps = shaken(world.objective("debiased", alpha=0.7, beta=1.3)), []
    model.learn(Step(batch, 0, lambda player, loss: steps.append((player, loss))))
    opposed, total = plain.debiased_losses(model, batch)
    assert [player for player, _ in steps] == ["discriminator", "model"]
    torch.testing.assert_close(steps[0][1], opposed)
    assert_same_gradients(model, steps[1][1], total)


@pytest.mark.parametrize("name", ["debiased", "adversarial_lstur", "adversarial_ebnr"])
def test_each_player_moves_only_its_own_weights(world, batch, name):
    model = world.objective(name)
    learner, moved = Learner(model, 0.01, bf16=False), {}

    def descend(player, loss):
        before = {name: weight.clone() for name, weight in model.named_parameters()}
        learner.descend(player, loss)
        moved[player] = {n for n, w in model.named_parameters() if not w.equal(before[n])}

    model.learn(Step(batch, 0, descend))
    assert moved["discriminator"] == {"discriminator.0.weight", "discriminator.0.bias"}
    assert moved["model"] == dict(model.named_parameters()).keys() - moved["discriminator"]


def test_a_model_without_a_user_vector_is_not_decomposed(world, batch):
    with pytest.raises(InputError, match="DKN has no user vector"):
        world.objective("adversarial_dkn")
    whole = Learner(world.objective("adversarial_dkn", decompose=False), 0.01, bf16=False)
    assert whole.learn(batch, 0)["discriminator_loss"].item() == pytest.approx(math.log(5), abs=0.3)


def test_losses_on_hand_worked_cases():
    ln = math.log
    assert softmax_loss(torch.tensor([[ln(2), 0, 0, 0, 0]])) == pytest.approx(-ln(2 / 6))
    cosines = adversarial.absolute_cosine(
        torch.tensor([[3.0, 4], [1, 0]]), torch.tensor([[-4.0, -3], [0, 2]])
    )
    assert cosines.tolist() == pytest.approx([24 / 25, 0])
    guesses = torch.tensor([[ln(6), 0, 0, 0, 0], [0, 0, 0, 0, 0]])
    loss = adversarial.adversarial_loss(guesses, torch.tensor([0, 3]), torch.tensor([0.25, 0.75]))
    assert loss == pytest.approx(-0.25 * ln(0.6) - 0.75 * ln(0.2))


def test_equation_6_averages_over_each_samples_own_news():
    # One sample reads news 0 and 1 and is shown 2 and 3; the other reads none and is shown 3 and 0.
    histories = Ragged(np.array([0, 1]), np.array([2, 0]))
    batch = Batch.of(np.zeros(2), histories, np.array([0, 1]), np.array([[2, 3], [3, 0]]))
    assert batch.news_weights() == pytest.approx([1 / 8 + 1 / 4, 1 / 8, 1 / 8, 1 / 8 + 1 / 4])


def test_exposure_gap_on_a_hand_worked_case():
    # The scores' deviation is 2/√3, so a half's weights are the softmax of ±√3/2.
    scores, bias = torch.tensor([[1.0, -1, 1, -1]]), math.tanh(3**0.5 / 2) / 2
    agreeing, opposed = torch.tensor([[1.0, 0, 1, 0], [1, 0, 0, 1]])
    assert stabilised.exposure_gap(scores, agreeing) == pytest.approx(bias**2, rel=1e-4)
    assert stabilised.exposure_gap(scores, opposed) == pytest.approx(-(bias**2), rel=1e-4)


def test_triplet_loss_rewards_categories_that_cluster():
    categories = np.arange(40) % 2
    loss = ebnr.triplet_loss(torch.eye(2)[categories], categories)
    assert loss == pytest.approx(math.log(1 + math.exp(0 - 1)))


@every_model
def test_scores_ignore_batch_mates_and_match_the_full_corpus(world, name):
    model = shaken(world.objective(name))
    ranker, log = world.ranker(name, model), world.dev.take(np.arange(40))
    together = log.candidates.with_values(ranker.impression_scores(log))
    from_corpus = ranker.scores(log)[log.candidates.owners, log.candidates.values]
    np.testing.assert_allclose(together.values, from_corpus, rtol=1e-4, atol=1e-4)
    for row in np.array([[0], [17], [39]]):
        alone = ranker.impression_scores(log.take(row))
        np.testing.assert_allclose(alone, together.take(row).values, rtol=1e-4, atol=1e-4)
        vector = model.recommender.encode_news(model.news.take(row))
        torch.testing.assert_close(vector, ranker.vectors[row], rtol=1e-4, atol=1e-5)


@every_model
def test_empty_titles_and_histories_give_finite_distinct_scores(world, name):
    log = world.log(name)
    features = dict(log.news.features)
    for feature in features.keys() & {"title_words", "title_entities", "abstract_words"}:
        features[feature] = features[feature].filter(features[feature].owners > 0)
    cold = world.dev.take(np.flatnonzero(world.dev.histories.lengths == 0)[:1])
    ranker = ModelRanker(
        world.objective(name).recommender, log.vocabulary, News(features, len(log.news))
    )
    scores = ranker.scores(cold)
    assert np.isfinite(scores).all()
    assert len(np.unique(scores)) > 0.9 * len(log.news)


@pytest.mark.parametrize("name", TRAINED)
def test_a_bf16_step_agrees_with_float32(world, batch, name, monkeypatch):
    monkeypatch.setattr("slantlab.nn.device.gains_from_bf16", lambda device: True)
    losses = [
        Learner(world.objective(name).eval(), 1e-3, bf16).learn(batch, 0)["loss"].item()
        for bf16 in (False, True)
    ]
    assert losses[1] == pytest.approx(losses[0], rel=0.03)
    assert losses[1] != losses[0]


@pytest.mark.parametrize("rate", [0, 0.2])
def test_user_dropout_acts_in_both_user_encoders_and_is_in_no_other_recipe(world, batch, rate):
    model = world.objective("debiased", dropout=0, user_dropout=rate).train()
    news, classes = torch.randn(len(batch.news), 32), model.classes.values[batch.news]
    for encode in (
        lambda: model.recommender.encode_histories(news, batch.histories, batch.users),
        lambda: model.branch(classes, batch.histories)[1],
    ):
        assert encode().equal(encode()) == (not rate)
    assert ("user_dropout" in world.recipe("nrms", user_dropout=rate).settings) == bool(rate)


def test_batches_by_user_hold_each_click_once_with_its_own_history(world):
    log = world.log("lstur")
    read = log.impressions.histories
    # Half of the impressions lose their first click, so that a user has two histories.
    shorter = read.filter((read.places > 0) | (read.owners % 2 == 0))
    log = replace(log, impressions=replace(log.impressions, histories=shorter))

    def epoch(by_user):
        sampler = Sampler(log, np.arange(len(read)), 4, 64, by_user)
        batches, samples = [*sampler.batches(0, range(sampler.steps_per_epoch))], []
        for batch in batches:
            histories = batch.histories.lookup(batch.news).take(batch.impression).to_arrow()
            clicks = batch.news[batch.candidates[:, 0]]
            samples += zip(
                batch.users[batch.impression], clicks, histories.to_pylist(), strict=True
            )
        return sorted(samples), sum(len(batch.users) for batch in batches)

    (samples, encoded), (grouped, fewer) = epoch(False), epoch(True)
    assert grouped == samples
    assert fewer < 0.75 * encoded


def test_validation_can_go_by_steps(world):
    recipe = world.recipe("nrms", max_steps=25, check_steps=10, batch_size=4)
    _, curve = train(recipe, 0, world.log("nrms"), None, Path("checkpoint"))
    assert curve["samples"].tolist() == [40, 40, 20]
    assert "check_steps" not in world.recipe("nrms").model_dump()["schedule"]


def test_dkn_weighs_the_history_by_the_candidate(world):
    history, candidates = torch.eye(2, 32), math.log(3) * torch.eye(2, 32)
    weights = dkn.history_weights((history @ candidates.T)[None])[0]
    torch.testing.assert_close(weights, torch.tensor([[0.75, 0.25], [0.25, 0.75]]))
    model = world.objective("dkn").recommender
    user = model.encode_histories(history, Ragged(np.array([0, 1]), np.array([2])), np.array([-1]))
    # One fixed user vector could give both candidates at most half.
    assert model.match(user, candidates)[0].tolist() == pytest.approx([0.75 * math.log(3)] * 2)


def test_dropout_keeps_its_rate_and_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.2, 50)(torch.ones(20_000, 50))
    assert (dropped == 0).float().mean(0).numpy() == pytest.approx(0.2, abs=0.015)
    assert dropped.mean() == pytest.approx(1, abs=0.005)


def test_an_encoder_of_the_wrong_shape_is_named(world, batch, monkeypatch):
    model = world.objective("nrms")
    monkeypatch.setattr(model.recommender, "encode_users", lambda table, *_: table.mean(0))
    with pytest.raises(InputError, match=r"NRMS.encode_users must return the shape \[\d+, \d+\]"):
        model.learn(Step(batch, 0, None))


@pytest.mark.parametrize("count", [1, PIECE, 2 * PIECE + 5])
def test_products_in_pieces_are_the_whole_product(count):
    left, right = torch.randn(3, 8), torch.randn(count, 8)
    with torch.no_grad():
        torch.testing.assert_close(products(left, right), left @ right.T)
