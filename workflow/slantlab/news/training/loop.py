"""The one training loop."""

import logging
import math
import time
from collections import defaultdict
from collections.abc import Callable
from copy import deepcopy
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from slantlab.errors import InputError
from slantlab.io.progress import progress
from slantlab.news.attributes import Attribute
from slantlab.news.data import ClickLog, Impressions
from slantlab.news.measures.accuracy import impression_metrics
from slantlab.news.models.base import Recommender
from slantlab.news.models.build import build_objective
from slantlab.news.models.objective import Objective
from slantlab.news.models.settings import Recipe, Schedule
from slantlab.news.ranking.rankers import ModelRanker
from slantlab.news.training.batches import Sampler
from slantlab.news.training.checkpoints import Checkpoint
from slantlab.news.training.learner import Learner
from slantlab.nn.device import mixed_precision

# Fixed, so that the K of a report is no input to training.
VALIDATION_K, VALIDATION_USERS = 50, 1000

logger = logging.getLogger(__name__)


def train(
    recipe: Recipe,
    seed: int,
    log: ClickLog,
    attribute: Attribute | None,
    checkpoint: Path,
    device: torch.device | str = "cpu",
    code: Path | None = None,
    start: dict[str, Tensor] | None = None,
) -> tuple[Objective, pd.DataFrame]:
    """The best model by validation, and the training curve, which has a row for each check.

    `attribute` is what to debias, if the recipe does. `code` is a user's own recommender.
    `start` are the weights of an earlier training, to go on from.
    """
    torch.manual_seed(seed)
    model, schedule = build_objective(recipe, log, attribute, code).to(device), recipe.schedule
    if start:
        model.load_state_dict(start)
    sampler = sampler_for(log, schedule)
    learner, best = Learner(model, schedule.learning_rate, schedule.bf16), deepcopy(model)
    validated = deepcopy(model) if schedule.averaging else model
    modules: list[nn.Module] = [model, best, validated] if schedule.averaging else [model, best]
    state = Checkpoint(checkpoint, [*modules, *chain(*learner.optimizers.values())])
    if curve := state.resume().to_dict("records"):
        logger.info("Resuming after epoch %.4g", curve[-1]["epoch"])

    stretches = stretches_of(schedule, sampler.steps_per_epoch)
    every = schedule.check_steps
    checks_per_epoch = sampler.steps_per_epoch / every if every else schedule.checks_per_epoch
    for steps in stretches[len(curve) :]:
        if curve and len(curve) - 1 - _best(curve) >= schedule.patience * checks_per_epoch:
            break
        row = _train_stretch(learner, sampler, steps, stretches[-1].stop, seed, validated, schedule)
        auc, top = validate(validated.recommender, log, schedule.bf16, validated.settle)
        bias = attribute.bias(top) if attribute else 0
        merit = auc - schedule.bias_weight * abs(bias)
        # The lists are kept, so that their bias can be told later, for any attribute.
        curve.append(row | {"validation_auc": auc, "validation_top": top.ravel(), "merit": merit})
        if _best(curve) == len(curve) - 1:
            best.load_state_dict(validated.state_dict())
        state.save(pd.DataFrame(curve))
        logger.info("Epoch %.3g: loss %.4f, validation AUC %.4f", row["epoch"], row["loss"], auc)
    return best, pd.DataFrame(curve).assign(kept=np.arange(len(curve)) == _best(curve))


def validate(
    recommender: Recommender,
    log: ClickLog,
    bf16: bool,
    settle: Callable[[ModelRanker, Impressions], None] | None = None,
) -> tuple[float, np.ndarray]:
    """The AUC on the validation impressions, and the top lists of some of their users."""
    with mixed_precision(next(recommender.parameters()).device, bf16):
        ranker = ModelRanker(recommender, log.vocabulary, log.news, log.recent)
    if settle:
        settle(ranker, log.impressions)
    validation = log.impressions.validation()
    auc = impression_metrics(ranker.impression_scores(validation), validation.clicked)["auc"].mean()
    if math.isnan(auc):
        raise InputError("no validation impression has both a click and a non-click")
    return float(auc), ranker.top(validation.sample_users(VALIDATION_USERS), VALIDATION_K)[0]


def sampler_for(log: ClickLog, schedule: Schedule) -> Sampler:
    rows = log.impressions.split_rows()[0]
    return Sampler(log, rows, schedule.negatives, schedule.batch_size, schedule.by_user)


def stretches_of(schedule: Schedule, epoch_steps: int) -> list[range]:
    """The steps from each validation check to the next."""
    last, every = schedule.epochs * epoch_steps, schedule.check_steps
    count = schedule.epochs * schedule.checks_per_epoch
    checks = np.r_[0:last:every, last] if every else np.linspace(0, last, count + 1)
    marks = np.unique(checks.round().clip(max=schedule.max_steps or np.inf)).astype(int).tolist()
    return [range(start, stop) for start, stop in pairwise(marks)]


def _train_stretch(
    learner: Learner,
    sampler: Sampler,
    steps: range,
    all_steps: int,
    seed: int,
    average: nn.Module,
    schedule: Schedule,
) -> dict[str, float]:
    # Seeded by its first step, so that a resumed run draws what an unbroken one does.
    torch.manual_seed(int(np.random.default_rng([seed, 2, steps.start]).integers(2**63)))
    model, epoch_steps = learner.objective.train(), sampler.steps_per_epoch
    sums: dict[str, Tensor | float] = defaultdict(float)
    samples, began = 0, time.perf_counter()
    counted = progress(steps, "Training", all_steps, steps.start, whole_job=True)
    for step, batch in zip(counted, sampler.batches(seed, steps), strict=True):
        for name, value in learner.learn(batch, step / epoch_steps).items():
            sums[name] = sums[name] + value.detach()
        if schedule.averaging:
            _move_towards(average, model, 1 / (1 + min(step, schedule.averaging * epoch_steps)))
        samples += len(batch.candidates)
        # Reading a loss waits for the GPU, so look only now and then.
        if (step % 200 == 0 or step == steps[-1]) and not math.isfinite(sum(sums.values())):
            raise InputError(f"the loss is NaN by step {step}; lower `learning_rate`")
    for kept, buffer in zip(average.buffers(), model.buffers(), strict=True):
        kept.copy_(buffer)  # such as a batch norm's statistics, which are averages already
    means = {name: float(total) / len(steps) for name, total in sums.items()}
    seconds = time.perf_counter() - began
    return means | {"epoch": steps.stop / epoch_steps, "samples": samples, "seconds": seconds}


def _best(curve: list[dict[str, float]]) -> int:
    """`merit` is the validation AUC, less the weighted bias."""
    return int(np.argmax([row["merit"] for row in curve]))


@torch.no_grad()
def _move_towards(average: nn.Module, model: nn.Module, weight: float) -> None:
    for mean, parameter in zip(average.parameters(), model.parameters(), strict=True):
        mean.lerp_(parameter, weight)
