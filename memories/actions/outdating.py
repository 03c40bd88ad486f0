"""Marks a memory that a later one seems to replace. A guess never destroys, so both stay."""

from typing import Any

from memories.access import Actor, find
from memories.actions.activity import log
from memories.actions.cap import archive
from memories.actions.revise import revise, write
from memories.actions.writes.collisions import rerun_on_collision
from memories.actions.writes.locking import current, embedding_first, writing
from memories.errors import Conflict, Invalid, NotFound
from memories.limits import check_version
from memories.models import Memory, Reason, State, Verb


@rerun_on_collision
def mark_outdated(
    *, actor: Actor, memory: Memory, by: Memory, version: int | None = None
) -> Memory:
    if by.notebook_id != memory.notebook_id:
        raise NotFound("memory", field="outdated_by")
    if by.pk == memory.pk:
        raise Invalid("A memory cannot outdate itself.", field="outdated_by")
    with writing(actor, memory.notebook):
        memory, by = current(memory), current(by)
        check_version(memory.version, version)
        if memory.outdated_by_id == by.pk:
            return memory
        if _leads_to(by, memory):  # Somebody moved back.
            clear_outdated(actor=actor, memory=by)
        memory.outdated_by = by
        write(memory)
        log(actor, Verb.OUTDATED, agent=memory.notebook.agent, subject=memory.pk)
        return memory


@rerun_on_collision
def clear_outdated(*, actor: Actor, memory: Memory, version: int | None = None) -> Memory:
    """It is still true."""
    with writing(actor, memory.notebook):
        memory = current(memory)
        check_version(memory.version, version)
        if memory.outdated_by_id:
            memory.outdated_by = None
            write(memory)
            log(actor, Verb.STILL_TRUE, agent=memory.notebook.agent, subject=memory.pk)
        return memory


@rerun_on_collision
def confirm_outdated(*, actor: Actor, memory: Memory, version: int | None = None) -> Memory:
    """It is no longer true, and goes to the archive. Restoring it clears the mark."""
    with writing(actor, memory.notebook):
        memory = current(memory)
        check_version(memory.version, version)
        if not memory.outdated_by_id:
            raise Conflict("This memory is not marked as outdated.", code="not_outdated")
        if memory.state == State.PENDING:
            raise Conflict("This memory awaits review. Approve or forget it.", code="pending")
        if memory.reason != Reason.OUTDATED:
            archive(actor, memory.notebook.memories.filter(pk=memory.pk), Reason.OUTDATED)
        return current(memory)


def edit(*, actor: Actor, memory: Memory, version: int | None = None, **changes: Any) -> Memory:
    """`revise`, with `outdated_by` (an id, or None) among the changes."""
    by = changes.pop("outdated_by", memory.outdated_by_id)

    def both() -> Memory:
        revised = revise(actor=actor, memory=memory, version=version, **changes)
        if by == memory.outdated_by_id:  # Clients send the whole record back.
            return revised
        if by is None:
            return clear_outdated(actor=actor, memory=revised)
        newer = find(memory.notebook.memories.all(), by, what="memory")
        return mark_outdated(actor=actor, memory=revised, by=newer)

    return embedding_first(both, memory.notebook)


def _leads_to(start: Memory, end: Memory) -> bool:
    seen: set[Memory] = set()
    link = start.outdated_by
    while link and link != end and link not in seen:
        seen.add(link)
        link = link.outdated_by
    return link == end
