"""The signs of each vector, at one bit for each dimension.

Vectors that are near each other share most of their signs. Counting those is twenty times faster
than a dot product, and good enough to tell which rows deserve one.
"""

import numpy as np
from numpy.typing import NDArray

from memories.recall.table import Table


class Sketches:
    def __init__(self, dimensions: int) -> None:
        self._bits = dimensions
        # A table for each 64 dimensions, so that every pass runs over adjacent memory.
        self.tables = [Table(np.uint64) for _ in range(-(-dimensions // 64))]

    def put(self, first_row: int, vectors: NDArray[np.float32]) -> None:
        for words, column in zip(self.tables, self._pack(vectors).T, strict=True):
            words.rows[first_row : first_row + len(column)] = column

    def clear(self, row: int) -> None:
        for words in self.tables:
            words.rows[row] = 0

    def likeness(self, vector: NDArray[np.float32]) -> NDArray[np.float32]:
        """For each row, roughly its cosine with the vector."""
        differing = np.zeros(len(self.tables[0]), np.uint16)
        for words, word in zip(self.tables, self._pack(vector[None])[0], strict=True):
            differing += np.bitwise_count(words.rows ^ word)
        return (self._bits / 2 - differing.astype(np.float32)) * np.float32(np.pi / self._bits)

    def _pack(self, vectors: NDArray[np.float32]) -> NDArray[np.uint64]:
        signs = np.zeros((len(vectors), 64 * len(self.tables)), bool)
        signs[:, : self._bits] = vectors > 0
        return np.packbits(signs, axis=1).view(np.uint64)
