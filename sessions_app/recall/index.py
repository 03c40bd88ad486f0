"""The passages of some channels, held in memory. It keeps places, hashes and vectors, and no text.

Each passage is a row, and a message's rows lie together. Rows are only added: a message that goes
leaves dead ones, and an index with many of those is built anew.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memories.recall import timeline
from memories.recall.matrix import Matrix
from memories.recall.postings import Postings
from memories.recall.ranking import Flags
from memories.recall.table import Table
from memories.text.dates import split_dates
from memories.text.terms import terms
from sessions_app.recall.cutting import cut
from sessions_app.recall.sketches import Sketches

NO_ROW = -1
_ROW = np.dtype(
    [
        ("content", "i8"),  # A hash of its message's text.
        ("first", "i4"),  # Its message's first row.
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
_BYTES_A_MESSAGE = 280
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
        self._sources = Table("i4")
        self.postings, self.mentions = Postings(), timeline.Mentions()
        self.matrix: Matrix | None = None
        self.sketches: Sketches | None = None
        self.messages: list[UUID] = []
        self.speakers: dict[str, int] = {}
        self.dead = 0
        self._rows_of: dict[UUID, range] = {}
        self._numbers: dict[Source, int] = {}
        self._threads: dict[Hashable, int] = {}
        self._episodes: dict[Hashable, int] = {}
        self._last_rows: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self.messages)

    @property
    def nbytes(self) -> int:
        tables = (self.rows, self.positions, self.days, self._sources, self.postings, self.mentions)
        labels = len(self._numbers) + len(self._episodes) + len(self.speakers) + 10
        objects = _BYTES_A_MESSAGE * len(self._rows_of) + _BYTES_A_LABEL * labels
        return objects + sum(p.nbytes for p in (*tables, self.matrix, self.sketches) if p)

    def put(self, said: Said) -> None:
        """Add a message, or give one that is here its vectors."""
        rows = self._rows_of.get(said.id)
        if rows is None:
            rows = self._rows_of[said.id] = self._add(said)
        source = self._numbers.setdefault(said.source, len(self._numbers) + 1)
        self._sources.rows[rows.start : rows.stop] = source
        if said.vectors is not None and rows and len(said.vectors) % len(rows) == 0:
            self._set_vectors(rows, said.vectors.reshape(len(rows), -1))

    def remove(self, message: UUID) -> None:
        for row in self._rows_of.pop(message, ()):
            self._sources.rows[row] = _DEAD
            self.dead += 1
            if self.matrix and self.sketches:
                self.matrix.clear(row, 0)
                self.sketches.clear(row)

    def remove_channels(self, channels: set[UUID]) -> None:
        rows = np.flatnonzero(self.visible(lambda source: source.channel in channels))
        for message in {self.messages[row] for row in rows.tolist()}:
            self.remove(message)

    def rows_of(self, message: UUID) -> slice:
        rows = self._rows_of.get(message, range(0))
        return slice(rows.start, rows.stop)

    def visible(self, allows: Callable[[Source], bool]) -> Flags:
        """For each row, whether it is alive and from such a source."""
        return np.array([False, *map(allows, self._numbers)]).take(self._sources.rows)

    def _add(self, said: Said) -> range:
        first, day = len(self), timeline.day_number(said.when)
        thread = self._threads.setdefault(said.source[:2], len(self._threads))
        episode = self._episodes.setdefault((thread, day), len(self._episodes))
        speaker = self.speakers.setdefault(said.speaker, len(self.speakers))
        content, name = hash(said.text), terms(said.speaker)
        for row, span in enumerate(cut(said.text), first):
            text = span.of(said.text)
            held = {*name, *terms(text)}
            self.postings.add(row, held)
            self.mentions.add(row, split_dates(text, said.when.date())[0])
            before, self._last_rows[thread] = self._last_rows.get(thread, NO_ROW), row
            asks = text.endswith(("?", "？", "؟"))
            place = (first, *span, before, NO_ROW, thread, episode)
            self.rows.append((content, *place, speaker, len(held), asks))
            if before != NO_ROW:
                self.rows.rows["after"][before] = row
            self.positions.append(said.position)
            self.days.append(day)
            self.by_user.append(said.by_user)
            self.messages.append(said.id)
        for part in (self._sources, self.matrix, self.sketches):
            if part is not None:
                part.extend_to(len(self))
        return range(first, len(self))

    def _set_vectors(self, rows: range, vectors: NDArray[np.float32]) -> None:
        if self.matrix is None or self.sketches is None:
            self.matrix, self.sketches = Matrix(vectors.shape[1]), Sketches(vectors.shape[1])
            self.matrix.extend_to(len(self))
            self.sketches.extend_to(len(self))
        if vectors.shape[1] != self.matrix.dimensions:
            return  # They were made for other cuts.
        self.sketches.put(rows.start, vectors)
        for row, vector in zip(rows, vectors, strict=True):
            self.matrix.clear(row, 0)
            self.matrix.put(row, 0, vector)
