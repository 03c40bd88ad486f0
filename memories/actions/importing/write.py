"""Carries out an import's plan for one notebook. The account must be locked."""

from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from uuid import UUID

from django.db.models import Model
from django.utils import timezone

from memories.actions.attributes import Attributes
from memories.actions.importing.plan import Plan, Slot
from memories.actions.importing.rows import BATCH, memory_row, revision_row, source_row
from memories.actions.restore import restore
from memories.actions.revise import revise
from memories.actions.writes.inserting import insert_prepared, prepare_by_model
from memories.exchange.records import Entry
from memories.models import Memory, Origin, State


def carry_out(plan: Plan, cited: Mapping[str, UUID], advance: Callable[[int], None]) -> None:
    _insert(plan, cited, advance)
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


def _insert(plan: Plan, cited: Mapping[str, UUID], advance: Callable[[int], None]) -> None:
    """They get no vectors here. The worker embeds them, and until then keywords find them."""
    if not plan.new:
        return
    late = {"changed": plan.notebook.next_revision(), "account_id": plan.notebook.account_id}
    now = timezone.now()
    for start in range(0, len(plan.new), BATCH):
        batch, ready, rows = plan.new[start : start + BATCH], [], list[Model]()
        for slot in batch:
            assert slot.entry
            if values := plan.prepared.of(slot.entry).values:
                ready.append(values)
            else:
                rows += _rows(plan, slot, slot.entry, cited, now)
        insert_prepared(Memory, ready, **late)
        for model, prepared in prepare_by_model(rows).items():
            insert_prepared(model, prepared, **late)
        advance(len(batch))


def _rows(
    plan: Plan, slot: Slot, entry: Entry, cited: Mapping[str, UUID], now: datetime
) -> Iterator[Model]:
    ready = plan.prepared.of(entry)._replace(pk=slot.pk)
    memory = memory_row(plan.notebook, ready, entry, now)
    memory.channel_id, memory.replaces_id = slot.channel_id, _replaced(plan, entry)
    newer = plan.by_source_id.get(entry.outdated_by) if entry.outdated_by else None
    memory.outdated_by_id = newer.pk if newer and newer is not slot else None
    yield memory
    yield from (revision_row(memory, earlier) for earlier in entry.revisions)
    sources = {cited[each.message]: each for each in entry.sources if each.message in cited}
    yield from (source_row(memory, each, message_id) for message_id, each in sources.items())


def _changes(memory: Memory, entry: Entry) -> Attributes:
    """What a new version brings with it. How the owner has filed the memory stays."""
    changes: Attributes = {"metadata": memory.metadata | entry.metadata}
    if entry.topics:
        changes["topics"] = list(entry.topics)
    if entry.expires_at:
        changes["expires_at"] = entry.expires_at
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
