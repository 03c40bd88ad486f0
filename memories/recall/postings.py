"""Which rows hold which terms, in eight bytes for each occurrence.

An occurrence is one integer: 39 bits of the term's hash, then the row. Sorted, a term's
occurrences lie together. A dictionary of terms would take ten times the memory in a small
notebook, and would hold its words in clear.
"""

from array import array
from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b

import numpy as np
from numpy.typing import NDArray

_ROW_BITS = 24
_ROW = (1 << _ROW_BITS) - 1
_TERM = (1 << 63) - 1 - _ROW
# Past this many, the latest occurrences join the rest, which copies them all.
_MOST_FRESH = 16_384


def fingerprint(text: str) -> int:
    """64 bits that, unlike those of `hash`, are the same in every process."""
    digest = blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


@lru_cache(maxsize=16_384)
def _key(term: str) -> int:
    return fingerprint(term) & _TERM


class Postings:
    def __init__(self, blanks: int = 0) -> None:
        self._settled = np.zeros(blanks, np.int64)
        self._fresh = np.zeros(0, np.int64)
        self._unsorted = array("q")

    @property
    def nbytes(self) -> int:
        return self._settled.nbytes + self._fresh.nbytes + 8 * len(self._unsorted)

    def add(self, row: int, terms: Iterable[str]) -> None:
        if row > _ROW:
            raise OverflowError(f"An index holds at most {_ROW + 1:,} entries.")
        self._unsorted.extend([_key(term) | row for term in terms])

    def find(self, terms: Sequence[str]) -> list[NDArray[np.int64]]:
        """For each term, the rows that hold it, in ascending order."""
        self._sort(most_fresh=_MOST_FRESH)
        keys = np.array([_key(term) for term in terms], np.int64)
        fresh = _rows(self._fresh, keys)
        if not len(self._settled):
            return fresh
        return list(map(np.concatenate, zip(_rows(self._settled, keys), fresh, strict=True)))

    def occurrences(self) -> NDArray[np.int64]:
        """All of them, as a writable view."""
        self._sort(most_fresh=0)
        return self._settled

    def keep(self, kept: NDArray[np.bool_]) -> None:
        """Drop the other rows, and renumber these from zero."""
        self._sort(most_fresh=0)
        remaining = self._settled[kept[self._settled & _ROW]]
        self._settled = remaining & _TERM | (np.cumsum(kept) - 1)[remaining & _ROW]

    def _sort(self, *, most_fresh: int) -> None:
        if self._unsorted:
            self._fresh = _merged(self._fresh, np.sort(np.frombuffer(self._unsorted, np.int64)))
            self._unsorted = array("q")
        if len(self._fresh) > most_fresh:
            self._settled, self._fresh = _merged(self._settled, self._fresh), np.zeros(0, np.int64)


def _merged(first: NDArray[np.int64], second: NDArray[np.int64]) -> NDArray[np.int64]:
    both = np.concatenate([first, second])
    both.sort(kind="stable")  # Timsort, which merges two runs in one pass.
    return both


def _rows(occurrences: NDArray[np.int64], keys: NDArray[np.int64]) -> list[NDArray[np.int64]]:
    starts = occurrences.searchsorted(keys).tolist()
    ends = occurrences.searchsorted(keys | _ROW, side="right").tolist()
    return [occurrences[start:end] & _ROW for start, end in zip(starts, ends, strict=True)]
