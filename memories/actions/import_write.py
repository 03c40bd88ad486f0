"""Carries out an import's plan for one notebook. The account must be locked."""

from collections.abc import Callable
from datetime import datetime
from uuid import UUID

from django.utils import timezone

from memories.actions.attributes import Attributes
from memories.actions.import_plan import Plan, Slot
from memories.actions.inserting import insert
from memories.actions.restore import restore
from memories.actions.revise import revise
from memories.exchange.records import Earlier, Entry
from memories.models import Memory, Origin, Reason, Revision, State
from memories.models.memory import text_digest

BATCH = 1000
ORIGINS, REASONS = frozenset(Origin.values), frozenset(Reason.values)


def carry_out(plan: Plan, advance: Callable[[int], None]) -> None:
    _insert(plan, advance)
    actor, stored = plan.actor, plan.notebook.memories
    for slot, key in plan.keys:
        revise(actor=actor, memory=stored.get(pk=slot.pk), origin=Origin.IMPORT, key=key)
    for slot, entry in plan.revisions:
        memory = stored.get(pk=slot.pk)
        changes = _changes(memory, entry)
        revise(actor=actor, memory=memory, text=entry.text, origin=Origin.IMPORT, **changes)
        advance(1)
    for slot in plan.revivals:
        restore(actor=actor, memory=stored.get(pk=slot.pk))
        advance(1)


def _insert(plan: Plan, advance: Callable[[int], None]) -> None:
    """They get no vectors here. The worker embeds them, and until then keywords find them."""
    if not plan.new:
        return
    changed, now = plan.notebook.next_revision(), timezone.now()
    for start in range(0, len(plan.new), BATCH):
        memories, revisions = [], []
        for slot in plan.new[start : start + BATCH]:
            assert slot.entry
            memory = _memory(plan, slot, slot.entry, now)
            memory.changed = changed
            memories.append(memory)
            revisions += [_revision(memory, earlier) for earlier in slot.entry.revisions]
        insert(memories)
        Revision.objects.bulk_create(revisions)
        advance(len(memories))


def _memory(plan: Plan, slot: Slot, entry: Entry, now: datetime) -> Memory:
    created = entry.created_at or entry.updated_at or entry.observed_at or now
    memory = Memory(
        id=slot.pk,
        notebook=plan.notebook,
        account_id=plan.notebook.account_id,
        channel_id=slot.channel_id,
        text_digest=text_digest(plan.notebook, entry.text),
        kind=entry.kind,
        app=entry.app,
        pinned=entry.pinned,
        shareable=entry.shareable,
        origin=_origin(entry.origin),
        confirmed=entry.state != State.PENDING if entry.confirmed is None else entry.confirmed,
        state=entry.state,
        reason=entry.reason if entry.reason in REASONS else "",
        replaces_id=_replaced(plan, entry),
        version=entry.version,
        observed_at=entry.dated or now,
        created_at=created,
        updated_at=entry.updated_at or created,
        # Another tool's dates say nothing of use, and would have it archived within the hour.
        last_used_at=min(entry.last_used_at or now, now),
        archived_at=(entry.archived_at or now) if entry.state == State.ARCHIVED else None,
    )
    memory.text, memory.topics, memory.metadata = entry.text, list(entry.topics), entry.metadata
    memory.set_key(entry.key)
    return memory


def _revision(memory: Memory, earlier: Earlier) -> Revision:
    written = earlier.created_at or memory.created_at
    revision = Revision(
        memory=memory,
        version=earlier.version,
        text_digest=text_digest(memory.notebook, earlier.text),
        kind=earlier.kind,
        origin=_origin(earlier.origin),
        observed_at=earlier.observed_at or written,
        created_at=written,
    )
    revision.text, revision.topics = earlier.text, list(earlier.topics)
    return revision


def _changes(memory: Memory, entry: Entry) -> Attributes:
    """What a new version brings with it. How the owner has filed the memory stays."""
    changes: Attributes = {"metadata": memory.metadata | entry.metadata}
    if entry.topics:
        changes["topics"] = list(entry.topics)
    if entry.dated:
        changes["observed_at"] = entry.dated
    return changes


def _replaced(plan: Plan, entry: Entry) -> UUID | None:
    if not entry.replaces:
        return None
    target = plan.by_source_id.get(entry.replaces) if entry.state == State.PENDING else None
    # A chain or a loop of proposals could never be approved.
    if not target or target.replaces_id or (target.entry and target.entry.replaces):
        return None
    return target.pk


def _origin(word: str) -> str:
    return word if word in ORIGINS else Origin.IMPORT
