"""Saves a memory, unless the notebook already has it."""

from dataclasses import dataclass, field
from typing import Unpack
from uuid import UUID

from django.db.models import QuerySet

from memories.access import Actor
from memories.actions.activity import log
from memories.actions.attributes import Attributes, Citation, assign, check_memory, cite
from memories.actions.cap import make_room, make_room_for_review
from memories.actions.outdating import clear_outdated
from memories.actions.restore import activate
from memories.actions.revise import revise, write
from memories.actions.writes.collisions import rerun_on_collision
from memories.actions.writes.locking import writing
from memories.embedding.vectors import Embedding, embed
from memories.models import Account, Memory, Notebook, Origin, Reason, State, Verb
from memories.models.memory import UNASKED_ORIGINS, key_digest, text_digest
from memories.prepared import prepared


@dataclass(frozen=True)
class Saved:
    memory: Memory
    created: bool = False
    evicted: list[UUID] = field(default_factory=list)
    # The memory as it was before, if this made a new version of it.
    replaced: Memory | None = None


@rerun_on_collision
def remember(
    *,
    actor: Actor,
    notebook: Notebook,
    text: str,
    origin: Origin = Origin.API,
    hold: Reason | None = None,
    replacing: Memory | None = None,
    citation: Citation | None = None,
    **attributes: Unpack[Attributes],
) -> Saved:
    """Add a memory, restate the one with this text, or revise the one with this key.

    `replacing` names the one to revise when there is no key. With `hold`, whatever is new waits
    for review.
    """
    check_memory(notebook, text, attributes)
    [embedding] = embed([text])  # Before the lock, which every writer of the account waits for.
    with writing(actor, notebook) as account:
        same, outdated = _find_existing(notebook, text, attributes, replacing)
        if (before := same or outdated) and before.expired:
            attributes.setdefault("expires_at", None)
        if outdated and outdated.for_end_users and origin in UNASKED_ORIGINS:
            hold = hold or Reason.REVIEW  # Or what was said in private would reach them all.
        if same:
            memory = _restate(actor, same, origin, attributes)
        elif outdated and not (hold and outdated.state != State.PENDING):
            memory = revise(
                actor=actor,
                memory=outdated,
                text=text,
                origin=origin,
                embedding=embedding,
                **attributes,
            )
        else:
            if outdated:
                attributes.pop("key", None)
            memory = draft(notebook, text, origin, attributes)
            if hold and not memory.expired:
                memory.state, memory.reason, memory.replaces = State.PENDING, hold, outdated
            return _add(actor, account, memory, embedding, citation)

        cite(memory, citation)
        replaced = before if before and before.version != memory.version else None
        waits = memory.state == State.PENDING and hold
        if memory.state == State.ACTIVE or waits or memory.expired:
            return Saved(memory, replaced=replaced)
        memory, evicted = activate(actor, account, memory)
        return Saved(memory, evicted=evicted, replaced=replaced)


def _find_existing(
    notebook: Notebook, text: str, attributes: Attributes, replacing: Memory | None
) -> tuple[Memory | None, Memory | None]:
    """The memory that already says this, and the one that this is a new version of."""
    channel_id = channel.pk if (channel := attributes.get("channel")) else None
    twins = notebook.claim(_with_text(notebook.pk, channel_id, text_digest(notebook, text)))
    # Sorted here, since ORDER BY would tempt the database away from the digest's index.
    twins.sort(key=lambda twin: twin.state)
    outdated = None
    if key := attributes.get("key"):
        keyed = _with_key(notebook.pk, channel_id, key_digest(notebook, key))
        outdated = next(iter(notebook.claim(keyed)), None)
    elif replacing:
        outdated = notebook.memories.filter(pk=replacing.pk).first()

    if key and outdated:
        twins = [twin for twin in twins if outdated.pk in (twin.pk, twin.replaces_id)]
    elif key:
        twins = [twin for twin in twins if not twin.key_digest and not twin.replaces_id]
    elif outdated:
        twins = [twin for twin in twins if twin.state != State.ARCHIVED or twin == outdated]
    return next(iter(twins), None), outdated


@prepared
def _with_text(notebook_id: UUID, channel_id: UUID | None, digest: str) -> QuerySet[Memory]:
    return Memory.objects.filter(notebook=notebook_id, channel=channel_id, text_digest=digest)


@prepared
def _with_key(notebook_id: UUID, channel_id: UUID | None, digest: str) -> QuerySet[Memory]:
    return Memory.objects.filter(notebook=notebook_id, channel=channel_id, key_digest=digest)


def _restate(actor: Actor, memory: Memory, origin: Origin, attributes: Attributes) -> Memory:
    if origin in UNASKED_ORIGINS:
        # What is overheard must not undo how a person has filed it.
        expiry = attributes.get("expires_at")
        attributes = {"key": attributes["key"]} if attributes.get("key") else {}
        if memory.expired:
            attributes["expires_at"] = expiry
    attributes.pop("observed_at", None)
    if memory.replaces_id or not attributes.get("key"):
        attributes.pop("key", None)
    if memory.outdated_by_id:
        memory = clear_outdated(actor=actor, memory=memory)
    return revise(actor=actor, memory=memory, origin=origin, **attributes)


def draft(notebook: Notebook, text: str, origin: Origin, attributes: Attributes) -> Memory:
    memory = Memory(
        notebook=notebook,
        account_id=notebook.account_id,
        origin=origin,
        confirmed=origin not in UNASKED_ORIGINS,
    )
    memory.set_text(text)
    assign(memory, {"key": "", "topics": [], "metadata": {}, **attributes})
    if memory.expired:
        memory.state, memory.reason = State.ARCHIVED, Reason.EXPIRED
        memory.archived_at = memory.created_at
    return memory


def _add(
    actor: Actor,
    account: Account,
    memory: Memory,
    embedding: Embedding | None,
    citation: Citation | None,
) -> Saved:
    write(memory, embedding)
    cite(memory, citation)
    agent = memory.notebook.agent
    if memory.state == State.PENDING:
        log(actor, Verb.PROPOSED, agent=agent, subject=memory.pk, code=memory.reason)
        make_room_for_review(actor, account, keep=memory)
        return Saved(memory, created=True)
    learned = memory.origin in (Origin.LEARNED, Origin.TOOL_RESULT)
    log(actor, Verb.LEARNED if learned else Verb.SAVED, agent=agent, subject=memory.pk)
    return Saved(memory, created=True, evicted=make_room(actor, account, keep=memory))
