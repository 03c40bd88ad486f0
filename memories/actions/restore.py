"""Brings back an earlier version or an archived memory, and approves a pending one."""

from uuid import UUID

from django.utils import timezone

from memories.access import Actor
from memories.actions.activity import log
from memories.actions.attributes import Citation, cite
from memories.actions.cap import make_room
from memories.actions.erase import erase
from memories.actions.revise import revise, write
from memories.actions.writes.collisions import rerun_on_collision
from memories.actions.writes.locking import current, writing
from memories.errors import NotFound
from memories.limits import check_version
from memories.models import Account, Memory, Origin, Reason, State, Verb, Via


@rerun_on_collision
def restore(
    *, actor: Actor, memory: Memory, to_version: int | None = None, version: int | None = None
) -> tuple[Memory, list[UUID]]:
    """Return the memory, now active, and the ids of those evicted to make room for it."""
    with writing(actor, memory.notebook) as account:
        memory = current(memory)
        check_version(memory.version, version)
        if to_version not in (None, memory.version):
            earlier = memory.revisions.filter(version=to_version).first()
            if earlier is None:
                raise NotFound("version", field="version")
            memory = revise(
                actor=actor,
                memory=memory,
                text=earlier.text,
                topics=earlier.topics,
                kind=earlier.kind,
                origin=Origin.API if actor.via == Via.API else Origin.OWNER,
            )
        if memory.expired and not memory.replaces_id:
            memory = revise(actor=actor, memory=memory, expires_at=None)
        if memory.state == State.ACTIVE:
            return memory, []
        approved = memory.state == State.PENDING
        memory, evicted = activate(actor, account, memory)
        return confirm(actor=actor, memory=memory) if approved else memory, evicted


def confirm(*, actor: Actor, memory: Memory) -> Memory:
    """Record that a person stands behind something that the agent picked up by itself."""
    with writing(actor, memory.notebook):
        memory = current(memory)
        if not memory.confirmed:
            memory.confirmed = True
            memory.save(update_fields=["confirmed"])
            log(actor, Verb.CONFIRMED, agent=memory.notebook.agent, subject=memory.pk)
        return memory


def activate(actor: Actor, account: Account, memory: Memory) -> tuple[Memory, list[UUID]]:
    """The account must be locked."""
    if memory.replaces_id:
        memory = _apply_proposal(actor, memory)
    if memory.state == State.ACTIVE:
        return memory, []
    if memory.reason == Reason.OUTDATED:
        memory.outdated_by = None
    verb = Verb.APPROVED if memory.state == State.PENDING else Verb.RESTORED
    memory.state, memory.reason, memory.archived_at = State.ACTIVE, "", None
    memory.last_used_at = timezone.now()
    write(memory)
    log(actor, verb, agent=memory.notebook.agent, subject=memory.pk)
    return memory, make_room(actor, account, keep=memory)


def _apply_proposal(actor: Actor, proposal: Memory) -> Memory:
    notebook = proposal.notebook
    memory = notebook.memories.get(proposals=proposal)
    kept_expiry = None if memory.expired else memory.expires_at
    memory = revise(
        actor=actor,
        memory=memory,
        expires_at=proposal.expires_at or kept_expiry,
        text=proposal.text,
        origin=Origin(proposal.origin),
        observed_at=proposal.observed_at,
    )
    for source in proposal.sources.all():
        openly = proposal.said_openly
        cite(memory, Citation(source.message_id, source.evidence, openly, source.explains))
    erase(notebook.memories.filter(pk=proposal.pk))
    return memory
