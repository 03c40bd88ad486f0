import threading
from collections.abc import Callable
from uuid import UUID

from celery import shared_task

from memories.actions import housekeeping
from memories.actions.embedding import embed_batch
from memories.actions.erasure.purging import purge
from memories.actions.erasure.scrubbing import scrub
from memories.embedding.embedder import fetch_model

# Past this, something is wrong with the embedder itself, and the next sweep can try again.
MOST_FAILURES = 500

_embedding = threading.Lock()
_purging = threading.Lock()


@shared_task
def housekeep() -> None:
    housekeeping.housekeep()
    scrub()


@shared_task
def archive_expired() -> None:
    housekeeping.archive_expired()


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
