"""Seals imported memories. That is most of an import's work, and needs no lock."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID, uuid4

from django.utils import timezone

from memories.actions.writes.inserting import Values, prepare
from memories.exchange.records import Cited, Earlier, Entry
from memories.models import Memory, Notebook, Origin, Reason, Revision, Source, State
from memories.models.memory import key_digest, text_digest

BATCH = 1000
ORIGINS, REASONS = frozenset(Origin.values), frozenset(Reason.values)


class Ready(NamedTuple):
    pk: UUID
    text_digest: str
    key_digest: str
    # Its row, if it seems to be new and refers to no other.
    values: Values | None = None


class Prepared:
    """What could be worked out ahead for a notebook's entries. The rest is made when asked for."""

    def __init__(self, notebook: Notebook, entries: Sequence[Entry], *, seal: bool) -> None:
        self.notebook, self.entries = notebook, entries
        # Lists break a tie in time by id, so ascending ids keep the source's order.
        ids = sorted(uuid4() for _ in entries)
        self._ready = {id(e): self._digested(e, pk) for e, pk in zip(entries, ids, strict=True)}
        stored = set(notebook.memories.values_list("text_digest", flat=True)) if entries else ()
        new = [
            e for e in entries if seal and _stands_alone(e) and self.of(e).text_digest not in stored
        ]
        now = timezone.now()
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            rows = prepare([memory_row(notebook, self.of(entry), entry, now) for entry in batch])
            for entry, values in zip(batch, rows, strict=True):
                self._ready[id(entry)] = self.of(entry)._replace(values=values)

    def of(self, entry: Entry) -> Ready:
        return self._ready.get(id(entry)) or self._digested(entry, uuid4())

    def _digested(self, entry: Entry, pk: UUID) -> Ready:
        notebook = self.notebook
        return Ready(pk, text_digest(notebook, entry.text), key_digest(notebook, entry.key))


def _stands_alone(entry: Entry) -> bool:
    related = (entry.channel, entry.replaces, entry.outdated_by, entry.revisions, entry.sources)
    return not any(related)


def memory_row(notebook: Notebook, ready: Ready, entry: Entry, now: datetime) -> Memory:
    created = entry.created_at or entry.updated_at or entry.observed_at or now
    memory = Memory(
        id=ready.pk,
        notebook=notebook,
        account_id=notebook.account_id,
        text_digest=ready.text_digest,
        key_digest=ready.key_digest,
        kind=entry.kind,
        app=entry.app,
        pinned=entry.pinned,
        shareable=entry.shareable,
        for_end_users=entry.for_end_users and not notebook.user_id,
        said_openly=entry.said_openly,
        origin=_origin(entry.origin),
        confirmed=entry.state != State.PENDING if entry.confirmed is None else entry.confirmed,
        state=entry.state,
        reason=entry.reason if entry.reason in REASONS else "",
        version=entry.version,
        observed_at=entry.dated or now,
        created_at=created,
        updated_at=entry.updated_at or created,
        # Another tool's dates say nothing of use, and would have it archived within the hour.
        last_used_at=min(entry.last_used_at or now, now),
        archived_at=(entry.archived_at or now) if entry.state == State.ARCHIVED else None,
        expires_at=entry.expires_at,
    )
    memory.text, memory.key = entry.text, entry.key
    memory.topics, memory.metadata = list(entry.topics), entry.metadata
    return memory


def revision_row(memory: Memory, earlier: Earlier) -> Revision:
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


def source_row(memory: Memory, cited: Cited, message_id: UUID) -> Source:
    created = cited.created_at or memory.created_at
    source = Source(memory=memory, version=cited.version, message_id=message_id, created_at=created)
    source.evidence = cited.evidence
    return source


def _origin(word: str) -> str:
    return word if word in ORIGINS else Origin.IMPORT
