"""One training step: the optimizers, and the precision that they work in."""

from torch import Tensor, nn

from slantlab.errors import InputError
from slantlab.news.models.objective import Objective, Step
from slantlab.news.training.batches import Batch
from slantlab.nn.adam import Adam, LazyAdam
from slantlab.nn.device import full_precision, mixed_precision


class Learner:
    """Steps each of an objective's players on the losses that it gives. Frozen parameters stay."""

    def __init__(self, objective: Objective, learning_rate: float, bf16: bool) -> None:
        self.objective, self.bf16 = objective, bf16
        self.device = next(objective.parameters()).device
        sparse = {m.weight for m in objective.modules() if isinstance(m, nn.Embedding) and m.sparse}
        self.optimizers: dict[str, list[Adam]] = {}
        for player, (parameters, rate) in objective.players(learning_rate).items():
            if not (free := [p for p in parameters if p.requires_grad]):
                raise InputError(f"every parameter of the {player} is frozen; nothing can learn")
            self.optimizers[player] = [LazyAdam([p], rate) for p in free if p in sparse]
            if dense := [p for p in free if p not in sparse]:
                self.optimizers[player].append(Adam(dense, rate))

    def learn(self, batch: Batch, epoch: float) -> dict[str, Tensor]:
        """Returns the step's metrics for the training curve."""
        with mixed_precision(self.device, self.bf16):
            self.objective.learn(step := Step(batch, epoch, self.descend))
        return step.metrics

    def descend(self, player: str, loss: Tensor) -> None:
        if not loss.requires_grad:  # this batch met frozen parameters only
            return
        optimizers = self.optimizers[player]
        with full_precision(loss):
            loss.backward(inputs=[p for o in optimizers for p in o.learned])
            for optimizer in optimizers:
                optimizer.step()
