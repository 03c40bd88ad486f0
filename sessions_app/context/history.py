"""Reads back a session's runs, as far as one turn may see them."""

from itertools import groupby
from uuid import UUID

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from memories.access import Reach
from memories.prepared import Fixed, prepared
from sessions_app.access import may_replay
from sessions_app.context.material import Line
from sessions_app.models import Message, Role, Session

MOST_RUNS = 100
# How far back a vague follow-up looks for its subject.
MOST_TURNS_BEFORE = 5
# A run that loops over tools without end must not make each context slower than the last.
MOST_MESSAGES = 400
OUTDATED = "[These memories have changed since. Look them up again.]"


def read_runs(
    session: Session, reach: Reach, turn: Message | None, *, count: int
) -> list[list[Line]]:
    """The last `count` runs up to the turn, oldest first, and then the turn's own if it is open."""
    last = turn.position if turn else None
    rehearsed = [turn] if turn and turn._state.adding else []
    runs_of = (
        session.pk,
        session.starts_after,
        last,
        Fixed(min(count, MOST_RUNS) + (not rehearsed)),
    )
    found = _messages(*runs_of) if runs_of[-1] else []
    is_whole = len(found) < MOST_MESSAGES
    starts = [message.run for message in found] if is_whole else list(_run_starts(*runs_of))
    found += rehearsed
    if turn and turn.position > session.starts_after:
        starts.append(turn.position)
    # A turn may have come in through another agent's session.
    if missing := set(starts) - {message.position for message in found}:
        found += session.channel.messages.filter(
            position__in=missing, role=Role.USER, withheld=False
        )

    if turn and turn.off_record:
        found += _while_unanswered(session, turn)

    found = session.channel.claim(found)
    found.sort(key=lambda message: (message.run, message.position))
    outdated = _outdated(found, reach)
    runs = [
        lines
        for _, messages in groupby(found, key=lambda message: message.run)
        if (lines := [line for m in messages if (line := _line(m, reach, turn, outdated))])
    ]
    is_open = bool(runs) and not any(_is_answer(line) for line in runs[-1])
    return runs[max(len(runs) - count - is_open, 0) :]


def _while_unanswered(session: Session, turn: Message) -> list[Message]:
    """A turn that is off the record is shown, with its tools' results, only to be answered."""
    rows = session.channel.messages.filter(position__gte=turn.position, run=turn.run)
    kept = rows.filter(withheld=True, redacted=False).exclude(role=Role.SYSTEM)
    run = session.channel.claim(kept.order_by("position")[:MOST_MESSAGES])
    is_answered = any(m.role == Role.ASSISTANT and "tool_calls" not in m.details for m in run)
    return [] if is_answered else run


def turns_before(session: Session, turn: Message | None) -> list[str]:
    """What people have said lately, up to the turn itself, latest first."""
    if turn is None:
        return []
    turns = _turns(session.pk, session.starts_after, turn.position)
    rehearsed = [turn] if turn._state.adding else []
    latest = [*rehearsed, *session.channel.claim(turns)][:MOST_TURNS_BEFORE]
    return [message.content for message in latest]


def _turns(session_id: UUID, after: int, last: int) -> QuerySet[Message]:
    turns = _replayable(session_id).filter(role=Role.USER, position__gt=after, position__lte=last)
    return turns.order_by("-position")[:MOST_TURNS_BEFORE]


def _replayable(session_id: UUID) -> QuerySet[Message]:
    messages = Message.objects.filter(session=session_id, withheld=False)
    return messages.exclude(role=Role.SYSTEM).defer("sealed_vector")


def _run_starts(
    session_id: UUID, after: int, last: int | None, count: int
) -> "QuerySet[Message, int]":
    messages = _replayable(session_id).filter(run__gt=after)
    if last is not None:
        messages = messages.filter(run__lte=last)
    return messages.order_by("-run").values_list("run", flat=True).distinct()[:count]


@prepared
def _messages(session_id: UUID, after: int, last: int | None, count: Fixed) -> QuerySet[Message]:
    messages = _replayable(session_id).filter(run__in=_run_starts(session_id, after, last, count))
    return messages.order_by("-run", "-position")[:MOST_MESSAGES]


def _line(message: Message, reach: Reach, turn: Message | None, outdated: set[UUID]) -> Line | None:
    own = may_replay(message, reach, turn)
    if not own and not message.in_history:
        return None
    return Line(
        id=message.pk,
        role=message.role,
        content=OUTDATED if message.pk in outdated else message.content,
        speaker=message.speaker,
        details=message.tool_details if own else {},
    )


def _is_answer(line: Line) -> bool:
    return line.role == Role.ASSISTANT and "tool_calls" not in line.details


def _outdated(messages: list[Message], reach: Reach) -> set[UUID]:
    """Recall results that a correction has overtaken, or that quote what is now out of reach."""
    if not (results := [message.pk for message in messages if message.role == Role.TOOL]):
        return set()
    stale = Q(memory__updated_at__gt=F("message__received_at"))
    stale |= Q(memory__expires_at__lte=timezone.now())
    if reach.narrow:
        stale |= Q(memory__notebook=reach.notebook) & ~Q(memory__in=reach.memories())
    quoted = Message.recalled.through.objects.filter(stale, message__in=results)
    return set(quoted.values_list("message", flat=True))
