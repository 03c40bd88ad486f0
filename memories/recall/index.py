"""A searchable set of memories or messages, held in memory and updated in place."""

from collections.abc import Collection, Hashable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memories.recall.terms import terms


@dataclass(frozen=True, slots=True)
class Entry:
    id: UUID
    text: str
    when: datetime
    vector: NDArray[Any] | None = None
    group: Hashable = None
    thread: Hashable = None
    position: int = 0


class Hit(NamedTuple):
    id: UUID
    score: float
    relevant: bool


class Index:
    def __init__(self, conversation: bool = False) -> None:
        self._entries: dict[UUID, tuple[set[str], NDArray[Any] | None, Hashable]] = {}

    def __len__(self) -> int:
        return len(self._entries)

    @property
    def nbytes(self) -> int:
        return 3000 * len(self)

    def ids(self) -> set[UUID]:
        return set(self._entries)

    def put(self, entry: Entry) -> None:
        self._entries[entry.id] = (set(terms(entry.text)), entry.vector, entry.group)

    def remove(self, id: UUID) -> None:
        self._entries.pop(id, None)

    def search(
        self,
        query: str,
        vector: NDArray[Any] | None,
        *,
        limit: int,
        groups: Collection[Hashable] | None = None,
        now: datetime | None = None,
    ) -> list[Hit]:
        wanted, hits = set(terms(query)), []
        for id, (held, stored, group) in self._entries.items():
            if groups is not None and group not in groups:
                continue
            score = 0.5 * len(wanted & held) / max(len(wanted), 1)
            if vector is not None and stored is not None:
                score += float(np.dot(vector, stored))
            elif not score:
                continue
            hits.append(Hit(id, score, score > 0.15))
        return sorted(hits, key=lambda hit: -hit.score)[:limit]
