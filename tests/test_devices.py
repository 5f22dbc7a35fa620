"""Every model on the device that a job would choose. `make test-gpu` insists on a GPU."""

from copy import deepcopy
from pathlib import Path

import numpy as np
import pytest
import torch

from helpers import TRAINED, tiny_classifier
from slantlab.embeddings.headlines.textcnn import textcnn
from slantlab.io.hub import find_model
from slantlab.news.training.batches import Sampler
from slantlab.news.training.learner import Learner
from slantlab.news.training.loop import train
from slantlab.nn import recurrent
from slantlab.nn.gpu import require_working, use_gpu
from slantlab.nn.text_models import TextModel
from slantlab.ragged import Ragged

every_model = pytest.mark.parametrize("name", [*TRAINED, "semantic", "hybrid"])


@pytest.fixture(scope="module")
def device():
    return require_working(torch.device("cuda" if use_gpu() else "cpu"))


@every_model
def test_scores_lists_and_losses_are_those_of_the_cpu(world, device, name):
    here = world.objective(name).eval()
    models = here, deepcopy(here).to(device)
    expected, found = (world.ranker(name, model) for model in models)
    scores = [ranker.impression_scores(world.dev) for ranker in (expected, found)]
    np.testing.assert_allclose(*scores, atol=2e-3)
    tops = [ranker.top(world.dev.sample_users(50), 10)[0] for ranker in (expected, found)]
    assert np.mean(np.sort(tops[0]) == np.sort(tops[1])) > 0.9
    batch = next(Sampler(world.log(name), np.arange(50), 4, 50).batches(0, range(1)))
    exact, mixed = (
        Learner(model, 1e-3, bf16).learn(batch, 0)["loss"].item()
        for model, bf16 in zip(models, (False, True), strict=True)
    )
    assert mixed == pytest.approx(exact, rel=0.03)


@every_model
def test_training_learns_in_mixed_precision(world, device, name):
    recipe = world.recipe(name, bf16=True, epochs=2, max_steps=60)
    _, curve = train(recipe, 0, world.log(name), world.sentiment, Path("checkpoint"), device)
    assert curve["validation_auc"].max() > 0.56


@pytest.mark.parametrize("name", ["ebnr", "lstur"])
def test_the_gru_is_out_of_autocasts_reach(world, device, name, monkeypatch):
    """On a GPU, autocast would turn it to float16."""
    monkeypatch.setattr("slantlab.nn.device.gains_from_bf16", lambda device: True)
    monkeypatch.setattr(recurrent, "_step_by_step", recurrent._in_one_call)
    model, seen = world.objective(name).to(device), []
    gru = next(module for module in model.modules() if isinstance(module, torch.nn.GRU))
    gru.register_forward_hook(
        lambda _, __, out: seen.append((torch.is_autocast_enabled(device.type), out[1].dtype))
    )
    batch = next(Sampler(world.log(name), np.arange(50), 4, 50).batches(0, range(1)))
    Learner(model, 1e-3, bf16=True).learn(batch, 0)
    assert seen == [(False, torch.float32)]


def test_textcnn_and_a_transformer_run_there(device):
    rng = np.random.default_rng(0)
    texts = Ragged.of_matrix(rng.integers(10, size=(400, 4)))
    labels = np.where((texts.values.reshape(-1, 4) < 2).any(1), 1, -1)
    predicted = textcnn(np.eye(10, dtype="f"), texts, labels, texts, 0, 1, device).runs
    assert (predicted == labels).mean() > 0.8
    tiny_classifier("bert", "BertModel")
    models = (TextModel(find_model("bert"), device=each) for each in ("cpu", str(device)))
    np.testing.assert_allclose(*(each.word_vectors(["love", "plan"]) for each in models), atol=1e-3)
