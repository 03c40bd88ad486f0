"""A numpy array that grows by rows."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray


class Table:
    def __init__(self, dtype: DTypeLike) -> None:
        self._array = np.zeros(0, dtype)
        self._length = 0

    def __len__(self) -> int:
        return self._length

    @property
    def rows(self) -> NDArray[Any]:
        """A writable view, valid until the table next grows."""
        return self._array[: self._length]

    @property
    def nbytes(self) -> int:
        return self._array.nbytes

    def append(self, row: Any) -> None:
        self.extend_to(self._length + 1)
        self._array[self._length - 1] = row

    def extend_to(self, length: int) -> None:
        """Add rows of zeros until there are `length`."""
        if length > len(self._array):
            # By a quarter, since spare rows count against the cache's bound.
            grown = np.zeros((length + length // 4 + 8, *self._array.shape[1:]), self._array.dtype)
            grown[: self._length] = self.rows
            self._array = grown
        self._length = max(self._length, length)

    def keep(self, kept: NDArray[np.bool_]) -> None:
        self._array = self.rows[kept]
        self._length = len(self._array)
