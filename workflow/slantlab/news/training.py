"""The one training loop."""

import logging
import math
import time
from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Adam, Optimizer, SparseAdam

from slantlab.device import full_precision, mixed_precision
from slantlab.errors import InputError
from slantlab.news.batches import Batch, Sampler
from slantlab.news.checkpoints import Checkpoint
from slantlab.news.dataset import Corpus, Impressions
from slantlab.news.metrics import impression_metrics
from slantlab.news.models.base import Recommender
from slantlab.news.ranking import ModelRanker
from slantlab.progress import progress

# Fixed, so that the K of a report is no input to training.
VALIDATION_K, VALIDATION_USERS = 50, 1000
REPORT = (
    "{label}, epoch {epoch:.3g}: loss {loss:.4f}, validation AUC {validation_auc:.4f}, "
    "bias {validation_bias:+.4f}"
)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Schedule:
    """`news/settings.py` explains these and holds their defaults."""

    learning_rate: float
    batch_size: int
    negatives: int
    epochs: int
    patience: int
    checks_per_epoch: int
    max_steps: int | None
    averaging: float
    bias_weight: float
    bf16: bool

    def stretches(self, epoch_steps: int) -> list[range]:
        """The steps from each validation check to the next."""
        checks = np.linspace(0, self.epochs * epoch_steps, self.epochs * self.checks_per_epoch + 1)
        marks = np.unique(checks.round().clip(max=self.max_steps or np.inf)).astype(int).tolist()
        return [range(start, stop) for start, stop in pairwise(marks)]


class Learner:
    """Steps each of a model's players on the losses that the model gives it."""

    def __init__(self, model: Recommender, learning_rate: float, bf16: bool) -> None:
        self.model, self.bf16, self.device = model, bf16, next(model.parameters()).device
        sparse = {m.weight for m in model.modules() if isinstance(m, nn.Embedding) and m.sparse}
        self.optimizers: dict[str, list[Optimizer]] = {}
        for player, (parameters, rate) in model.players(learning_rate).items():
            dense = [p for p in parameters if p not in sparse]
            for parameter in dense:  # kept for good, so sparse gradients add up in place
                parameter.grad = torch.zeros_like(parameter)
            self.optimizers[player] = [Adam(dense, rate, fused=True)]
            if tables := [p for p in parameters if p in sparse]:
                self.optimizers[player].append(SparseAdam(tables, rate))

    def learn(self, batch: Batch, epoch: float) -> dict[str, Tensor]:
        with mixed_precision(self.device, self.bf16):
            return self.model.learn(batch, self._descend, epoch)

    def _descend(self, player: str, loss: Tensor) -> None:
        optimizers = self.optimizers[player]
        with full_precision(loss):
            loss.backward(inputs=[p for o in optimizers for p in o.param_groups[0]["params"]])
            for optimizer in optimizers:
                optimizer.step()
                optimizer.zero_grad(set_to_none=isinstance(optimizer, SparseAdam))


def validate(
    model: Recommender, corpus: Corpus, validation: Impressions, bf16: bool
) -> dict[str, float]:
    with mixed_precision(next(model.parameters()).device, bf16):
        ranker = ModelRanker(model, len(corpus))
    auc = impression_metrics(ranker.impression_scores(validation), validation.clicked)["auc"].mean()
    if math.isnan(auc):
        raise InputError("no validation impression has both a click and a non-click")
    top = ranker.top(validation.sample_users(VALIDATION_USERS), VALIDATION_K)
    bias = corpus.sentiment[top].mean() - corpus.sentiment.mean()
    return {"validation_auc": float(auc), "validation_bias": float(bias)}


def fit(
    model: Recommender,
    corpus: Corpus,
    impressions: Impressions,
    schedule: Schedule,
    seed: int,
    checkpoint: Path,
    key: str,
    label: str = "Training",
) -> tuple[Recommender, list[dict[str, float]]]:
    """The best model by validation, and one row of the training curve for each check."""
    rows, validation = impressions.split_rows()[0], impressions.validation()
    sampler = Sampler(impressions, rows, schedule.negatives, schedule.batch_size)
    learner, best = Learner(model, schedule.learning_rate, schedule.bf16), deepcopy(model)
    judged = deepcopy(model) if schedule.averaging else model
    modules: list[nn.Module] = [model, best, judged] if schedule.averaging else [model, best]
    state = Checkpoint(checkpoint, key, modules, [*chain(*learner.optimizers.values())])
    if curve := state.resume() or []:
        log.info("%s: resuming after epoch %.4g", label, curve[-1]["epoch"])

    for steps in schedule.stretches(sampler.steps_per_epoch)[len(curve) :]:
        if curve and len(curve) - 1 - _best(curve) >= schedule.patience * schedule.checks_per_epoch:
            break
        row = _train_stretch(learner, sampler, steps, seed, judged, schedule.averaging, label)
        row |= validate(judged, corpus, validation, schedule.bf16)
        row["merit"] = row["validation_auc"] - schedule.bias_weight * abs(row["validation_bias"])
        curve.append(row)
        if _best(curve) == len(curve) - 1:
            best.load_state_dict(judged.state_dict())
        state.save(curve)
        log.info(REPORT.format(label=label, **row))
    return best, [row | {"kept": number == _best(curve)} for number, row in enumerate(curve)]


def _train_stretch(
    learner: Learner,
    sampler: Sampler,
    steps: range,
    seed: int,
    average: nn.Module,
    averaging: float,
    label: str,
) -> dict[str, float]:
    # Seeded by its first step, so that a resumed run draws what an unbroken one does.
    torch.manual_seed(int(np.random.default_rng([seed, 2, steps.start]).integers(2**63)))
    learner.model.train()
    sums: dict[str, Tensor | float] = defaultdict(float)
    samples, epoch_steps, began = 0, sampler.steps_per_epoch, time.perf_counter()
    for step, batch in zip(progress(steps, label), sampler.batches(seed, steps), strict=True):
        for name, value in learner.learn(batch, step / epoch_steps).items():
            sums[name] = sums[name] + value.detach()
        if averaging:
            _move_towards(average, learner.model, 1 / (1 + min(step, averaging * epoch_steps)))
        samples += len(batch.candidates)
        # Reading a loss waits for the GPU, so look only now and then.
        if (step % 200 == 0 or step == steps[-1]) and not math.isfinite(sum(sums.values())):
            raise InputError(f"{label}: the loss is NaN by step {step}; lower `learning_rate`")
    means = {name: float(total) / len(steps) for name, total in sums.items()}
    seconds = time.perf_counter() - began
    return means | {"epoch": steps.stop / epoch_steps, "samples": samples, "seconds": seconds}


def _best(curve: list[dict[str, float]]) -> int:
    return int(np.argmax([row["merit"] for row in curve]))


@torch.no_grad()
def _move_towards(average: nn.Module, model: nn.Module, weight: float) -> None:
    for mean, parameter in zip(average.parameters(), model.parameters(), strict=True):
        mean.lerp_(parameter, weight)
