"""Searches a notebook's active memories."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid5

from django.db.models import Q, QuerySet
from django.utils import timezone

from memories.access import Breadth, Reach, index_group, within_reach
from memories.embedding.vectors import Query, embed_query
from memories.models import Memory, Notebook, State
from memories.models.memory import STANDING_KINDS
from memories.prepared import prepared
from memories.recall.cache import Corpus, indexes
from memories.recall.filtering import Filter, labels_of
from memories.recall.index import Entry, Hit

UNFILTERED = Filter()
PINNED = "pinned"
STANDING = [label for kind in STANDING_KINDS for label in Filter(kind=kind).labels]
COLUMNS = (
    *("pk", "state", "channel_id", "shareable", "said_openly", "for_end_users", "kind", "app"),
    *("observed_at", "created_at", "updated_at", "expires_at", "pinned", "vector_model"),
    *("sealed_text", "sealed_key", "sealed_topics", "sealed_metadata", "sealed_vector"),
)


@dataclass(frozen=True)
class Found:
    memory: Memory
    score: float
    relevant: bool


def search(
    reach: Reach, query: str | Query, *, limit: int, wanted: Filter = UNFILTERED
) -> list[Found]:
    """The best matches within a turn's reach. This alone is not use."""
    asked = query if isinstance(query, Query) else embed_query(query)
    corpus = NotebookCorpus(reach.notebook, reach.revision)
    hits = indexes.search(corpus, asked, limit=limit, groups=reach.groups(), sieve=wanted.sieve)
    if not hits:
        return []
    rows = _memories([hit.id for hit in hits], reach.channel_id, reach.breadth)
    return matches(hits, reach.notebook.claim(rows), wanted)


def survey(
    reach: Reach, searches: Sequence[tuple[Query, int]], *, most_standing: int
) -> tuple[list[list[Found]], list[Memory]]:
    """A ranking for each query and limit, and the latest that are pinned or of a standing kind.

    All their rows are read at once.
    """
    corpus, groups, now = (
        NotebookCorpus(reach.notebook, reach.revision),
        reach.groups(),
        timezone.now(),
    )
    with indexes.current(corpus, searches[0][0].model) as index:
        rankings = [
            index.search(query.text, query.vector, limit=limit, groups=groups, now=now)
            for query, limit in searches
        ]
        standing = {
            pk
            for labels in ([PINNED], STANDING)
            for pk in index.latest(labels, groups, limit=most_standing)
        }
    ids = standing.union(hit.id for hits in rankings for hit in hits)
    rows = (
        reach.notebook.claim(_memories(list(ids), reach.channel_id, reach.breadth)) if ids else []
    )
    stand = [m for m in rows if m.pk in standing and (m.pinned or m.kind in STANDING_KINDS)]
    stand.sort(key=lambda memory: (memory.created_at, memory.pk))  # The same on every turn.
    return [matches(hits, rows, UNFILTERED) for hits in rankings], stand


def matches(hits: list[Hit], rows: list[Memory], wanted: Filter) -> list[Found]:
    memories = {memory.pk: memory for memory in rows if wanted.admits(memory)}
    return [Found(memories[hit.id], hit.score, hit.relevant) for hit in hits if hit.id in memories]


@prepared
def _memories(ids: list[UUID], channel_id: UUID | None, breadth: Breadth) -> QuerySet[Memory]:
    # Not by notebook too, or SQLite walks all its memories. `claim` checks that afterwards.
    return Memory.objects.filter(within_reach(channel_id, breadth), pk__in=ids)


def _revisions(pk: UUID) -> "QuerySet[Notebook, tuple[int, int]]":
    return Notebook.objects.filter(pk=pk).values_list("revision", "last_erasure")


def rank(notebook: Notebook, query: Query, *, limit: int) -> list[Hit]:
    """Ids alone, of every scope, for an owner's search."""
    return indexes.search(NotebookCorpus(notebook), query, limit=limit)


class NotebookCorpus(Corpus):
    states: tuple[State, ...] = (State.ACTIVE,)

    def __init__(self, notebook: Notebook, revision: int | None = None) -> None:
        self.id, self.notebook, self.revision = notebook.pk, notebook, revision

    def revisions(self) -> tuple[int, int] | None:
        return next(iter(_revisions(self.notebook.pk)), None)

    def ids(self) -> set[UUID]:
        return set(self.notebook.memories.filter(self.searchable()).values_list("pk", flat=True))

    def searchable(self) -> Q:
        return Q(state__in=self.states)

    def holds(self, row: Any) -> bool:
        """The same rule as `searchable`, for a row that has been read."""
        return row.state in self.states

    def group(self, row: Any) -> Hashable:
        return index_group(row)

    def read(self, changed: Q | None, *, model: str) -> Iterator[Entry | UUID]:
        rows = self.notebook.memories.filter(changed or self.searchable())
        for row in rows.values_list(*COLUMNS, named=True).iterator():
            yield self._entry(row, model) if self.holds(row) else row.pk

    def _entry(self, row: Any, model: str) -> Entry:
        key = self.notebook.data_key
        topics = Memory.topics.open(key, row.pk, row.sealed_topics)
        words = (
            Memory.text.open(key, row.pk, row.sealed_text),
            Memory.key.open(key, row.pk, row.sealed_key),
            *topics,
        )
        labels = labels_of(row, topics, Memory.metadata.open(key, row.pk, row.sealed_metadata))
        embedded = model and row.vector_model == model
        return Entry(
            id=row.pk,
            text="\n".join(filter(None, words)),
            when=row.observed_at,
            vector=Memory.vector.open(key, row.pk, row.sealed_vector) if embedded else None,
            group=self.group(row),
            labels=labels | {PINNED} if row.pinned else labels,
            created=row.created_at,
            updated=row.updated_at,
            # One on the shelf must still be found, to be forgotten or said anew.
            expires=row.expires_at if row.state == State.ACTIVE else None,
        )


class ShelvedCorpus(NotebookCorpus):
    """Outside recall, but a statement may revive one of these, and a command may mean it."""

    states = (State.PENDING, State.ARCHIVED)

    def __init__(self, notebook: Notebook, revision: int | None = None) -> None:
        super().__init__(notebook, revision)
        self.id = uuid5(notebook.pk, "shelved")
