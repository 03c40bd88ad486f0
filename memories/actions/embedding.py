"""Embeds the memories that were saved while the embedder was away, or by another model."""

import logging
from itertools import groupby
from uuid import UUID

from django.db import transaction

from memories.actions.writes.locking import lock_account
from memories.embedding.embedder import current_embedder
from memories.embedding.vectors import embed, without_vector
from memories.errors import Refusal
from memories.models import Memory, Notebook

logger = logging.getLogger(__name__)

BATCH = 64


def embed_batch(*, skip: set[UUID]) -> bool:
    """Return whether there was work. Failures join `skip`, so they cannot block the rest."""
    if current_embedder() is None:
        return False
    waiting = without_vector(Memory.objects.filter(notebook__erased_at=None).exclude(pk__in=skip))
    batch = sorted(waiting.prefetch_related("notebook")[:BATCH], key=lambda row: row.notebook_id)
    for notebook, memories in groupby(batch, key=lambda row: row.notebook):
        texts = {}
        for memory in memories:
            try:
                texts[memory] = memory.text
            except Refusal:
                logger.exception("Memory %s cannot be read.", memory.pk)
                skip.add(memory.pk)
        skip |= _store(notebook, texts)
    return bool(batch)


def _store(notebook: Notebook, texts: dict[Memory, str]) -> set[UUID]:
    failed = set()
    embeddings = embed(list(texts.values())) if texts else []
    try:
        with transaction.atomic():
            lock_account(notebook.account_id)
            revision = notebook.next_revision()
            for memory, embedding in zip(texts, embeddings, strict=True):
                if embedding is None:
                    failed.add(memory.pk)
                    continue
                memory.vector = embedding.vector
                # The version guards against a text that was revised meanwhile.
                Memory.objects.filter(pk=memory.pk, version=memory.version).update(
                    sealed_vector=memory.sealed_vector,
                    vector_model=embedding.model,
                    changed=revision,
                )
    except (Refusal, Notebook.DoesNotExist):
        return {memory.pk for memory in texts}
    return failed
