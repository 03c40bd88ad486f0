"""Withholds every message, of any age, that gives away what a notebook has just forgotten.

Reading them all takes too long for a lock, so it is done after the forgetting has committed, and
before its caller goes on. The risk is the time between, which a crash makes long. So whatever shows
messages to an agent calls `settle` first, and beat finishes what nobody asks for.
"""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import timedelta
from functools import partial
from uuid import UUID

from django.db import OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from memories.access import SERVICE, channels_of
from memories.actions.activity import log
from memories.actions.erase import in_batches
from memories.actions.writes.collisions import rerun_on_collision
from memories.actions.writes.locking import after_unlock
from memories.errors import Unreadable
from memories.models import Forgotten, Notebook, Source, Tombstone, Verb
from memories.text.retelling import Told
from sessions_app.actions.forgetting.retold import Findings, scan
from sessions_app.actions.forgetting.withhold import drop_evidence, rebuild_summaries, withhold
from sessions_app.learning.learn import learn_plainly
from sessions_app.models import Message, Session, Sweep, TaskNote

logger = logging.getLogger(__name__)

# So many messages are changed in one transaction.
BATCH = 100
# Until then, the call that forgot is probably still at it.
PATIENCE = timedelta(seconds=30)

_put_off: ContextVar[bool] = ContextVar("put_off", default=False)


def sweep_soon(notebook: Notebook) -> None:
    if not _put_off.get():
        after_unlock(partial(_try_sweep, notebook))


def _try_sweep(notebook: Notebook) -> None:
    """The forgetting has committed, so a busy database must not be reported as its failure."""
    try:
        sweep(notebook)
    except OperationalError:
        logger.exception("The sweep of notebook %s is left to the worker.", notebook.pk)


@contextmanager
def sweeping_once(notebook: Notebook) -> Iterator[None]:
    """For a run of writes that may each forget something. The messages are read once, after all."""
    token = _put_off.set(True)
    try:
        yield
    finally:
        _put_off.reset(token)
    sweep_soon(notebook)


def settle(notebook: Notebook) -> bool:
    """Finish any sweep of messages that this notebook's agent can read. False if there is none."""
    if not (unswept := set(_unswept())):
        return False
    due = [
        other
        for other in Notebook.objects.filter(pk__in=unswept).select_related("agent", "account")
        if other == notebook or (channels_of(other) & channels_of(notebook)).exists()
    ]
    for other in due:
        sweep(other)
    return bool(due)


def abandoned() -> "QuerySet[Sweep, UUID]":
    """The ids of the notebooks whose sweeps were left unfinished."""
    old = Sweep.objects.filter(created_at__lte=timezone.now() - PATIENCE)
    return old.values_list("notebook", flat=True).distinct()


def _unswept() -> "QuerySet[Sweep, UUID]":
    return Sweep.objects.values_list("notebook", flat=True)


def sweep(notebook: Notebook) -> None:
    """Safe to run twice at once."""
    due = list(notebook.sweeps.all())
    for redact in {each.redact for each in due}:
        _sweep(notebook, [each for each in due if each.redact == redact], redact=redact)


def _sweep(notebook: Notebook, due: Sequence[Sweep], *, redact: bool) -> None:
    ids = [pk for each in due for pk in each.tombstones]
    found = (Tombstone.objects.filter(pk__in=batch) for batch in in_batches(ids))
    tombstones = notebook.claim(tombstone for batch in found for tombstone in batch)
    if tombstones:
        _drop_explained_values(notebook, tombstones)
        forgotten = Forgotten(notebook, tombstones)
        replies = {UUID(pk) for each in due for pk in each.replies}
        _apply(forgotten, scan(forgotten, replies, redact=redact), redact=redact)
        _drop_from_notes(forgotten)
        _drop_from_summaries(forgotten)
    for batch in in_batches([each.pk for each in due]):
        Sweep.objects.filter(pk__in=batch).delete()


def _drop_explained_values(notebook: Notebook, tombstones: Sequence[Tombstone]) -> None:
    """A value that another memory holds is no sign of the forgotten one."""
    facts = {tombstone: tombstone.fingerprints() for tombstone in tombstones}
    holding = defaultdict(list)
    for fact in {fact for each in facts.values() for fact in each}:
        for value in fact.values:
            if value.strength:
                holding[value.terms[0]].append((fact, value))
    retellings, explained = Forgotten(notebook, tombstones).retellings, set()
    for memory in notebook.memories.only("notebook", "sealed_text").iterator() if holding else ():
        with suppress(Unreadable):
            marks = retellings.marks(memory.text)
            held = [pair for mark in marks & holding.keys() for pair in holding[mark]]
            told = retellings.find(memory.text) if held else {}
            explained |= {
                (fact, value)
                for fact, value in held
                if marks.issuperset(value.terms) and told.get(fact, Told.NOT) < Told.STATED
            }
    for tombstone, known in facts.items():
        kept = [f.without(v for v in f.values if (f, v) in explained) for f in known]
        if kept != known:
            tombstone.keep(kept)
            row = Tombstone.objects.filter(pk=tombstone.pk)
            row.update(sealed_statements=tombstone.sealed_statements)


def _apply(forgotten: Forgotten, findings: Findings, *, redact: bool) -> None:
    for batch in in_batches(findings.blank if redact else []):
        learn_plainly(forgotten.notebook, batch)  # They may say other things too.
    for ids, blank in ((findings.blank, True), (findings.hidden, False)):
        for start in range(0, len(ids), BATCH):
            _withhold(ids[start : start + BATCH], blank=blank)
    if redact and findings.blank:
        log(SERVICE, Verb.REDACTED, agent=forgotten.notebook.agent, count=len(findings.blank))
    # Another memory from the same message may quote this one in its evidence.
    for batch in in_batches(findings.telling):
        cited = Source.objects.filter(message_id__in=batch).select_related("memory")
        for source in cited:
            if forgotten.notebook.claim([source.memory]):
                with suppress(Unreadable):
                    if forgotten.retellings.told(source.evidence):
                        drop_evidence([source])


@rerun_on_collision
@transaction.atomic
def _withhold(ids: Sequence[UUID], *, blank: bool) -> None:
    rows = Message.objects.filter(pk__in=ids).prefetch_related("channel")
    withhold(rows.defer("sealed_content", "sealed_details", "sealed_vector"), redact=blank)


def _drop_from_notes(forgotten: Forgotten) -> None:
    for note in forgotten.notebook.task_notes.all():
        with suppress(Unreadable):
            lines, read = note.text.split("\n"), note.sealed_text
            kept = [line for line in lines if not forgotten.is_in(line, said_at=note.created_at)]
            if kept != lines:
                note.text = "\n".join(kept)
                unchanged = TaskNote.objects.filter(pk=note.pk, sealed_text=read)
                if not unchanged.update(sealed_text=note.sealed_text):
                    _drop_from_notes(forgotten)


def _drop_from_summaries(forgotten: Forgotten) -> None:
    """One that was imported, or that a model wrote, may tell what none of its messages does."""
    sessions = Session.objects.filter(channel__in=channels_of(forgotten.notebook))
    for session in sessions.select_related("channel"):
        with suppress(Unreadable):
            if forgotten.retellings.told(session.summary):
                with transaction.atomic():
                    rebuild_summaries(Session.objects.filter(pk=session.pk))
