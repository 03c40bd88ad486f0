"""Searches a notebook's active memories."""

from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass
from uuid import UUID, uuid5

from django.db.models import Q, QuerySet

from memories.access import Breadth, Reach, index_group, within_reach
from memories.embedding.vectors import Query, embed_query
from memories.models import Memory, Notebook, State
from memories.prepared import prepared
from memories.recall.cache import Corpus, indexes
from memories.recall.index import Entry, Hit


@dataclass(frozen=True)
class Found:
    memory: Memory
    score: float
    relevant: bool


def search(reach: Reach, query: str | Query, *, limit: int) -> list[Found]:
    """The best matches within a turn's reach. This alone is not use."""
    asked = query if isinstance(query, Query) else embed_query(query)
    hits = rank(reach.notebook, asked, limit=limit, groups=reach.groups())
    if not hits:
        return []
    rows = _memories([hit.id for hit in hits], reach.channel_id, reach.breadth)
    memories = {memory.pk: memory for memory in reach.notebook.claim(rows)}
    return [Found(memories[hit.id], hit.score, hit.relevant) for hit in hits if hit.id in memories]


@prepared
def _memories(ids: list[UUID], channel_id: UUID | None, breadth: Breadth) -> QuerySet[Memory]:
    # Not by notebook too, or SQLite walks all its memories. `claim` checks that afterwards.
    return Memory.objects.filter(within_reach(channel_id, breadth), pk__in=ids)


@prepared
def _revisions(pk: UUID) -> "QuerySet[Notebook, tuple[int, int]]":
    return Notebook.objects.filter(pk=pk).values_list("revision", "last_erasure")


def rank(
    notebook: Notebook, query: Query, *, limit: int, groups: Collection[Hashable] | None = None
) -> list[Hit]:
    """Ids alone. Without `groups` it spans every scope, as an owner's search does."""
    return indexes.search(NotebookCorpus(notebook), query, limit=limit, groups=groups)


class NotebookCorpus(Corpus):
    states: tuple[State, ...] = (State.ACTIVE,)

    def __init__(self, notebook: Notebook) -> None:
        self.id = notebook.pk
        self.notebook = notebook

    def revisions(self) -> tuple[int, int] | None:
        return next(iter(_revisions(self.notebook.pk)), None)

    def ids(self) -> set[UUID]:
        rows = self.notebook.memories.filter(state__in=self.states)
        return set(rows.values_list("pk", flat=True))

    def read(self, changed: Q | None, *, model: str) -> Iterator[Entry | UUID]:
        rows = self.notebook.memories.filter(changed or Q(state__in=self.states)).values_list(
            *(
                "pk",
                "state",
                "channel_id",
                "shareable",
                "said_openly",
                "observed_at",
                "vector_model",
            ),
            *("sealed_text", "sealed_key", "sealed_topics", "sealed_vector"),
            named=True,
        )
        for row in rows.iterator():
            if row.state not in self.states:
                yield row.pk
                continue
            key = self.notebook.data_key
            words = (
                Memory.text.open(key, row.pk, row.sealed_text),
                Memory.key.open(key, row.pk, row.sealed_key),
                *Memory.topics.open(key, row.pk, row.sealed_topics),
            )
            embedded = model and row.vector_model == model
            yield Entry(
                id=row.pk,
                text="\n".join(filter(None, words)),
                when=row.observed_at,
                vector=Memory.vector.open(key, row.pk, row.sealed_vector) if embedded else None,
                group=index_group(row),
            )


class ShelvedCorpus(NotebookCorpus):
    """Outside recall, but a statement may revive one of these, and a command may mean it."""

    states = (State.PENDING, State.ARCHIVED)

    def __init__(self, notebook: Notebook) -> None:
        super().__init__(notebook)
        self.id = uuid5(notebook.pk, "shelved")
