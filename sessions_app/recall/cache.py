"""Keeps indexes of passages in this process, and in step with the database.

Each search first compares revisions with the database's and applies what changed. It yields only
ids and places, and the text is then read from the rows, so nothing forgotten can be served.
"""

import threading
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from uuid import UUID

from django.conf import settings
from django.db import transaction

from memories.limits import MIB
from sessions_app.recall.history import History
from sessions_app.recall.index import PassageIndex, Said

UNREAD = -1
# An index is built anew once more than half of its rows, and this many, are dead.
MOST_DEAD = 1000


@dataclass
class LiveIndex:
    model: str
    index: PassageIndex = field(default_factory=PassageIndex)
    revisions: dict[UUID, int] = field(default_factory=dict)
    counted_at: float = 0
    # Read inside a transaction. Unless that commits, they are read again.
    unsettled: list[UUID] = field(default_factory=list)
    nbytes: int = 0
    lock: threading.RLock = field(default_factory=threading.RLock)

    def catch_up(self, history: History) -> None:
        if self.index.dead > max(len(self.index) // 2, MOST_DEAD):
            self.index, self.revisions, self.unsettled = PassageIndex(), {}, []
        current = history.revisions(self.revisions, counted_at=self.counted_at)
        if current is None:
            current = history.own_revision()
        else:
            self.counted_at = time.monotonic()
            self._drop_channels({pk for pk, n in self.revisions.items() if current.get(pk, -2) < n})

        ahead = {pk: n for pk, n in current.items() if self.revisions.setdefault(pk, UNREAD) != n}
        changed = [id for pk in ahead for id in history.changed(pk, since=self.revisions[pk])]
        self.unsettled = touched = list(dict.fromkeys([*self.unsettled, *changed]))
        for said in history.read(touched, model=self.model):
            if not isinstance(said, Said):
                self.index.remove(said)
            elif said.source.channel in self.revisions:
                self.index.put(said)
        if ahead or touched:
            transaction.on_commit(partial(self._settle, touched, ahead))

    def _drop_channels(self, channels: set[UUID]) -> None:
        if channels:
            self.index.remove_channels(channels)
            self.revisions = {pk: n for pk, n in self.revisions.items() if pk not in channels}

    def _settle(self, touched: list[UUID], revisions: dict[UUID, int]) -> None:
        with self.lock:
            if self.unsettled is touched:  # Or else another search has caught up since.
                self.revisions |= revisions
                self.unsettled = []


class PassageCache:
    """The indexes used most recently, up to `INDEX_CACHE_MB`."""

    def __init__(self) -> None:
        self._indexes: OrderedDict[tuple[UUID, str], LiveIndex] = OrderedDict()
        self._nbytes = 0
        self._lock = threading.Lock()

    @contextmanager
    def current(self, history: History, *, model: str) -> Iterator[PassageIndex]:
        """The index, up to date and for this thread alone."""
        key = (history.id, model)
        with self._lock:
            live = self._indexes.get(key) or self._indexes.setdefault(key, LiveIndex(model))
            self._indexes.move_to_end(key)
        with live.lock:
            live.catch_up(history)
            yield live.index
            nbytes = live.index.nbytes
        with self._lock:
            if self._indexes.get(key) is live:
                self._nbytes += nbytes - live.nbytes
                live.nbytes = nbytes
            while self._nbytes > settings.INDEX_CACHE_MB * MIB and len(self._indexes) > 1:
                self._nbytes -= self._indexes.popitem(last=False)[1].nbytes


indexes = PassageCache()
