"""Tasks carry ids only. Each finds its work in the database, so it is safe to lose or repeat."""

import threading
from contextlib import suppress
from functools import partial
from uuid import UUID

from celery import shared_task
from django.utils import timezone

from memories.actions.writes.queueing import queue_on_commit
from memories.models import Notebook
from memories.tasks import work_off
from sessions_app.actions import snapshots, traces
from sessions_app.actions.embedding import embed_batch
from sessions_app.actions.forgetting import sweeping
from sessions_app.actions.obeying import finish_command
from sessions_app.actions.summaries import summarise
from sessions_app.lanes import Lanes
from sessions_app.learning import queue
from sessions_app.learning.learn import learn_next
from sessions_app.models import Session

# What one sweep leaves, the next one takes.
MOST_SWEPT = 200

_embedding = threading.Lock()
_snapshots = threading.Lock()
# Fewer than the worker has threads, so a slow model never holds up embedding and housekeeping.
_lanes = Lanes(4)


@shared_task
def follow_up(session_id: str, notebook_id: str) -> None:
    """All that new messages call for, most urgent first."""
    learn(notebook_id)
    if _embedding.locked():  # Perhaps for an hour, on an import's messages.
        embed_batch(skip=set(), session_id=UUID(session_id))
    work_off(embed_batch, _embedding)
    summarise_session(session_id)


@shared_task
def learn(notebook_id: str) -> None:
    for owner in Notebook.objects.filter(pk=notebook_id).values_list("agent__owner", flat=True):
        _lanes.run(notebook_id, partial(_learn, notebook_id), owner=owner)


@shared_task
def summarise_session(session_id: str) -> None:
    for owner in Session.objects.filter(pk=session_id).values_list("agent__owner", flat=True):
        _lanes.run(session_id, partial(_summarise, session_id), owner=owner)


@shared_task
def sweep() -> None:
    """Pick up what a lost task, a dead worker or a failure left behind."""
    orphans = queue.commands().filter(command_due_at__lte=timezone.now())
    for messages in (queue.due(), orphans, queue.imported()):
        for pk in messages.values_list("notebook", flat=True).distinct()[:MOST_SWEPT]:
            queue_on_commit(learn.name, pk)
    stale = Session.objects.filter(summary_due_at__lte=timezone.now())
    for pk in stale.values_list("pk", flat=True)[:MOST_SWEPT]:
        queue_on_commit(summarise_session.name, pk)
    for pk in sweeping.abandoned()[:MOST_SWEPT]:
        queue_on_commit(finish_forgetting.name, pk)
    work_off(embed_batch, _embedding)
    work_off(snapshots.renew_next, _snapshots)


@shared_task
def want_snapshot(holder_id: str) -> None:
    snapshots.want(UUID(holder_id))


@shared_task
def finish_forgetting(notebook_id: str) -> None:
    for notebook in Notebook.objects.select_related("agent", "account").filter(pk=notebook_id):
        _lanes.run(f"forgetting {notebook_id}", partial(sweeping.sweep, notebook))


@shared_task
def expire_traces() -> None:
    traces.expire_traces()


def _learn(notebook_id: str) -> bool:
    for notebook in Notebook.objects.select_related("agent", "account").filter(pk=notebook_id):
        return finish_command(notebook) or learn_next(notebook) or queue.admit_imported(notebook)
    return False


def _summarise(session_id: str) -> None:
    with suppress(Session.DoesNotExist):  # It may be deleted at any step.
        summarise(
            Session.objects.select_related("agent", "channel").get(
                pk=session_id, channel__erased_at=None
            )
        )
