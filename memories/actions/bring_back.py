"""Restores memories that were archived for their age, now that a context has needed them."""

from collections.abc import Sequence
from uuid import UUID

from django.utils import timezone

from memories.access import Actor
from memories.actions.activity import log
from memories.actions.cap import room_under_cap
from memories.models import Account, Memory, Notebook, Reason, State, Verb


def bring_back(actor: Actor, notebook: Notebook, ids: Sequence[UUID]) -> None:
    """As many as the cap has room for, so it evicts nothing. The account must be locked."""
    aged = notebook.memories.filter(pk__in=ids, state=State.ARCHIVED, reason=Reason.STALE)
    if not (waiting := set(aged.values_list("pk", flat=True))):
        return
    room = room_under_cap(Account.objects.select_related("owner").get(pk=notebook.account_id))
    chosen = [pk for pk in ids if pk in waiting][:room]
    Memory.objects.filter(pk__in=chosen).update(
        state=State.ACTIVE,
        reason="",
        archived_at=None,
        last_used_at=timezone.now(),
        changed=notebook.next_revision(),
    )
    for pk in chosen:
        log(actor, Verb.RESTORED, agent=notebook.agent, subject=pk, code="needed_again")
