"""A searchable set of memories, held in memory and updated in place.

It keeps hashes of terms and labels, dates and vectors, and no text. Each entry is a row. A changed
one gets a new row, and dead rows are swept out once they are a quarter of all.
"""

import math
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from memories.recall import ranking, timeline
from memories.recall.matrix import Matrix
from memories.recall.meaning import Meaning
from memories.recall.postings import Postings
from memories.recall.query import Query
from memories.recall.ranking import Keywords, Places
from memories.recall.table import Table
from memories.text.dates import split_dates
from memories.text.terms import terms

_ROW = np.dtype(
    [
        ("content", "i8"),  # A hash of all that the row was made from, but its vector.
        ("group", "i4"),
        ("episode", "i4"),
        ("day", "i4"),
        ("length", "f4"),
        ("observed", "f8"),
        ("created", "f8"),
        ("expires", "f8"),
        ("updated", "f8"),
        ("live", "?"),
    ],
    align=True,
)
# What Python's own objects take, as measured with tracemalloc.
_BYTES_AN_INDEX = 3000
_BYTES_AN_ID = 170
_BYTES_A_LABEL = 200


@dataclass(frozen=True, slots=True)
class Entry:
    id: UUID
    text: str
    when: datetime
    vector: NDArray[Any] | None = None
    group: Hashable = None
    # What a sieve can ask for.
    labels: frozenset[str] = frozenset()
    created: datetime | None = None
    expires: datetime | None = None
    updated: datetime | None = None


class Sieve(NamedTuple):
    """Entries that have all these labels, and times strictly within these spans."""

    labels: Sequence[str] = ()
    created: tuple[datetime | None, datetime | None] = (None, None)
    observed: tuple[datetime | None, datetime | None] = (None, None)


class Hit(NamedTuple):
    id: UUID
    score: float
    relevant: bool  # Good enough to put into a prompt unasked.


