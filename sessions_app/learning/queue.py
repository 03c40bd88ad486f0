"""Which messages wait to be learned from. The queue is the rows, so no crash can lose one."""

import re
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from memories.models import Agent, Notebook
from sessions_app.models import Learning, Message, Role
from sessions_app.recall.backlog import unembedded

UNLEARNED = (Learning.HELD, Learning.LATER, Learning.WAITING)
# Recalled memory is no source, whoever's tool fetched it.
READS_MEMORY = re.compile(r"memor(?:y|ies)|recall|buzzsite", re.IGNORECASE)
OWN_TOOLS = frozenset(
    [
        "context",
        "remember",
        "update",
        "forget",
        "read_core",
        "write_core",
        "chat_history",
        "search_channels",
        "read_canvas",
        "write_canvas",
        "list_files",
        "read_file",
        "write_file",
        "delete_file",
        "write_task",
        "list_sessions",
        "take_over",
    ]
)
LONGEST_WAIT = 600
# A new message waits behind so many imported ones at most.
IMPORTED_AT_ONCE = 20
# How long a request has for each command before the worker takes over. It may wait 20 s for a lock.
COMMAND_LEASE = timedelta(seconds=25)


def first_state(message: Message, agent: Agent) -> Learning:
    if not (message.by_person and agent.enable_user_memories):
        return Learning.NONE
    if message.role not in (Role.USER, Role.TOOL):
        return Learning.NONE
    return Learning.WAITING if agent.update_user_memories_after_run else Learning.HELD


def reads_memory(tool: str) -> bool:
    return tool in OWN_TOOLS or READS_MEMORY.search(tool) is not None


def waiting() -> QuerySet[Message]:
    return _in_state(Learning.WAITING)


def imported() -> QuerySet[Message]:
    """Those that are to be learned from when there is nothing else to do."""
    return _in_state(Learning.LATER)


def _in_state(state: Learning) -> QuerySet[Message]:
    return Message.objects.filter(
        learning=state,
        notebook__isnull=False,
        notebook__erased_at=None,
        channel__erased_at=None,
    )


def admit_imported(notebook: Notebook) -> bool:
    """Let the next few wait, once the last few are done. Return whether there were any."""
    if waiting().filter(notebook=notebook, imported=True).exists():
        return False
    first = imported().filter(notebook=notebook).order_by("received_at")[:IMPORTED_AT_ONCE]
    if not (ids := list(first.values_list("pk", flat=True))):
        return False
    rows = Message.objects.filter(pk__in=ids, learning=Learning.LATER)
    return bool(rows.update(learning=Learning.WAITING, learn_after=timezone.now()))


def commands() -> QuerySet[Message]:
    """Those that are stored, and have yet to be carried out."""
    return Message.objects.filter(command_due_at__isnull=False, notebook__isnull=False)


def learnable() -> QuerySet[Message]:
    """Nothing is learned past a command that waits, or it would act on what was said after it."""
    earlier = commands().filter(
        notebook=OuterRef("notebook"), received_at__lte=OuterRef("received_at")
    )
    return waiting().filter(~Exists(earlier))


def due() -> QuerySet[Message]:
    return learnable().filter(learn_after__lte=timezone.now())


def retry_at(attempts: int, *, at_least: float = 0) -> datetime:
    return timezone.now() + timedelta(
        seconds=min(max(2 ** min(attempts, 10), at_least), LONGEST_WAIT)
    )


def backlog() -> int:
    return waiting().count() + imported().count() + unembedded().count()
