"""The one training loop."""

import logging
import math
import time
from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass
from itertools import pairwise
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
    sampler = Sampler(
        impressions, impressions.split_rows()[0], schedule.negatives, schedule.batch_size
    )
    validation, epoch_steps = impressions.validation(), sampler.steps_per_epoch
    best, judged = deepcopy(model), deepcopy(model) if schedule.averaging else model
    learner = Learner(model, schedule.learning_rate, schedule.bf16)
    optimizers = [optimizer for some in learner.optimizers.values() for optimizer in some]
    modules: list[nn.Module] = [model, best, judged] if schedule.averaging else [model, best]
    state = Checkpoint(checkpoint, key, modules, optimizers)
    if curve := state.resume() or []:
        log.info("%s: resuming after epoch %.4g", label, curve[-1]["epoch"])

    total = min(schedule.epochs * epoch_steps, schedule.max_steps or math.inf)
    marks = np.linspace(
        0, schedule.epochs * epoch_steps, schedule.epochs * schedule.checks_per_epoch + 1
    )
    for start, stop in list(
        pairwise(np.unique(marks.round().clip(max=total)).astype(int).tolist())
    )[len(curve) :]:
        if curve and len(curve) - 1 - _best(curve) >= schedule.patience * schedule.checks_per_epoch:
            break
        torch.manual_seed(int(np.random.default_rng([seed, 2, start]).integers(2**63)))
        model.train()
        sums: dict[str, Tensor | float] = defaultdict(float)
        samples, began = 0, time.perf_counter()
        batches = progress(sampler.batches(seed, range(start, stop)), label, total=stop - start)
        for step, batch in enumerate(batches, start):
            for name, value in learner.learn(batch, step / epoch_steps).items():
                sums[name] = sums[name] + value.detach()
            if schedule.averaging:
                _move_towards(
                    judged, model, max(1 / (step + 1), 1 / (1 + schedule.averaging * epoch_steps))
                )
            samples += len(batch.candidates)
            # Reading a loss waits for the GPU, so look only now and then.
            if (step % 200 == 0 or step == stop - 1) and not math.isfinite(sum(sums.values())):
                raise InputError(f"{label}: the loss is NaN by step {step}; lower `learning_rate`")
        row = {name: float(value) / (stop - start) for name, value in sums.items()}
        row |= {
            "epoch": stop / epoch_steps,
            "samples": samples,
            "seconds": time.perf_counter() - began,
        }
        row |= validate(judged, corpus, validation, schedule.bf16)
        row["merit"] = row["validation_auc"] - schedule.bias_weight * abs(row["validation_bias"])
        curve.append(row)
        if _best(curve) == len(curve) - 1:
            best.load_state_dict(judged.state_dict())
        state.save(curve)
        log.info(
            "%s, epoch %.3g: loss %.4f, validation AUC %.4f, bias %+.4f",
            label,
            *(row[name] for name in ("epoch", "loss", "validation_auc", "validation_bias")),
        )
    return best, [row | {"kept": number == _best(curve)} for number, row in enumerate(curve)]


def _best(curve: list[dict[str, float]]) -> int:
    return int(np.argmax([row["merit"] for row in curve]))


@torch.no_grad()
def _move_towards(average: nn.Module, model: nn.Module, weight: float) -> None:
    for mean, parameter in zip(average.parameters(), model.parameters(), strict=True):
        mean.lerp_(parameter, weight)
