"""Saves a batch of memories, as if one after another: all of them, or none."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from uuid import UUID

from memories import limits
from memories.access import Actor
from memories.actions.activity import log_each
from memories.actions.attributes import Attributes, check_memory
from memories.actions.cap import make_room
from memories.actions.erase import in_batches
from memories.actions.remember import Saved, draft, remember
from memories.actions.writes.inserting import insert
from memories.actions.writes.locking import embedding_first, writing
from memories.actions.writes.queueing import queue_on_commit
from memories.embedding.vectors import embed
from memories.errors import Invalid, Refusal
from memories.models import Memory, Notebook, Origin, State, Verb

# Embedding is most of a save. A larger batch leaves it to the worker, and keywords find it at once.
MOST_EMBEDDED = 100


@dataclass(frozen=True)
class Item:
    text: str
    attributes: Attributes


def remember_all(
    *, actor: Actor, notebook: Notebook, items: Sequence[Item]
) -> tuple[list[Saved], list[UUID]]:
    """Return what came of each item, and the ids of all that were evicted to make room."""
    check_count(len(items))
    for place, item in enumerate(items):
        with naming_item(place):
            check_memory(notebook, item.text, item.attributes)
    texts = [item.text for item in items] if len(items) <= MOST_EMBEDDED else []
    return embedding_first(partial(_save, actor, notebook, items), notebook, texts=texts)


def check_count(count: int) -> None:
    if not 1 <= count <= limits.MEMORIES_PER_CALL:
        raise Invalid(f"Send from 1 to {limits.MEMORIES_PER_CALL} memories.", field="memories")


@contextmanager
def naming_item(place: int, *, among: str = "memories") -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        refusal.field = ".".join(filter(None, [f"{among}[{place}]", refusal.field]))
        raise


def _save(
    actor: Actor, notebook: Notebook, items: Sequence[Item]
) -> tuple[list[Saved], list[UUID]]:
    drafts = [draft(notebook, item.text, Origin.API, item.attributes) for item in items]
    with writing(actor, notebook) as account:
        new = _unheard_of(notebook, drafts)
        others = {place: item for place, item in enumerate(items) if place not in new}
        embed([item.text for item in others.values()])  # In one go, rather than a rerun for each.
        _add(actor, notebook, list(new.values()), embedded=len(items) <= MOST_EMBEDDED)
        outcomes = {place: Saved(memory, created=True) for place, memory in new.items()}
        for place, item in others.items():
            with naming_item(place):
                outcomes[place] = remember(
                    actor=actor, notebook=notebook, text=item.text, **item.attributes
                )
        saved = [outcomes[place] for place in range(len(items))]
        evicted = [pk for each in saved for pk in each.evicted]
        evicted += make_room(actor, account, keep=saved[-1].memory)
        return _as_they_are_now(notebook, saved, evicted) if others or evicted else (saved, [])


def _unheard_of(notebook: Notebook, drafts: list[Memory]) -> dict[int, Memory]:
    """By their places, those whose text and key neither the notebook nor an earlier item has."""
    known: set[str] = set()
    for column in ("text_digest", "key_digest"):
        for digests in in_batches(list({getattr(memory, column) for memory in drafts} - {""})):
            found = notebook.memories.filter(**{f"{column}__in": digests})
            known.update(found.values_list(column, flat=True))
    new = {}
    for place, memory in enumerate(drafts):
        digests_of_it = {memory.text_digest, memory.key_digest} - {""}
        if known.isdisjoint(digests_of_it):
            new[place] = memory
        known |= digests_of_it
    return new


def _add(actor: Actor, notebook: Notebook, memories: list[Memory], *, embedded: bool) -> None:
    if not memories:
        return
    if embedded:
        for memory, embedding in zip(memories, embed([m.text for m in memories]), strict=True):
            if embedding:
                memory.vector, memory.vector_model = embedding.vector, embedding.model
    else:
        queue_on_commit("memories.tasks.embed_memories")
    changed = notebook.next_revision()
    for memory in memories:
        memory.changed = changed
    insert(memories)
    log_each(actor, Verb.SAVED, agent=notebook.agent, subjects=[memory.pk for memory in memories])


def _as_they_are_now(
    notebook: Notebook, saved: list[Saved], evicted: list[UUID]
) -> tuple[list[Saved], list[UUID]]:
    """A later item may have revised, evicted or revived what an earlier one touched."""
    rows = Memory.objects.defer("sealed_vector").in_bulk([*(s.memory.pk for s in saved), *evicted])
    notebook.claim(rows.values())
    return (
        [replace(each, memory=rows[each.memory.pk]) for each in saved],
        [pk for pk in dict.fromkeys(evicted) if rows[pk].state == State.ARCHIVED],
    )
