"""The passages of some channels, held in memory. It keeps places, hashes and vectors, and no text.

Each passage is a row, and a message's rows lie together. Rows are only added: a message that goes
leaves dead ones, and an index with many of those is built anew.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple, Self
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memories.recall import timeline
from memories.recall.matrix import Matrix
from memories.recall.postings import Postings, fingerprint
from memories.recall.ranking import Flags
from memories.recall.table import Table
from memories.text.dates import split_dates
from memories.text.terms import terms
from sessions_app.recall.cut_passages import Span, cut
from sessions_app.recall.sketches import Sketches

NO_ROW = -1
_ROW = np.dtype(
    [
        ("content", "i8"),  # A hash of its message's text.
        ("first", "i4"),  # Its message's first row, and how many it has.
        ("count", "i4"),
        ("start", "i4"),
        ("end", "i4"),
        ("before", "i4"),  # Its neighbours in the same thread.
        ("after", "i4"),
        ("thread", "i4"),
        ("episode", "i4"),
        ("speaker", "i4"),
        ("length", "f4"),
        ("question", "?"),
    ],
    align=True,
)
_DEAD = 0  # The source of a row whose message is gone.
# What Python's own objects take.
_BYTES_A_MESSAGE = 140
_BYTES_A_LABEL = 400


class Source(NamedTuple):
    """Where a message came from, which is all that decides who may recall it."""

    channel: UUID
    thread: str = ""
    session: UUID | None = None
    agent: UUID | None = None
    # It was said by the index's person, to them, or in a room of their own.
    personal: bool = False


@dataclass(frozen=True, slots=True)
class Said:
    id: UUID
    text: str
    when: datetime
    source: Source
    position: int
    speaker: str = ""
    by_user: bool = True
    # Those of its passages, end to end.
    vectors: NDArray[np.float32] | None = None


class PassageIndex:
    """Not thread-safe. Give it each channel's messages in order."""

    def __init__(self) -> None:
        self.rows = Table(_ROW)
        # These are read whole on a search, which is faster with each in an array of its own.
        self.positions, self.days, self.by_user = Table("i8"), Table("i4"), Table("?")
        self._sources, self._messages = Table("i4"), Table("V16")
        self.postings, self.mentions = Postings(), timeline.Mentions()
        self.matrix: Matrix | None = None
        self.sketches: Sketches | None = None
        self.speakers: dict[str, int] = {}
        self.dead = 0
        self._first_rows: dict[bytes, int] = {}
        self._numbers: dict[Source, int] = {}
        self._threads: dict[tuple[UUID, str], int] = {}
        self._episodes: dict[tuple[int, int], int] = {}
        self._last_rows: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def nbytes(self) -> int:
        labels = len(self._numbers) + len(self._episodes) + len(self.speakers) + 10
        objects = _BYTES_A_MESSAGE * self.message_count + _BYTES_A_LABEL * labels
        tables = sum(table.nbytes for table in self._tables())
        return objects + tables + self.postings.nbytes + self.mentions.nbytes

    @property
    def message_count(self) -> int:
        return len(self._first_rows)

    def put(self, said: Said) -> None:
        """Add a message, or give one that is here its vectors."""
        rows = self._rows_of(said.id) or self._add(said)
        source = self._numbers.setdefault(said.source, len(self._numbers) + 1)
        self._sources.rows[rows.start : rows.stop] = source
        if said.vectors is not None and rows and len(said.vectors) % len(rows) == 0:
            self._set_vectors(rows, said.vectors.reshape(len(rows), -1))

    def remove(self, message: UUID) -> None:
        for row in self._rows_of(message):
            self._sources.rows[row] = _DEAD
            self.dead += 1
            if self.matrix and self.sketches:
                self.matrix.clear(row, None)
                self.sketches.clear(row)
        self._first_rows.pop(message.bytes, None)

    def remove_channels(self, channels: set[UUID]) -> None:
        rows = np.flatnonzero(self.visible(lambda source: source.channel in channels))
        for message in set(self._messages.rows[rows].tolist()):
            self.remove(UUID(bytes=message))

    def holds(self, message: UUID) -> bool:
        return message.bytes in self._first_rows

    def places(self, rows: Sequence[int]) -> Iterator[tuple[UUID, Span]]:
        """For each row, its message and where in that it lies."""
        found, ids = self.rows.rows.take(rows), self._messages.rows.take(rows).tolist()
        spans = map(Span, found["start"].tolist(), found["end"].tolist())
        return ((UUID(bytes=pk), span) for pk, span in zip(ids, spans, strict=True))

    def visible(self, allows: Callable[[Source], bool]) -> Flags:
        """For each row, whether it is alive and from such a source."""
        return np.array([False, *map(allows, self._numbers)]).take(self._sources.rows)

    def arrays(self) -> list[NDArray[Any]]:
        """Writable views. With `labels`, they are the whole index."""
        tables = (*self._tables(), self.mentions.table)
        return [*(table.rows for table in tables), self.postings.occurrences()]

    def labels(self) -> dict[str, Any]:
        """For JSON, with ids as text."""
        return {
            "rows": len(self),
            "mentions": len(self.mentions.table),
            "occurrences": len(self.postings.occurrences()),
            "dimensions": self.matrix and self.matrix.dimensions,
            "speakers": list(self.speakers),
            "sources": list(self._numbers),
            "threads": list(self._threads),
            "episodes": list(self._episodes),
            "last_rows": list(self._last_rows.items()),
        }

    @classmethod
    def restored(cls, labels: dict[str, Any], fill: Callable[[list[NDArray[Any]]], None]) -> Self:
        """The index that had these labels and no dead row. `fill` writes its arrays."""
        index, as_id = cls(), cache(lambda text: text and UUID(text))
        if size := labels["dimensions"]:
            index.matrix, index.sketches = Matrix(size), Sketches(size)
        index._extend_to(labels["rows"])
        index.mentions.table.extend_to(labels["mentions"])
        index.postings = Postings(labels["occurrences"])
        fill(index.arrays())

        index.speakers = {name: n for n, name in enumerate(labels["speakers"])}
        index._numbers = {
            Source(as_id(channel), thread, as_id(session), as_id(agent), personal): n
            for n, (channel, thread, session, agent, personal) in enumerate(labels["sources"], 1)
        }
        index._threads = {(as_id(pk), name): n for n, (pk, name) in enumerate(labels["threads"])}
        index._episodes = {(thread, day): n for n, (thread, day) in enumerate(labels["episodes"])}
        index._last_rows = dict(labels["last_rows"])
        firsts = np.flatnonzero(index.rows.rows["first"] == np.arange(len(index)))
        ids = index._messages.rows[firsts].tolist()
        index._first_rows = dict(zip(ids, firsts.tolist(), strict=True))
        return index

    def _tables(self) -> list[Table]:
        """Those with an entry for each row."""
        own = [self.rows, self.positions, self.days, self.by_user, self._sources, self._messages]
        if self.matrix is None or self.sketches is None:
            return own
        return [*own, *self.matrix.tables, *self.sketches.tables]

    def _extend_to(self, row_count: int) -> None:
        for table in self._tables():
            table.extend_to(row_count)

    def _rows_of(self, message: UUID) -> range:
        if (first := self._first_rows.get(message.bytes)) is None:
            return range(0)
        return range(first, first + int(self.rows.rows["count"][first]))

    def _add(self, said: Said) -> range:
        first, day = len(self), timeline.day_number(said.when)
        thread = self._threads.setdefault(said.source[:2], len(self._threads))
        episode = self._episodes.setdefault((thread, day), len(self._episodes))
        speaker = self.speakers.setdefault(said.speaker, len(self.speakers))
        content, name, spans = fingerprint(said.text), terms(said.speaker), cut(said.text)
        for row, span in enumerate(spans, first):
            text = span.of(said.text)
            held = {*name, *terms(text)}
            self.postings.add(row, held)
            self.mentions.add(row, split_dates(text, said.when.date())[0])
            before, self._last_rows[thread] = self._last_rows.get(thread, NO_ROW), row
            asks = text.endswith(("?", "？", "؟"))
            place = (first, len(spans), *span, before, NO_ROW, thread, episode)
            self.rows.append((content, *place, speaker, len(held), asks))
            if before != NO_ROW:
                self.rows.rows["after"][before] = row
            self.positions.append(said.position)
            self.days.append(day)
            self.by_user.append(said.by_user)
            self._messages.append(said.id.bytes)
            self._first_rows[said.id.bytes] = first
        self._extend_to(len(self))
        return range(first, len(self))

    def _set_vectors(self, rows: range, vectors: NDArray[np.float32]) -> None:
        if self.matrix is None or self.sketches is None:
            self.matrix, self.sketches = Matrix(vectors.shape[1]), Sketches(vectors.shape[1])
            self._extend_to(len(self))
        if vectors.shape[1] != self.matrix.dimensions:
            return  # They were made for other cuts.
        self.sketches.put(rows.start, vectors)
        for row, vector in zip(rows, vectors, strict=True):
            self.matrix.clear(row, None)
            self.matrix.put(row, None, vector)
