"""The memories that an owner has marked for end users, as an end user's turn reads them.

The risk is the rest of the owner's notebook. These have an index of their own, so no other memory
can be found through it or shift a score, and every query here repeats the condition.
"""

from collections.abc import Hashable
from typing import Any
from uuid import UUID, uuid5

from django.db.models import Exists, OuterRef, Q, QuerySet

from memories.access import Breadth, Reach, within_reach
from memories.embedding.vectors import Query
from memories.models import Memory, Notebook
from memories.models.memory import STANDING_KINDS
from memories.prepared import prepared
from memories.recall.cache import indexes
from memories.recall.filtering import Filter
from memories.recall.search import UNFILTERED, Found, NotebookCorpus, matches

MOST_STANDING = 100


class PublishedCorpus(NotebookCorpus):
    def __init__(self, notebook: Notebook) -> None:
        super().__init__(notebook)
        self.id = uuid5(notebook.pk, "published")

    def searchable(self) -> Q:
        return super().searchable() & Q(for_end_users=True)

    def holds(self, row: Any) -> bool:
        return super().holds(row) and row.for_end_users

    def group(self, row: Any) -> Hashable:
        return row.channel_id


class Published:
    """It is empty on the owner's own turns, which find these in their own notebook."""

    def __init__(self, reach: Reach, *, may_exist: bool = True) -> None:
        self.channel_id, agent = reach.channel_id, reach.notebook.agent
        is_needed = may_exist and reach.notebook.user_id
        self.notebooks = _publishing(agent.pk, agent.owner_id) if is_needed else []
        for notebook in self.notebooks:
            notebook.agent = agent

    def search(self, query: Query, *, limit: int, wanted: Filter = UNFILTERED) -> list[Found]:
        for notebook in self.notebooks:
            corpus, groups = PublishedCorpus(notebook), {None, self.channel_id}
            if hits := indexes.search(
                corpus, query, limit=limit, groups=groups, sieve=wanted.sieve
            ):
                rows = _found([hit.id for hit in hits], self.channel_id)
                return matches(hits, notebook.claim(rows), wanted)
        return []

    def standing(self) -> list[Memory]:
        """The pinned ones, preferences and instructions."""
        for notebook in self.notebooks:
            return notebook.claim(_standing(notebook.pk, self.channel_id))
        return []


def _published(channel_id: UUID | None) -> QuerySet[Memory]:
    return Memory.objects.filter(within_reach(channel_id, Breadth.PRIVATE), for_end_users=True)


def publishing(agent_id: UUID, owner_id: int) -> QuerySet[Notebook]:
    any_marked = Exists(Memory.objects.filter(notebook=OuterRef("pk"), for_end_users=True))
    own = Q(account__owner=owner_id, account__user_id="")
    return Notebook.objects.select_related("account").filter(own, any_marked, agent=agent_id)


_publishing = prepared(publishing)


@prepared
def _found(ids: list[UUID], channel_id: UUID | None) -> QuerySet[Memory]:
    return _published(channel_id).filter(pk__in=ids)


def _standing(notebook_id: UUID, channel_id: UUID | None) -> QuerySet[Memory]:
    stands = Q(pinned=True) | Q(kind__in=STANDING_KINDS)
    standing = _published(channel_id).filter(stands, notebook=notebook_id)
    return standing.order_by("-pinned", "-updated_at")[:MOST_STANDING]
