"""Compare one query with an index's vectors."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memories.recall import ranking
from memories.recall.matrix import Matrix
from memories.recall.ranking import Places, Scores


class Meaning:
    """Answers by place among `rows`, with NaN wherever there are no two vectors to compare."""

    def __init__(
        self,
        matrix: Matrix | None,
        query: NDArray[Any] | None,
        rows: Places,
        groups: Iterable[int] | None = None,
        *,
        typical: Places | None = None,
    ) -> None:
        """What all rows share is taken from their `groups`, or else from a `typical` sample."""
        if matrix is None or query is None or matrix.dimensions != len(query):
            self.known = np.zeros(len(rows), bool)
            return
        self.known = matrix.filled(rows)
        self._matrix, self._rows = matrix, rows
        self._query = query.astype(np.float32)
        if groups is not None:
            self._total, self._count = matrix.total(groups), int(self.known.sum())
        else:
            sample = rows if typical is None else typical
            self._total = matrix.mean(sample) * len(sample)
            self._count = max(int(matrix.filled(sample).sum()), 1)

    def similarity(self) -> Scores:
        """How near each row is to what is distinctive in the query."""
        if not self.known.any():
            return np.full(len(self.known), np.nan)
        pointed, lost = ranking.distinctive(self._query, self._total, self._count)
        return self._dot(pointed, slice(None)) + lost

    def cosines(self, places: Places) -> Scores:
        if not self.known[places].any():
            return np.full(len(places), np.nan)
        return self._dot(self._query, places)

    def likeness(self, places: Places, leaders: Places) -> Scores:
        """How near each of these rows is to what is distinctive in the leaders."""
        leaders = leaders[self.known[leaders]]
        if not len(leaders):
            return np.full(len(places), np.nan)
        topic = self._matrix.mean(self._rows[leaders])
        return self._dot(ranking.distinctive(topic, self._total, self._count)[0], places)

    def _dot(self, vector: NDArray[np.float32], places: Places | slice) -> Scores:
        return np.where(self.known[places], self._matrix.dot(vector, self._rows[places]), np.nan)