class Index:
    """Not thread-safe."""

    def __init__(self) -> None:
        self._row_of: dict[UUID, int] = {}
        self._ids: list[UUID] = []
        self._table = Table(_ROW)
        self._postings = Postings()
        self._labels = Postings()
        self._mentions = timeline.Mentions()
        self._matrix: Matrix | None = None
        self._groups: dict[Hashable, int] = {}
        self._episodes: dict[Hashable, int] = {}
        self._order: Places | None = None

    def __len__(self) -> int:
        return len(self._row_of)

    @property
    def nbytes(self) -> int:
        parts = (*self._parts(), self._order)
        labels = len(self._groups) + len(self._episodes)
        objects = _BYTES_AN_INDEX + _BYTES_AN_ID * len(self._ids) + _BYTES_A_LABEL * labels
        return objects + sum(part.nbytes for part in parts if part is not None)

    def ids(self) -> set[UUID]:
        return set(self._row_of)

    def put(self, entry: Entry) -> None:
        """Add an entry, or replace the one with its id."""
        day = timeline.day_number(entry.when)
        place = (
            hash(
                (entry.text, entry.when, entry.labels, entry.created, entry.expires, entry.updated)
            ),
            _number(self._groups, entry.group),
            _number(self._episodes, day),
            day,
        )
        row = self._row_of.get(entry.id)
        if row is None or self._table.rows[row].item()[: len(place)] != place:
            self.remove(entry.id)
            row = self._add(entry, place)
        self._set_vector(row, entry.vector)

    def remove(self, id: UUID) -> None:
        row = self._row_of.pop(id, None)
        if row is None:
            return
        self._set_vector(row, None)
        self._table.rows["live"][row] = False
        self._order = None
        if 4 * len(self._row_of) <= 3 * len(self._ids):
            self._sweep()

    def search(
        self,
        query: str,
        vector: NDArray[Any] | None,
        *,
        limit: int,
        groups: Collection[Hashable] | None = None,
        sieve: Sieve | None = None,
        now: datetime | None = None,
    ) -> list[Hit]:
        """The best entries of these groups that pass the sieve and have not expired.

        Other groups affect neither order nor scores.
        """
        visible = self._numbers_of(self._groups if groups is None else groups)
        rows = self._rows_in(visible)
        if limit <= 0 or not len(rows):
            return []
        now = now or datetime.now(UTC)
        today = now.date()
        asked = Query.read(query, today)
        columns = self._table.rows

        keywords = Keywords.weigh(asked.terms, self._holders(asked.terms, rows), len(rows))
        dated, on_the_date = timeline.fit(asked, columns["day"], self._mentions, rows, today)
        meaning = Meaning(self._matrix, vector, rows, visible)
        similarity = meaning.similarity()
        if not meaning.known.all():
            similarity = np.where(meaning.known, similarity, ranking.likely_similarity(keywords))

        scores = ranking.merit(similarity, keywords, dated, columns["length"][rows])
        scores = ranking.with_episodes(scores, columns["episode"][rows])

        matching = meaning.known | on_the_date | (keywords.coverage > 0)
        found = np.flatnonzero(matching & self._passing(sieve or Sieve(), now)[rows])
        best = found[ranking.best_first(scores[found], max(limit, ranking.SHORTLIST))]
        scores[best] -= ranking.off_topic(meaning.likeness(best, best[: ranking.LEADERS]))
        best = best[np.argsort(-scores[best], kind="stable")[:limit]]

        relevant = ranking.relevant(meaning.cosines(best), keywords, best) | on_the_date[best]
        ids = [self._ids[row] for row in rows[best].tolist()]
        return list(map(Hit, ids, scores[best].tolist(), relevant.tolist()))

    def latest(self, labels: list[str], groups: Collection[Hashable], *, limit: int) -> list[UUID]:
        """The most recently updated of these groups' entries that have any of these labels."""
        rows = self._rows_in(self._numbers_of(groups))
        if not len(rows):
            return []
        labelled = np.zeros(len(self._ids), bool)
        labelled[np.concatenate(self._labels.find(labels))] = True
        rows = rows[labelled[rows]]
        rows = rows[ranking.best_first(self._table.rows["updated"][rows], limit)]
        return [self._ids[row] for row in rows.tolist()]

    def _numbers_of(self, groups: Collection[Hashable]) -> set[int]:
        return {self._groups[group] for group in groups if group in self._groups}

    def _add(self, entry: Entry, place: tuple[int, ...]) -> int:
        row = len(self._ids)
        held = set(terms(entry.text))
        self._postings.add(row, held)
        self._mentions.add(row, split_dates(entry.text, entry.when.date())[0])
        self._labels.add(row, entry.labels)
        times = (entry.when.timestamp(), (entry.created or entry.when).timestamp())
        expires = entry.expires.timestamp() if entry.expires else math.inf
        updated = (entry.updated or entry.when).timestamp()
        self._table.append((*place, len(held), *times, expires, updated, True))
        if self._matrix:
            self._matrix.extend_to(row + 1)
        self._ids.append(entry.id)
        self._row_of[entry.id] = row
        self._order = None
        return row

    def _set_vector(self, row: int, vector: NDArray[Any] | None) -> None:
        group = int(self._table.rows["group"][row])
        if self._matrix:
            self._matrix.clear(row, group)
        if vector is not None:
            # Another size means another model, whose vectors cannot be compared with the old.
            if not self._matrix or self._matrix.dimensions != len(vector):
                self._matrix = Matrix(len(vector))
                self._matrix.extend_to(len(self._ids))
            self._matrix.put(row, group, vector)

    def _sweep(self) -> None:
        live = self._table.rows["live"].copy()
        for part in self._parts():
            if part is not None:
                part.keep(live)
        self._ids = [self._ids[row] for row in np.flatnonzero(live).tolist()]
        self._row_of = {id: row for row, id in enumerate(self._ids)}

    def _parts(self) -> tuple[Table | Postings | timeline.Mentions | Matrix | None, ...]:
        return self._table, self._postings, self._labels, self._mentions, self._matrix

    def _passing(self, sieve: Sieve, now: datetime) -> NDArray[np.bool_]:
        columns = self._table.rows
        passing = columns["expires"] > now.timestamp()
        for name, (after, before) in (("created", sieve.created), ("observed", sieve.observed)):
            if after:
                passing &= columns[name] > after.timestamp()
            if before:
                passing &= columns[name] < before.timestamp()
        for holding in self._labels.find(sieve.labels) if sieve.labels else ():
            passing &= np.bincount(holding, minlength=len(passing)) > 0
        return passing

    def _rows_in(self, groups: set[int]) -> Places:
        """These groups' live rows, oldest first."""
        columns = self._table.rows
        if self._order is None:
            live = np.flatnonzero(columns["live"])
            self._order = live[np.argsort(columns["day"][live], kind="stable")]
        if len(groups) == len(self._groups):
            return self._order
        allowed = np.zeros(len(self._groups), bool)
        allowed[list(groups)] = True
        return self._order[allowed[columns["group"][self._order]]]

    def _holders(self, wanted: list[str], rows: Places) -> list[Places]:
        """For each term, the places among `rows` that hold it."""
        place_of = np.full(len(self._ids), -1)
        place_of[rows] = np.arange(len(rows))
        found = (place_of[holding] for holding in self._postings.find(wanted))
        return [places[places >= 0] for places in found]


def _number(numbers: dict[Hashable, int], label: Hashable) -> int:
    return numbers.setdefault(label, len(numbers))
