"""Changes a memory, and keeps the version before."""

from typing import Unpack

from django.db import DEFAULT_DB_ALIAS
from django.utils import timezone

from memories.access import Actor
from memories.actions.activity import log
from memories.actions.attributes import (
    Attributes,
    assign,
    check_memory,
    differing,
    refuse_credentials,
)
from memories.actions.writes.collisions import rerun_on_collision
from memories.actions.writes.inserting import insert
from memories.actions.writes.locking import current, writing
from memories.embedding.vectors import Embedding, embed
from memories.errors import Conflict
from memories.limits import check_version
from memories.models import Memory, Origin, Revision, Verb
from memories.models.memory import UNASKED_ORIGINS, folded


@rerun_on_collision
def revise(
    *,
    actor: Actor,
    memory: Memory,
    text: str | None = None,
    version: int | None = None,
    origin: Origin = Origin.API,
    embedding: Embedding | None = None,
    **attributes: Unpack[Attributes],
) -> Memory:
    """With `version`, it refuses if the memory has moved on. An edit is use, even an empty one."""
    notebook = memory.notebook
    check_memory(notebook, text, differing(memory, attributes))  # type: ignore[arg-type]
    if text is not None and embedding is None:
        [embedding] = embed([text])
    with writing(actor, notebook):
        memory = current(memory)
        check_version(memory.version, version)
        changes = differing(memory, attributes)
        new_text = text if text != memory.text else None
        memory.last_used_at = now = timezone.now()
        memory.confirmed = origin not in UNASKED_ORIGINS or (memory.confirmed and new_text is None)
        if new_text is None and not changes:
            memory.save(update_fields=["last_used_at", "confirmed"])
            return memory

        if (new_text or "key" in changes) and (key := changes.get("key", memory.key)):
            refuse_credentials(new_text or memory.text, field="text", under=key)
        _keep_version(memory)
        if new_text is not None:
            memory.set_text(new_text)
            memory.outdated_by = None
            memory.origin, memory.observed_at = origin, attributes.get("observed_at", now)
        assign(memory, changes)
        if "key" in changes or "channel" in changes:
            _check_key_is_free(memory)
        memory.version += 1
        memory.updated_at = now
        write(memory, embedding)
        log(actor, Verb.REVISED, agent=notebook.agent, subject=memory.pk)
        return memory


def go_back(*, actor: Actor, memory: Memory) -> Memory:
    """Make the last version that said something else current again."""
    earlier = [r for r in memory.revisions.all() if folded(r.text) != folded(memory.text)]
    if not earlier:
        return memory
    return revise(
        actor=actor,
        memory=memory,
        text=earlier[-1].text,
        kind=earlier[-1].kind,
        origin=Origin.COMMAND,
        observed_at=earlier[-1].observed_at,
    )


def write(memory: Memory, embedding: Embedding | None = None) -> None:
    """Save the row so that every process's index learns of it. The account must be locked."""
    if embedding:
        memory.vector, memory.vector_model = embedding.vector, embedding.model
    memory.changed = memory.notebook.next_revision()
    if memory._state.adding:
        insert([memory])
        memory._state.adding, memory._state.db = False, DEFAULT_DB_ALIAS
    else:
        memory.save()


def _keep_version(memory: Memory) -> None:
    revision = Revision(
        memory=memory,
        version=memory.version,
        text_digest=memory.text_digest,
        kind=memory.kind,
        origin=memory.origin,
        observed_at=memory.observed_at,
        created_at=memory.updated_at,
    )
    revision.text, revision.topics = memory.text, memory.topics
    revision.save()


def _check_key_is_free(memory: Memory) -> None:
    others = memory.notebook.memories.exclude(pk=memory.pk)
    if memory.key_digest and others.filter(key_digest=memory.key_digest, channel=memory.channel):
        raise Conflict("Another memory in that scope has this key.", field="key")
