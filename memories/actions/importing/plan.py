"""Works out what an import means for one notebook, before any memory is written.

It follows the rule that `remember` does, from digests held in memory rather than by a query for
each record. The account must be locked.
"""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from itertools import islice
from uuid import UUID

from memories.access import Actor, channels_of
from memories.actions.channels import open_channel
from memories.actions.exporting import room_of
from memories.actions.importing.rows import Prepared
from memories.errors import Invalid, NotFound, Unreadable
from memories.exchange.records import Entry, Room
from memories.exchange.report import Outcome
from memories.models import Notebook, Revision, State
from memories.models.memory import key_digest, text_digest

# One text may stand under any number of keys. Comparing them all would hold the lock for ages.
MOST_TWINS = 50


@dataclass(slots=True, eq=False)
class Slot:
    """A memory that is in the notebook, or that will be (then it has its `entry`)."""

    pk: UUID
    channel_id: UUID | None
    text_digest: str
    key_digest: str
    state: str
    replaces_id: UUID | None
    observed_at: datetime | None
    entry: Entry | None = None
    matched: bool = False


@dataclass
class Plan:
    actor: Actor
    notebook: Notebook
    prepared: Prepared
    # Our own export may hold equal texts that edits left behind, and each must arrive.
    keeps_twins: bool

    new: list[Slot] = field(default_factory=list)
    revisions: list[tuple[Slot, Entry]] = field(default_factory=list)
    keys: list[tuple[Slot, str]] = field(default_factory=list)
    revivals: list[Slot] = field(default_factory=list)
    growth: Counter[str] = field(default_factory=Counter)
    by_source_id: dict[str, Slot] = field(default_factory=dict)

    def __post_init__(self) -> None:
        joined = channels_of(self.notebook).exclude(account__owner=self.notebook.agent.owner_id)
        self._channels = {
            room_of(channel, self.notebook): channel.pk
            for channel in joined.select_related("account__owner")
        }
        self._by_key: dict[tuple[UUID | None, str], Slot] = {}
        self._by_text: dict[tuple[UUID | None, str], dict[UUID, Slot]] = defaultdict(dict)
        self._stored: dict[UUID, Slot] = {}
        for row in self.notebook.memories.values_list(
            "pk", "channel_id", "text_digest", "key_digest", "state", "replaces_id", "observed_at"
        ):
            self._stored[row[0]] = slot = Slot(*row)
            self._file(slot)

    def take(self, entry: Entry) -> Outcome:
        """Raises Invalid for an entry that has to be skipped."""
        ready = self.prepared.of(entry)
        incoming = Slot(
            pk=ready.pk,
            channel_id=self._channel_id(entry.channel),
            text_digest=ready.text_digest,
            key_digest=ready.key_digest,
            state=entry.state,
            replaces_id=None,
            observed_at=entry.dated,
            entry=entry,
        )
        slot = self._by_key.get((incoming.channel_id, incoming.key_digest))
        if slot and slot.text_digest != incoming.text_digest:
            outcome = self._revise(slot, incoming, entry)
        elif slot := slot or self._twin(incoming, entry):
            outcome = self._restate(slot, incoming, entry)
        elif self._is_corrected(incoming, entry):
            raise Invalid("It is an earlier version of a memory here, kept in its history.")
        else:
            slot, outcome = incoming, Outcome.ADDED
            self._file(slot)
            self.new.append(slot)
            self.growth[slot.state] += 1
        slot.matched = True
        if self.keeps_twins:
            self._unfile(slot)
            self.by_source_id[entry.id] = slot
        return outcome

    def _twin(self, incoming: Slot, entry: Entry) -> Slot | None:
        same_text = self._by_text.get((incoming.channel_id, incoming.text_digest), {})
        twins = list(islice(same_text.values(), MOST_TWINS))
        if twins and entry.key:
            # Back from a snapshot or from Buddy, a memory of ours has their form of key.
            own_key = key_digest(self.notebook, entry.key.removeprefix("mem/"))
            twins = [
                twin
                for twin in twins
                if (twin.key_digest in ("", own_key) or str(twin.pk) == entry.id)
                and not twin.replaces_id
            ]
        return min(twins, key=lambda twin: (twin.state != entry.state, twin.state), default=None)

    def _restate(self, slot: Slot, incoming: Slot, entry: Entry) -> Outcome:
        if entry.key and not slot.key_digest and not entry.key.endswith(str(slot.pk)):
            slot.key_digest = incoming.key_digest
            self._by_key[slot.channel_id, slot.key_digest] = slot
            self.keys.append((slot, entry.key))
        if entry.state != State.ACTIVE or slot.state == State.ACTIVE:
            return Outcome.KNOWN
        self._revive(slot)
        return Outcome.KNOWN if slot.entry else Outcome.RESTORED

    def _revise(self, slot: Slot, incoming: Slot, entry: Entry) -> Outcome:
        if entry.state != State.ACTIVE:
            raise Invalid(f"It is {entry.state}, and another memory here has its key.")
        said, held = incoming.observed_at, slot.observed_at
        if slot.matched and said and held and said < held:
            raise Invalid("A newer record in this source has the same key.")
        # Otherwise an old file would undo every correction made since it was first imported.
        if not (said and held and said > held) and slot.pk in self._once_said.get(
            incoming.text_digest, ()
        ):
            raise Invalid("It is an earlier version of the memory with its key, kept in history.")
        self._unfile(slot)
        slot.text_digest, slot.observed_at = incoming.text_digest, said
        self._file(slot)
        self.revisions.append((slot, entry))
        if slot.state != State.ACTIVE:
            self._revive(slot)
        return Outcome.REVISED

    def _revive(self, slot: Slot) -> None:
        self.growth[slot.state] -= 1
        self.growth[State.ACTIVE] += 1
        slot.state = State.ACTIVE
        if slot.entry:
            slot.entry = replace(slot.entry, state=State.ACTIVE, replaces="")
        else:
            self.revivals.append(slot)

    def _is_corrected(self, incoming: Slot, entry: Entry) -> bool:
        """Whether it is what a memory here used to say, and has not been said anew since."""
        for pk in islice(self._once_said.get(incoming.text_digest, ()), MOST_TWINS):
            own_key = key_digest(self.notebook, entry.key.removeprefix("mem/"))
            if entry.id == str(pk) or entry.key.endswith(str(pk)):
                return True  # Our own export of it, though its key or scope may have changed.
            slot = self._stored[pk]
            is_same = slot.channel_id == incoming.channel_id and own_key in ("", slot.key_digest)
            said, held = incoming.observed_at, slot.observed_at
            if (
                is_same
                and slot.text_digest != incoming.text_digest
                and not (said and held and said > held)
            ):
                return True
        return False

    @cached_property
    def _once_said(self) -> dict[str, set[UUID]]:
        """By a text's digest, the memories that have it among their earlier versions."""
        key, found = self.notebook.data_key, defaultdict(set)
        revisions = Revision.objects.filter(memory__notebook=self.notebook)
        for memory_id, pk, sealed in revisions.values_list(
            "memory", "pk", "sealed_text"
        ).iterator():
            with suppress(Unreadable):  # One damaged version must not stop every import.
                found[text_digest(self.notebook, Revision.text.open(key, pk, sealed))].add(
                    memory_id
                )
        return found

    def _file(self, slot: Slot) -> None:
        self._by_text[slot.channel_id, slot.text_digest][slot.pk] = slot
        if slot.key_digest:
            self._by_key[slot.channel_id, slot.key_digest] = slot

    def _unfile(self, slot: Slot) -> None:
        self._by_text[slot.channel_id, slot.text_digest].pop(slot.pk, None)

    def _channel_id(self, room: Room | None) -> UUID | None:
        if room and room not in self._channels:
            try:
                channel, _ = open_channel(
                    actor=self.actor,
                    notebook=self.notebook,
                    name=room.name,
                    kind=room.kind,
                    shared=room.shared,
                )
            except NotFound:
                raise Invalid("The agent does not belong to its channel.") from None
            self._channels[room] = channel.pk
        return self._channels[room] if room else None
