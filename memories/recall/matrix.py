"""An index's vectors, at one byte for each dimension."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memories.recall.table import Table

# Rows are widened to floats in blocks that stay in the processor's cache, and that are too small
# for BLAS to start threads on.
_BLOCK_VALUES = 96 * 1024


class Matrix:
    def __init__(self, dimensions: int) -> None:
        self.dimensions = dimensions
        self._values = Table(np.dtype((np.int8, (dimensions,))))
        self._scales = Table(np.float32)  # Zero where a row has no vector.
        self._group_sums: dict[int, NDArray[np.float32]] = {}

    @property
    def nbytes(self) -> int:
        sums = len(self._group_sums) * (4 * self.dimensions + 200)
        return self._values.nbytes + self._scales.nbytes + sums

    @property
    def tables(self) -> tuple[Table, Table]:
        return self._values, self._scales

    def extend_to(self, row_count: int) -> None:
        self._values.extend_to(row_count)
        self._scales.extend_to(row_count)

    def put(self, row: int, group: int | None, vector: NDArray[Any]) -> None:
        """Fill a row that is empty. With no group, it is in no total."""
        vector = vector.astype(np.float32)
        scale = float(np.abs(vector).max()) / 127
        if not 0 < scale < np.inf:
            return
        rounded = np.rint(vector / scale)
        self._values.rows[row], self._scales.rows[row] = rounded, scale
        if group is not None:
            self._group_sums[group] = self._group_sums.get(group, 0) + rounded * scale

    def clear(self, row: int, group: int | None) -> None:
        if scale := self._scales.rows[row]:
            if group is not None:
                self._group_sums[group] -= self._values.rows[row] * scale
            self._values.rows[row] = self._scales.rows[row] = 0

    def filled(self, rows: NDArray[np.intp]) -> NDArray[np.bool_]:
        return self._scales.rows[rows] > 0

    def total(self, groups: Iterable[int]) -> NDArray[np.float32]:
        """The sum of these groups' vectors."""
        sums = (self._group_sums[group] for group in groups if group in self._group_sums)
        return sum(sums, np.zeros(self.dimensions, np.float32))

    def mean(self, rows: NDArray[np.intp]) -> NDArray[np.float32]:
        return self._scales.rows[rows] @ self._values.rows[rows].astype(np.float32) / len(rows)

    def dot(self, vector: NDArray[np.float32], rows: NDArray[np.intp]) -> NDArray[np.float32]:
        if 2 * len(rows) < len(self._values):
            return _dot(self._values.rows[rows], vector) * self._scales.rows[rows]
        return (_dot(self._values.rows, vector) * self._scales.rows)[rows]

    def keep(self, kept: NDArray[np.bool_]) -> None:
        self._values.keep(kept)
        self._scales.keep(kept)


def _dot(values: NDArray[np.int8], vector: NDArray[np.float32]) -> NDArray[np.float32]:
    products = np.empty(len(values), np.float32)
    step = _BLOCK_VALUES // len(vector)
    for start in range(0, len(values), step):
        block = slice(start, start + step)
        np.dot(values[block].astype(np.float32), vector, out=products[block])
    return products
