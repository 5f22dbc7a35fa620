"""Rows of different lengths as two flat arrays: the in-memory form of a list column."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


@dataclass(frozen=True)
class Ragged:
    values: np.ndarray
    lengths: np.ndarray

    @classmethod
    def from_arrow(cls, column: pa.Array | pa.ChunkedArray) -> Ragged:
        lists = column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column
        return cls(np.asarray(lists.flatten()), np.asarray(pc.list_value_length(lists)).astype(int))

    @classmethod
    def from_lists(cls, rows: list[list[int]]) -> Ragged:
        return cls.from_arrow(pa.array(rows, pa.list_(pa.int32())))

    @classmethod
    def empty(cls, count: int) -> Ragged:
        """`count` rows with nothing in them."""
        return cls(np.zeros(0, np.int32), np.zeros(count, int))

    @classmethod
    def of_matrix(cls, matrix: np.ndarray) -> Ragged:
        return cls(matrix.ravel(), np.full(len(matrix), matrix.shape[1]))

    @classmethod
    def concatenate(cls, parts: list[Ragged]) -> Ragged:
        values = np.concatenate([part.values for part in parts])
        return cls(values, np.concatenate([part.lengths for part in parts]))

    def to_arrow(self) -> pa.Array:
        return pa.ListArray.from_arrays(self.offsets.astype(np.int32), self.values)

    def __len__(self) -> int:
        return len(self.lengths)

    @cached_property
    def offsets(self) -> np.ndarray:
        return np.concatenate([[0], self.lengths.cumsum()])

    @property
    def owners(self) -> np.ndarray:
        """The row of each value."""
        return np.repeat(np.arange(len(self)), self.lengths)

    @property
    def places(self) -> np.ndarray:
        """The place of each value in its row."""
        return np.arange(len(self.values)) - np.repeat(self.offsets[:-1], self.lengths)

    def with_values(self, values: np.ndarray) -> Ragged:
        return Ragged(values, self.lengths)

    def lookup(self, table: np.ndarray) -> Ragged:
        """Each value replaced by that row of the table."""
        return self.with_values(table[self.values])

    def take(self, rows: np.ndarray) -> Ragged:
        return self.of_spans(self.values, self.offsets[rows], self.lengths[rows])

    def take_or_empty(self, rows: np.ndarray) -> Ragged:
        """Row -1 gives an empty one."""
        return self.of_spans(
            self.values, self.offsets[rows], np.where(rows < 0, 0, self.lengths[rows])
        )

    def first(self, count: int | np.ndarray) -> Ragged:
        return self.of_spans(self.values, self.offsets[:-1], np.minimum(self.lengths, count))

    def last(self, count: int) -> Ragged:
        lengths = np.minimum(self.lengths, count)
        return self.of_spans(self.values, self.offsets[1:] - lengths, lengths)

    def filter(self, keep: np.ndarray) -> Ragged:
        return Ragged(self.values[keep], self.with_values(keep).sums())

    def fill_empty(self, value: int) -> Ragged:
        """Gives each empty row the one value."""
        values = np.insert(self.values, self.offsets[:-1][self.lengths == 0], value)
        return Ragged(values, np.maximum(self.lengths, 1))

    def sums(self) -> np.ndarray:
        filled = self.lengths > 0
        kind = np.result_type(self.values, np.int64)
        sums = np.zeros((len(self), *self.values.shape[1:]), kind)
        sums[filled] = np.add.reduceat(self.values, self.offsets[:-1][filled], dtype=kind)
        return sums

    def means(self) -> np.ndarray:
        """NaN for an empty row."""
        return (self.sums().T / np.where(self.lengths > 0, self.lengths, np.nan)).T

    @classmethod
    def of_spans(cls, values: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> Ragged:
        index = np.repeat(starts - lengths.cumsum() + lengths, lengths)
        index += np.arange(len(index))
        return cls(values[index], lengths)


def even_blocks(count: int, most: int) -> list[np.ndarray]:
    """The rows below `count`, in the fewest equal blocks of at most `most`."""
    return np.array_split(np.arange(count), -(-count // most))
