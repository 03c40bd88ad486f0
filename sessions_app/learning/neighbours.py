"""Finds the few memories that a statement or a command may concern, at a flat cost."""

from collections.abc import Sequence
from uuid import UUID

from django.db.models import QuerySet

from memories.access import Breadth, Reach, in_scope
from memories.embedding.embedder import current_embedder
from memories.embedding.vectors import Query, embed
from memories.models import Memory, Notebook
from memories.prepared import prepared
from memories.recall.cache import indexes
from memories.recall.search import NotebookCorpus, ShelvedCorpus
from sessions_app.language.classifier import TRAINED_WITH, Vector
from sessions_app.language.revisions import cues

NEAREST, NEAREST_BY_CUES, NEAREST_SHELVED = 16, 6, 4
# "I'm 35" shares no word with "I'm 34 years old", but is most often said soon after.
LATEST = 8


def neighbours(reach: Reach, text: str) -> list[Memory]:
    """In any state. The latest come first."""
    notebook, ids = reach.notebook, _latest(reach.notebook.pk, reach.channel_id, reach.breadth)
    if len(ids) == LATEST and text.strip():
        [embedding] = embed([text])  # The one that saving it needs too.
        model, vector = _model(), embedding.vector if embedding else None
        active, shelved = NotebookCorpus(notebook), ShelvedCorpus(notebook)
        cued = Query(" ".join([text, *cues(text)]), model, vector)
        searches = [(active, Query(text, model, vector), NEAREST), (shelved, cued, NEAREST_SHELVED)]
        if cued.text != text:
            searches.append((active, cued, NEAREST_BY_CUES))
        for corpus, query, limit in searches:
            hits = indexes.search(corpus, query, limit=limit, groups=reach.groups())
            ids += [hit.id for hit in hits]
    found = _memories(list(set(ids)), reach.channel_id, reach.breadth) if ids else []
    return sorted(notebook.claim(found), key=lambda memory: -memory.changed)


def vectors_beside(text: str, known: Sequence[Memory]) -> dict[Memory, list[Vector]]:
    """The text's vector with each one's, where both are of the model that the reader knows."""
    [new] = embed([text]) if known and TRAINED_WITH in _model() else [None]
    return {m: [new.vector, m.vector] for m in known if new and m.vector_model == new.model}


def warm_up(notebook: Notebook) -> None:
    """Call it before the lock, so that the indexes are not built or brought up to date under it."""
    for corpus in (NotebookCorpus(notebook), ShelvedCorpus(notebook)):
        indexes.search(corpus, Query("", _model()), limit=0)


def _model() -> str:
    return embedder.name if (embedder := current_embedder()) else ""


@prepared
def _latest(pk: UUID, channel_id: UUID | None, breadth: Breadth) -> "QuerySet[Memory, UUID]":
    rows = Memory.objects.filter(in_scope(channel_id, breadth), notebook=pk)
    return rows.order_by("-changed").values_list("pk", flat=True)[:LATEST]


@prepared
def _memories(ids: Sequence[UUID], channel_id: UUID | None, breadth: Breadth) -> QuerySet[Memory]:
    return Memory.objects.filter(in_scope(channel_id, breadth), pk__in=ids)
