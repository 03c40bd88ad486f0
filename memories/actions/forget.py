"""Erases memories for good.

The risk is a memory that comes back: from a message that waits to be learned from, from a
summary, or from a replayed tool result. Tombstones stop the first, and the `forgetting` signal
has the conversations drop the rest before the call returns.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone

from memories.access import Actor
from memories.actions.activity import log_each
from memories.actions.erase import erase, in_batches
from memories.actions.housekeeping import unused_since
from memories.actions.writes.collisions import rerun_on_collision
from memories.actions.writes.locking import current, writing
from memories.errors import Unreadable
from memories.limits import check_version
from memories.models import Memory, Notebook, State, Tombstone, Verb
from memories.models.tombstone import names_of
from memories.recall.filtering import Filter, passing
from memories.recall.search import UNFILTERED
from memories.signals import forgetting
from memories.text.fingerprint import fingerprints, wording
from memories.text.tokens import terms_in


@rerun_on_collision
def forget(
    *, actor: Actor, memory: Memory, redact: bool = False, version: int | None = None
) -> None:
    """With `redact`, the messages that it came from are blanked in the channel's history too."""
    with writing(actor, memory.notebook):
        check_version(current(memory).version, version)
        _forget(actor, memory.notebook, [memory.pk], redact=redact)


@rerun_on_collision
def forget_many(
    *,
    actor: Actor,
    notebook: Notebook,
    memories: QuerySet[Memory],
    wanted: Filter = UNFILTERED,
    redact: bool = False,
) -> int:
    """Forget those of these memories that are in the notebook and pass, and return how many."""
    with writing(actor, notebook):
        ids = list(passing(memories.filter(notebook=notebook), wanted))
        for batch in in_batches(ids):
            _forget(actor, notebook, batch, redact=redact)
        return len(ids)


@rerun_on_collision
def forget_texts(
    *,
    actor: Actor,
    notebook: Notebook,
    texts: Iterable[str],
    source_ids: Iterable[UUID] = (),
    redact: bool = False,
) -> None:
    """Forget statements that no memory holds: ones never learned, or an earlier version."""
    with writing(actor, notebook):
        forgetting.send(
            Memory,
            actor=actor,
            notebook=notebook,
            memory_ids=[],
            source_ids=set(source_ids),
            tombstones=_bury(actor, notebook, set(texts)),
            redact=redact,
        )


def wordings(memories: QuerySet[Memory]) -> set[str]:
    """What they say, for asking afterwards where it remains."""
    return _readable(memories.defer("sealed_vector").prefetch_related("notebook"), "text")


def clear_old(*, actor: Actor, notebook: Notebook) -> int:
    return forget_many(actor=actor, notebook=notebook, memories=old(notebook.memories.all()))


def old(memories: QuerySet[Memory]) -> QuerySet[Memory]:
    """Those that Clear old would erase."""
    return memories.filter(pinned=False, last_used_at__lte=unused_since()).exclude(
        state=State.PENDING
    )


def _forget(actor: Actor, notebook: Notebook, ids: Sequence[UUID], *, redact: bool) -> None:
    memories = notebook.memories.filter(pk__in=ids)
    full = list(memories.defer("sealed_vector").prefetch_related("revisions", "sources"))
    sources = [source for memory in full for source in memory.sources.all()]
    versions = [*full, *(revision for memory in full for revision in memory.revisions.all())]
    evidence = _readable((source for source in sources if not source.explains), "evidence")
    tombstones = _bury(actor, notebook, _readable(versions, "text"), evidence)
    forgetting.send(
        Memory,
        actor=actor,
        notebook=notebook,
        memory_ids=ids,
        source_ids={source.message_id for source in sources},
        tombstones=tombstones,
        redact=redact,
    )
    erase(memories)
    log_each(actor, Verb.FORGOT, agent=notebook.agent, subjects=ids)


def _bury(
    actor: Actor, notebook: Notebook, texts: set[str], evidence: Iterable[str] = ()
) -> list[Tombstone]:
    # What was said after a spoken command was said anew, though it may be stored already.
    at, names = actor.asked_at or timezone.now(), names_of(notebook)
    known = {term for text in texts for term in terms_in(text)}
    found = {words: facts for words in evidence if (facts := wording(words, known, names))}
    found |= {text: fingerprints(text, names) for text in texts}
    return Tombstone.objects.bulk_create(
        Tombstone.of(notebook, text, facts, at=at) for text, facts in found.items()
    )


def _readable(rows: Iterable[object], name: str) -> set[str]:
    """A memory that cannot be read must still be forgettable."""
    texts = set()
    for row in rows:
        with suppress(Unreadable):
            texts.add(getattr(row, name))
    return texts - {""}
