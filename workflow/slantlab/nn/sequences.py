"""Layers over unpadded sequences that both studies use.

A batch of sequences is a table of distinct vectors and a `Sequences` of rows in that table. So a
word or news that occurs many times in a batch is projected once, and there is no padding.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from slantlab.nn.device import pick, put
from slantlab.nn.linear import padded
from slantlab.ragged import Ragged


class Sequences:
    """Sequences laid end to end, longest first, so that equal lengths form dense blocks."""

    def __init__(self, rows: Ragged) -> None:
        self.count = len(rows)
        self.order = np.argsort(-rows.lengths, kind="stable")
        self.sorted = rows.take(self.order)
        self.items = self.sorted.values
        self.owners = self.order[self.sorted.owners]

    def blocks(self, values: Tensor) -> Iterator[Tensor]:
        """[items, ...] as [sequences, length, ...] for each length in turn."""
        lengths, counts = (part[::-1] for part in np.unique_counts(self.sorted.lengths))
        parts = values.split((lengths * counts).tolist())
        return (part.unflatten(0, (n, -1)) for part, n in zip(parts, counts.tolist(), strict=True))

    def restore(self, rows: Tensor) -> Tensor:
        """One row a sequence, from longest first back into the given order."""
        return pick(rows, self.order.argsort())


def look_up(vectors: Tensor, rows: Ragged) -> tuple[Tensor, Sequences]:
    """The vectors of the distinct ids in `rows`, and the sequences as rows of that table."""
    distinct, inverse = np.unique_inverse(rows.values)
    return rows_of(vectors, distinct), Sequences(rows.with_values(inverse))


def rows_of(vectors: Tensor, ids: np.ndarray) -> Tensor:
    """Rows of a large table. A sparse gradient spares a CPU a second table at each step."""
    return functional.embedding(put(ids, vectors), vectors, sparse=vectors.is_cpu)


class Dropout(nn.Module):
    """Draws each row's mask from a fixed bank: ten times cheaper on a CPU than fresh masks."""

    masks: Tensor

    def __init__(self, rate: float, width: int, bank: int = 2048) -> None:
        super().__init__()
        column = np.arange(bank) >= round(rate * bank)  # so every unit has exactly this rate
        kept = torch.tensor(
            np.random.default_rng(0).permuted(column[:, None].repeat(width, 1), axis=0)
        )
        self.register_buffer("masks", kept / kept.float().mean(), persistent=False)
        self.active = rate > 0

    def forward(self, rows: Tensor) -> Tensor:
        if not (self.training and self.active):
            return rows
        draws = torch.randint(len(self.masks), rows.shape[:1], device=rows.device)
        return rows * self.masks.to(rows.dtype).index_select(0, draws)


class Convolution(nn.Module):
    """A 1-d convolution with zeros beyond each sequence's ends; `before` items precede each one."""

    def __init__(self, width: int, filters: int, window: int, before: int = 0) -> None:
        super().__init__()
        self.shifts = np.arange(-before, window - before)
        self.weight = nn.Parameter(torch.empty(window, filters, width))
        self.bias = nn.Parameter(torch.zeros(filters))
        nn.init.uniform_(self.weight, -((window * width) ** -0.5), (window * width) ** -0.5)

    def forward(self, table: Tensor, text: Sequences) -> Tensor:  # [items, filters]
        places, lengths = text.sorted.places, np.repeat(text.sorted.lengths, text.sorted.lengths)
        moved = places[:, None] + self.shifts  # [items, window]
        neighbours = np.column_stack([np.roll(text.items, -shift) for shift in self.shifts])
        rows = np.where((moved >= 0) & (moved < lengths[:, None]), neighbours, len(table))
        table = padded(functional.pad(table, (0, 0, 0, 1)))
        frozen = self.training and not table.requires_grad
        return self._copy_windows(table, rows) if frozen else self._project_table(table, rows)

    def _project_table(self, table: Tensor, rows: np.ndarray) -> Tensor:
        terms = [
            pick(functional.linear(table, weight, None if shift else self.bias), column)
            for shift, weight, column in zip(self.shifts, self.weight, rows.T, strict=True)
        ]
        return sum(terms[1:], terms[0])

    def _copy_windows(self, table: Tensor, rows: np.ndarray) -> Tensor:
        """The same result. On frozen vectors it has no gradients to scatter back."""
        # A multiple of 128 rows, so that the same few bf16 kernels serve every batch.
        windows = pick(table, np.pad(rows, ((0, -len(rows) % 128), (0, 0)))).flatten(1)
        weight = self.weight.transpose(0, 1).flatten(1)
        return functional.linear(windows, weight, self.bias)[: len(rows)]


class MaxPooledCNN(nn.Module):
    """Kim's text CNN: convolutions of several widths, ReLU, and the maximum over positions."""

    def __init__(self, width: int, filters: int, windows: tuple[int, ...]) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(Convolution(width, filters, w) for w in windows)

    def forward(self, table: Tensor, text: Sequences) -> Tensor:  # [texts, windows × filters]
        peaks = [self._peaks(convolve(table, text), text) for convolve in self.convolutions]
        return text.restore(torch.cat(peaks, 1)).relu()

    @staticmethod
    def _peaks(features: Tensor, text: Sequences) -> Tensor:
        # As channels-last images, for which PyTorch's pooling is vectorised.
        images = (block[:, :, None].permute(0, 3, 1, 2) for block in text.blocks(features))
        return torch.cat([functional.max_pool2d(i, i.shape[2:]).flatten(1) for i in images])


def weighted_sums(values: Tensor, logits: Tensor, owners: np.ndarray, count: int) -> Tensor:
    """Each owner's values, weighted by the softmax of their logits; zero if it has none."""
    weighted = values * softmaxes(logits, owners, count).to(values.dtype)[:, None]
    return values.new_zeros(count, values.shape[1]).index_add(0, put(owners, values), weighted)


def softmaxes(logits: Tensor, owners: np.ndarray, count: int) -> Tensor:
    """One over each owner's logits."""
    owner, logits = put(owners, logits), logits.float().flatten()
    zeros = logits.new_zeros(count)
    peaks = zeros.scatter_reduce(0, owner, logits.detach(), "amax", include_self=False)
    weights = (logits - peaks[owner]).exp()
    return weights / zeros.index_add(0, owner, weights).index_select(0, owner)
