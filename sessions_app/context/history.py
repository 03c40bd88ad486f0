"""Reads back a session's runs, as far as one turn may see them."""

from itertools import groupby

from django.db.models import F

from memories.access import Reach
from sessions_app.access import may_replay
from sessions_app.context.material import Line
from sessions_app.models import Message, Role, Session

# A run that loops over tools without end must not make each context slower than the last.
MOST_MESSAGES = 400
OUTDATED = "[These memories have changed since. Look them up again.]"


def read_runs(
    session: Session, reach: Reach, turn: Message | None, *, count: int
) -> list[list[Line]]:
    """The last `count` runs up to the turn, oldest first, and then the turn's own if it is open."""
    channel = session.channel
    visible = channel.messages.filter(withheld=False).exclude(role=Role.SYSTEM)
    visible = visible.defer("sealed_vector")
    # Not through `channel`, whose index would tempt the database to walk the whole room.
    own = Message.objects.filter(session=session, withheld=False, run__gt=session.starts_after)
    own = own.exclude(role=Role.SYSTEM)
    if turn:
        own = own.filter(run__lte=turn.position)
    starts = set(own.order_by("-run").values_list("run", flat=True).distinct()[: count + 1])
    found = list(own.filter(run__in=starts).order_by("-run", "-position")[:MOST_MESSAGES])
    if turn and turn.position > session.starts_after:
        starts.add(turn.position)
    # A turn may have come in through another agent's session.
    if missing := starts - {message.position for message in found}:
        found += visible.filter(position__in=missing, role=Role.USER)
    for message in found:
        message.channel = channel

    found.sort(key=lambda message: (message.run, message.position))
    outdated = _outdated(found)
    runs = [
        lines
        for _, messages in groupby(found, key=lambda message: message.run)
        if (lines := [line for m in messages if (line := _line(m, reach, turn, outdated))])
    ]
    is_open = bool(runs) and not any(_is_answer(line) for line in runs[-1])
    return runs[max(len(runs) - count - is_open, 0) :]


def _line(
    message: Message, reach: Reach, turn: Message | None, outdated: set[object]
) -> Line | None:
    own = may_replay(message, reach, turn)
    if not own and not message.in_history:
        return None
    return Line(
        id=message.pk,
        role=message.role,
        content=OUTDATED if message.pk in outdated else message.content,
        speaker=message.speaker,
        details=message.details if own else {},
    )


def _is_answer(line: Line) -> bool:
    return line.role == Role.ASSISTANT and "tool_calls" not in line.details


def _outdated(messages: list[Message]) -> set[object]:
    """Recall results that a correction has overtaken."""
    if not (results := [message.pk for message in messages if message.role == Role.TOOL]):
        return set()
    stale = Message.objects.filter(pk__in=results, recalled__updated_at__gt=F("received_at"))
    return set(stale.values_list("pk", flat=True))
