"""Adam, by torch's own kernel.

torch.optim's classes import the compiler, which takes a second in every job. These are modules
too, so a checkpoint holds their state as it does a model's.
"""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8


class Adam(nn.Module):
    """With a `decay`, AdamW."""

    keeps_gradients = True  # so that sparse ones add up in place

    def __init__(self, learned: Iterable[Tensor], rate: float, decay: float = 0) -> None:
        super().__init__()
        self.learned, self.rate, self.decay = [*learned], rate, decay
        self.means = nn.ParameterList(map(torch.zeros_like, self.learned))
        self.squares = nn.ParameterList(map(torch.zeros_like, self.learned))
        self.steps = nn.Buffer(torch.tensor(0))
        for parameter in self.learned if self.keeps_gradients else ():
            parameter.grad = torch.zeros_like(parameter)

    @torch.no_grad()
    def step(self) -> None:
        """Follows the gradients, and clears them."""
        gradients: list = [each.grad for each in self.learned]
        self._move(self.learned, gradients, [*self.means], [*self.squares], EPSILON)
        for gradient in gradients:
            gradient.zero_()

    def _move(self, values: list, gradients: list, means: list, squares: list, eps: float) -> None:
        taken = torch.full([len(values)], float(self.steps), device=values[0].device)
        adam(
            *(values, gradients, means, squares, [], [*taken]),
            lr=self.rate,
            beta1=BETA1,
            beta2=BETA2,
            eps=eps,
            weight_decay=self.decay,
            decoupled_weight_decay=True,
            fused=True,
            amsgrad=False,
            maximize=False,
        )
        self.steps.add_(1)


class LazyAdam(Adam):
    """For one large table. As under SparseAdam, only the rows with a gradient move."""

    keeps_gradients = False

    @torch.no_grad()
    def step(self) -> None:
        (table,) = self.learned
        if table.grad is None:
            return
        gradient, table.grad = table.grad.coalesce(), None
        wholes, rows = (table, self.means[0], self.squares[0]), gradient.indices()[0]
        values, means, squares = parts = [whole.index_select(0, rows) for whole in wholes]
        eps = EPSILON / (1 - BETA2 ** (int(self.steps) + 1)) ** 0.5  # where SparseAdam adds it
        self._move([values], [gradient.values()], [means], [squares], eps)
        for whole, part in zip(wholes, parts, strict=True):
            whole.index_copy_(0, rows, part)
