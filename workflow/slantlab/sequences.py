"""Layers over unpadded sequences that both studies use.

A batch of sequences is a table of distinct vectors and a `Sequences` of rows in that table. So a
word or news that occurs many times in a batch is projected once, and there is no padding.
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from slantlab.device import pick, put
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
        kept = torch.rand(bank, width).argsort(0) >= round(rate * bank)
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
        self.shifts = range(-before, window - before)
        self.weight = nn.Parameter(torch.empty(window, filters, width))
        self.bias = nn.Parameter(torch.zeros(filters))
        nn.init.uniform_(self.weight, -((window * width) ** -0.5), (window * width) ** -0.5)

    def forward(self, table: Tensor, text: Sequences) -> Tensor:  # [items, filters]
        places, lengths = text.sorted.places, np.repeat(text.sorted.lengths, text.sorted.lengths)
        zero_row, table = len(table), functional.pad(table, (0, 0, 0, 1))
        terms = []
        for shift, weight in zip(self.shifts, self.weight, strict=True):
            inside = (places + shift >= 0) & (places + shift < lengths)
            rows = np.where(inside, np.roll(text.items, -shift), zero_row)
            terms.append(pick(functional.linear(table, weight, None if shift else self.bias), rows))
        return sum(terms[1:], terms[0])


class MaxPooledCNN(nn.Module):
    """Kim's text CNN: convolutions of several widths, ReLU, and the maximum over positions."""

    def __init__(self, width: int, filters: int, windows: tuple[int, ...]) -> None:
        super().__init__()
        self.convolutions = nn.ModuleList(Convolution(width, filters, w) for w in windows)

    def forward(self, table: Tensor, text: Sequences) -> Tensor:  # [texts, windows × filters]
        features = torch.cat([convolve(table, text) for convolve in self.convolutions], 1)
        peaks = torch.cat([block.max(1).values for block in text.blocks(features)])
        return text.restore(peaks).relu()


def weighted_sums(values: Tensor, logits: Tensor, owners: np.ndarray, count: int) -> Tensor:
    """Each owner's values, weighted by the softmax of their logits; zero if it has none."""
    owner, logits = put(owners, values), logits.float().flatten()
    zeros = logits.new_zeros(count)
    peaks = zeros.scatter_reduce(0, owner, logits.detach(), "amax", include_self=False)
    weights = (logits - peaks[owner]).exp()
    weights = weights / zeros.index_add(0, owner, weights).index_select(0, owner)
    weighted = values * weights.to(values.dtype)[:, None]
    return values.new_zeros(count, values.shape[1]).index_add(0, owner, weighted)
