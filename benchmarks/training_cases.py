"""The cases that train a recommender, in the form of cases.py."""

from collections import deque
from functools import partial
from itertools import islice

from timing import timed

BATCH, SAMPLES, CHECKS = 32, 1000, 8
TARGET_AUC = 0.61  # which the default settings reach late in their first epoch


def usual(name):
    from helpers import recipe

    return recipe(name, small=False)


def loaded(data, recipe):
    from slantlab.news.formats import prepared
    from slantlab.news.models.build import build_objective
    from slantlab.news.models.catalogue import pretrained_for
    from slantlab.pipeline.process import choose_device

    folder = data.prepared
    log = prepared.load_log(
        folder / "news.parquet",
        prepared.load_names(folder / "names.parquet"),
        [folder / f"{each}.safetensors" for each in pretrained_for(recipe.reads)],
        folder / "impressions-train.parquet",
        recipe.reads,
    )
    sentiment, device = prepared.load_sentiment(folder / "sentiment.parquet"), choose_device()
    return sentiment, log, build_objective(recipe, log, sentiment).to(device)


def step_seconds(sampler, step, warm_up, steps):
    """Batch cutting included."""
    batches = sampler.batches(0, range(warm_up + steps))
    deque(map(step, islice(batches, warm_up)), 0)
    return timed(deque, map(step, batches), 0) / steps


def training_seconds(log, step, warm_up, steps):
    """For 1,000 samples."""
    from slantlab.news.training.batches import Sampler

    sampler = Sampler(log, log.impressions.split_rows()[0], 4, BATCH)
    return step_seconds(sampler, step, warm_up, steps) * SAMPLES / BATCH


def train(name, data):
    from slantlab.news.training.learner import Learner

    _, log, model = loaded(data, usual(name))
    return training_seconds(log, partial(Learner(model, 1e-4, bf16=True).learn, epoch=0), 60, 60)


def train_padded(name, data):
    import torch

    import plain

    _, log, model = loaded(data, usual(name))
    for module in model.modules():
        module.sparse = False
    optimizer = torch.optim.Adam(model.parameters(), 1e-4)

    def step(batch):
        optimizer.zero_grad()
        plain.click_loss(plain.scores(model, batch)).backward()
        optimizer.step()

    return training_seconds(log, step, 2, 4)


def train_to_auc(preset, data):
    """NRMS's training time, without its checks, until it first validates at TARGET_AUC."""
    from slantlab.news.training.loop import sampler_for, train
    from slantlab.pipeline.news_config import NewsStudy
    from slantlab.pipeline.process import choose_device

    _, log, _ = loaded(data.tastes, usual("nrms"))
    settings = {"epochs": 1, "checks_per_epoch": CHECKS}
    recipe = NewsStudy(data="tastes", preset=preset, settings=settings).resolve("nrms").recipe
    (checkpoint := data.scratch / "checkpoint").unlink(missing_ok=True)
    steps = sampler_for(log, recipe.schedule).steps_per_epoch
    for check in range(1, CHECKS + 1):  # each goes on from the last one's checkpoint
        schedule = recipe.schedule.model_copy(update={"max_steps": round(steps * check / CHECKS)})
        so_far = recipe.model_copy(update={"schedule": schedule})
        _, curve = train(so_far, 0, log, None, checkpoint, choose_device())
        if curve["validation_auc"].max() >= TARGET_AUC:
            break
    print(preset, "validates at", curve["validation_auc"].round(4).tolist())
    return curve["seconds"].cumsum()[curve["validation_auc"] >= TARGET_AUC].min()
