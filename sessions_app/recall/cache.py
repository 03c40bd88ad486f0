"""Keeps indexes of passages in this process, and in step with the database.

An index starts from its snapshot, if it has one. Each search first compares revisions with the
database's and applies what changed. It yields only ids and places, and the text is then read from
the rows, so nothing forgotten can be served.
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

from memories.actions.writes.queueing import queue_on_commit
from memories.limits import MIB
from sessions_app.recall import snapshots
from sessions_app.recall.history import UNREAD, History, changed, read
from sessions_app.recall.index import PassageIndex, Said

# An index is built anew once more than half of its rows, and this many, are dead.
MOST_DEAD = 1000
# Of `INDEX_CACHE_MB`, which memories have as well. A large index soon returns from its snapshot.
SHARE_OF_CACHE = 0.5


@dataclass
class LiveIndex:
    model: str
    index: PassageIndex = field(default_factory=PassageIndex)
    revisions: dict[UUID, int] = field(default_factory=dict)
    counted_at: float = 0
    is_new: bool = True
    # Read inside a transaction. Unless that commits, they are read again.
    unsettled: list[UUID] = field(default_factory=list)
    nbytes: int = 0
    lock: threading.RLock = field(default_factory=threading.RLock)

    def catch_up(self, history: History) -> None:
        if self.is_new:
            self.index, self.revisions = snapshots.load(history.holder, model=self.model)
            self.is_new, loaded = False, self.index.message_count
            if self._apply_changes(history) >= snapshots.most_behind(loaded) or self.index.dead:
                queue_on_commit("sessions_app.tasks.want_snapshot", history.holder.pk)
            return
        if self.index.dead > max(len(self.index) // 2, MOST_DEAD):
            self.index, self.revisions, self.unsettled = PassageIndex(), {}, []
        self._apply_changes(history)

    def _apply_changes(self, history: History) -> int:
        """Return how many messages that read."""
        current = history.revisions(self.revisions, counted_at=self.counted_at)
        if current is None:
            current = history.own_revision(self.revisions)
        else:
            self.counted_at = time.monotonic()
            self._drop_channels({pk for pk, n in self.revisions.items() if current.get(pk, -2) < n})

        ahead = {pk: n for pk, n in current.items() if self.revisions.setdefault(pk, UNREAD) != n}
        since = {pk: self.revisions[pk] for pk in ahead}
        few = None if self.unsettled else history.few_changes(since, model=self.model)
        news = [id for pk in since for id in changed(pk, since=since[pk])] if few is None else few
        self.unsettled = touched = list(dict.fromkeys([*self.unsettled, *news]))
        for said in (
            read(history.holder, touched, model=self.model) if few is None else few.values()
        ):
            if not isinstance(said, Said):
                self.index.remove(said)
            elif said.source.channel in self.revisions:
                self.index.put(said)
        if ahead or touched:
            transaction.on_commit(partial(self._settle, touched, ahead))
        return len(touched)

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
    """The indexes used most recently, up to their share of `INDEX_CACHE_MB`."""

    def __init__(self) -> None:
        self._indexes: OrderedDict[tuple[UUID, str], LiveIndex] = OrderedDict()
        self._nbytes = 0
        self._lock = threading.Lock()

    @contextmanager
    def current(self, history: History, *, model: str) -> Iterator[PassageIndex]:
        """The index, up to date and for this thread alone."""
        key = (history.holder.pk, model)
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
            room = SHARE_OF_CACHE * settings.INDEX_CACHE_MB * MIB
            while self._nbytes > room and len(self._indexes) > 1:
                self._nbytes -= self._indexes.popitem(last=False)[1].nbytes


indexes = PassageCache()
