"""Keeps and finds the ids that clients of /v1/responses refer to earlier answers by."""

from collections.abc import Collection
from datetime import datetime

from memories.access import Actor
from memories.actions.erase import in_batches
from memories.actions.writes.locking import writing
from memories.models import Notebook
from sessions_app.access import sessions_of
from sessions_app.models import Handle, Message


def keep_handles(
    *,
    actor: Actor,
    notebook: Notebook,
    message: Message,
    ids: Collection[str],
    since: int,
    at: datetime,
) -> None:
    with writing(actor, notebook):
        if Message.objects.filter(pk=message.pk).exists():
            Handle.objects.bulk_create(
                Handle(message=message, digest=_digest(notebook, id), since=since, created_at=at)
                for id in ids
            )


def find_handles(notebook: Notebook, ids: Collection[str]) -> dict[str, Handle]:
    """Those that are this notebook's, in channels that its agent still belongs to."""
    named = {_digest(notebook, id): id for id in ids}
    rows = Handle.objects.filter(message__session__in=sessions_of(notebook))
    rows = rows.select_related("message__channel__account").defer("message__sealed_vector")
    return {
        named[handle.digest]: handle
        for batch in in_batches(list(named))
        for handle in rows.filter(digest__in=batch).order_by("created_at")
    }


def _digest(notebook: Notebook, id: str) -> str:
    return notebook.data_key.digest(id, purpose="handle")
