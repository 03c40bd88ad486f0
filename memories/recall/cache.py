"""Keeps decrypted indexes in this process, and in step with the database.

An index must never outlive what it indexes. Each search first compares its revision with the
database's and applies what changed. It yields only ids, and the text is then read from the rows.
"""

import threading
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from uuid import UUID

from django.conf import settings
from django.db import connection
from django.db.models import Q
from django.utils import timezone

from memories.embedding.vectors import Query
from memories.limits import MIB
from memories.recall.index import Entry, Hit, Index, Sieve

# Past this many, building the index anew is cheaper than asking for each row by id.
MOST_UNSETTLED = 500


class Corpus(ABC):
    """The searchable rows of one notebook."""

    id: UUID
    # Its revision, if the caller has only just read it from the database.
    revision: int | None = None

    @abstractmethod
    def revisions(self) -> tuple[int, int] | None:
        """Its current revision and that of its last erasure, or None if it is gone."""

    @abstractmethod
    def read(self, changed: Q | None, *, model: str) -> Iterable[Entry | UUID]:
        """An entry for each such row, or for all. A bare id means it is no longer searchable."""

    @abstractmethod
    def ids(self) -> set[UUID]: ...


@dataclass
class LiveIndex:
    index: Index
    model: str
    revision: int | None = None
    # Read inside a transaction, which may yet roll back, so they are read again next time.
    unsettled: set[UUID] = field(default_factory=set)
    nbytes: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)

    def catch_up(self, corpus: Corpus) -> bool:
        """Return whether the corpus still exists."""
        if self.revision is not None and self.revision == corpus.revision and not self.unsettled:
            return True
        if (revisions := corpus.revisions()) is None:
            return False
        revision, last_erasure = revisions
        if revision == self.revision and not self.unsettled:
            return True
        if (
            self.revision is None
            or revision < self.revision
            or len(self.unsettled) > MOST_UNSETTLED
        ):
            self.index, self.revision, self.unsettled = Index(), None, set()
            changed, gone = None, set()
        else:
            changed = Q(changed__gt=self.revision)
            if self.unsettled:
                changed |= Q(pk__in=self.unsettled)
            gone = set(self.unsettled)
            if last_erasure > self.revision:
                gone |= set(self.index.ids()) - corpus.ids()

        touched = set(gone)
        for row in corpus.read(changed, model=self.model):
            if isinstance(row, Entry):
                self.index.put(row)
                gone.discard(row.id)
                touched.add(row.id)
            else:
                gone.add(row)
                touched.add(row)
        for pk in gone:
            self.index.remove(pk)

        if connection.in_atomic_block:
            self.unsettled = touched
        else:
            self.revision, self.unsettled = revision, set()
        return True


class IndexCache:
    """The indexes used most recently, up to `INDEX_CACHE_MB`."""

    def __init__(self) -> None:
        self._indexes: OrderedDict[UUID, LiveIndex] = OrderedDict()
        self._nbytes = 0
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._indexes)

    def search(
        self,
        corpus: Corpus,
        query: Query,
        *,
        limit: int,
        groups: Collection[Hashable] | None = None,
        sieve: Sieve | None = None,
    ) -> list[Hit]:
        with self.current(corpus, query.model) as index:
            return index.search(
                query.text,
                query.vector,
                limit=limit,
                groups=groups,
                sieve=sieve,
                now=timezone.now(),
            )

    @contextmanager
    def current(self, corpus: Corpus, model: str) -> Iterator[Index]:
        """The index, up to date and for this thread alone. It is empty if the corpus is gone."""
        live = self._take(corpus, model)
        with live.lock:
            if live.catch_up(corpus):
                yield live.index
                self._weigh(corpus.id, live)
            else:
                with self._lock:
                    self._drop(corpus.id)
                yield Index()

    def _take(self, corpus: Corpus, model: str) -> LiveIndex:
        with self._lock:
            live = self._indexes.get(corpus.id)
            if live is None or live.model != model:
                self._drop(corpus.id)
                live = self._indexes[corpus.id] = LiveIndex(Index(), model)
            self._indexes.move_to_end(corpus.id)
            return live

    def _weigh(self, pk: UUID, live: LiveIndex) -> None:
        nbytes = live.index.nbytes
        with self._lock:
            if self._indexes.get(pk) is live:
                self._nbytes += nbytes - live.nbytes
                live.nbytes = nbytes
            while self._nbytes > settings.INDEX_CACHE_MB * MIB and len(self._indexes) > 1:
                self._drop(next(iter(self._indexes)))

    def _drop(self, pk: UUID) -> None:
        if live := self._indexes.pop(pk, None):
            self._nbytes -= live.nbytes


indexes = IndexCache()
