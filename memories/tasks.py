import logging
import threading
from collections.abc import Callable
from typing import Any
from uuid import UUID

from celery import Task, shared_task
from django.db import transaction

from memories.actions import housekeeping
from memories.actions.embedding import embed_batch
from memories.actions.purging import purge
from memories.actions.scrubbing import scrub
from memories.recall.embedder import fetch_model

logger = logging.getLogger(__name__)

# Past this, something is wrong with the embedder itself, and the next sweep can try again.
MOST_FAILURES = 500

_embedding = threading.Lock()
_purging = threading.Lock()


@shared_task
def housekeep() -> None:
    housekeeping.housekeep()
    scrub()


@shared_task
def purge_erased() -> None:
    # One thread at a time: two would leave other writers no gap.
    if _purging.acquire(blocking=False):
        try:
            purge()
        finally:
            _purging.release()


@shared_task
def fetch_embedding_model() -> None:
    fetch_model()


@shared_task
def embed_memories() -> None:
    work_off(embed_batch, _embedding)


def work_off(batch: Callable[..., bool], lock: threading.Lock) -> None:
    """Run batches until none is left, in one thread at a time so that the rest stay free."""
    if not lock.acquire(blocking=False):
        return
    try:
        failed: set[UUID] = set()
        while batch(skip=failed) and len(failed) < MOST_FAILURES:
            pass
    finally:
        lock.release()


def queue_on_commit(task: "Task[Any, None]", *ids: UUID) -> None:
    """The work is in the database already, so if the broker is down the next sweep finds it."""

    def publish() -> None:
        try:
            task.apply_async(tuple(map(str, ids)), retry=False)
        except Exception:
            logger.warning("The broker is away, so %s waits for the next sweep.", task.name)

    transaction.on_commit(publish)
