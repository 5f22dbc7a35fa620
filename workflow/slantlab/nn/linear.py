"""Linear layers for batches whose number of rows is never the same twice.

In bf16 a CPU compiles a kernel for each shape, which takes as long as the product itself. With a
few rows of zeros added, the same few kernels serve every batch.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

SIZES_PER_DOUBLING, SMALLEST_STEP = 8, 32


def padded(rows: Tensor) -> Tensor:
    """[rows, width], up to the next of the few sizes, if it is for a CPU's product in bf16."""
    if not (rows.is_cpu and (rows.dtype == torch.bfloat16 or torch.is_autocast_enabled("cpu"))):
        return rows
    count = rows.shape[-2]
    step = max(SMALLEST_STEP, 2 ** count.bit_length() // (2 * SIZES_PER_DOUBLING))
    return functional.pad(rows.bfloat16(), (0, 0, 0, -count % step))


def linear(rows: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    return functional.linear(padded(rows), weight, bias)[..., : rows.shape[-2], :]


class Linear(nn.Linear):
    def forward(self, rows: Tensor) -> Tensor:
        return linear(rows, self.weight, self.bias)
