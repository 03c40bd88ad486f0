"""Which rows hold which terms, in eight bytes for each occurrence.

An occurrence is one integer: 39 bits of the term's hash, then the row. Sorted, a term's
occurrences lie together. A dictionary of terms would take ten times the memory in a small
notebook, and would hold its words in clear.
"""

from array import array
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

_ROW_BITS = 24
_ROW = (1 << _ROW_BITS) - 1
_TERM = (1 << 63) - 1 - _ROW


class Postings:
    def __init__(self) -> None:
        self._sorted = np.zeros(0, np.int64)
        self._recent = array("q")

    @property
    def nbytes(self) -> int:
        return self._sorted.nbytes + 8 * len(self._recent)

    def add(self, row: int, terms: Iterable[str]) -> None:
        if row > _ROW:
            raise OverflowError(f"An index holds at most {_ROW + 1:,} entries.")
        self._recent.extend([hash(term) & _TERM | row for term in terms])

    def find(self, terms: Sequence[str]) -> list[NDArray[np.int64]]:
        """For each term, the rows that hold it, in ascending order."""
        self._merge()
        keys = np.array([hash(term) & _TERM for term in terms], np.int64)
        starts = self._sorted.searchsorted(keys).tolist()
        ends = self._sorted.searchsorted(keys | _ROW, side="right").tolist()
        return [self._sorted[start:end] & _ROW for start, end in zip(starts, ends, strict=True)]

    def keep(self, kept: NDArray[np.bool_]) -> None:
        """Drop the other rows, and renumber these from zero."""
        self._merge()
        remaining = self._sorted[kept[self._sorted & _ROW]]
        self._sorted = remaining & _TERM | (np.cumsum(kept) - 1)[remaining & _ROW]

    def _merge(self) -> None:
        if self._recent:
            recent = np.sort(np.frombuffer(self._recent, np.int64))
            self._sorted = np.concatenate([self._sorted, recent])
            self._sorted.sort(kind="stable")  # Timsort, which merges two runs in one pass.
            self._recent = array("q")
