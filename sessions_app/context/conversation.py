"""Makes the messages that a model is sent: of a prompt alone, or of a client's and a prompt."""

from collections.abc import Sequence
from itertools import takewhile

from memories.access import Reach
from sessions_app.access import may_replay
from sessions_app.context.material import Line
from sessions_app.context.prompt import Prompt
from sessions_app.context.wire import SYSTEM_ROLES, WireMessage, alternating, to_wire
from sessions_app.models import Message, Role


def conversation(prompt: Prompt, reach: Reach, turn: Message) -> list[WireMessage]:
    """The system text, the earlier runs, and the turn itself, whole whatever the budget."""
    system = {"role": "system", "content": prompt.system}
    return [system, *earlier_runs(prompt, reach, turn), *_asked(reach, turn)]


def earlier_runs(prompt: Prompt, reach: Reach, turn: Message) -> list[WireMessage]:
    ids = [line.id for line in prompt.history]
    earlier = prompt.history[: ids.index(turn.pk)] if turn.pk in ids else prompt.history
    return alternating(to_wire(earlier, name_speakers=reach.public))


def open_run(reach: Reach, turn: Message) -> list[WireMessage]:
    """The turn with its calls and results so far, for a client that sends only the results."""
    run = turn.channel.messages.filter(position__gt=turn.position, run=turn.position)
    replies = [
        Line(message.pk, message.role, message.content, details=message.details)
        for message in run.filter(role__in=[Role.ASSISTANT, Role.TOOL]).order_by("position")
        if may_replay(message, reach, turn)
        and not message.redacted
        and (turn.withheld or not message.withheld)
    ]
    return [*_asked(reach, turn), *to_wire(replies, name_speakers=False)]


def after_system(
    messages: Sequence[WireMessage], ours: Sequence[WireMessage], *, keep_rest: bool
) -> list[WireMessage]:
    system = list(takewhile(lambda message: message.get("role") in SYSTEM_ROLES, messages))
    return [*system, *ours, *(messages[len(system) :] if keep_rest else ())]


def beside_turn(messages: Sequence[WireMessage], ours: str, *, part: str) -> list[WireMessage]:
    """At the start of the last user message, so that all before it can come from a cache."""
    placed = list(messages)
    users = [at for at, message in enumerate(placed) if message.get("role") == Role.USER]
    if ours and users:
        theirs = placed[users[-1]]["content"]
        is_parts = isinstance(theirs, list)
        both = [{"type": part, "text": ours}, *theirs] if is_parts else f"{ours}\n\n{theirs}"
        placed[users[-1]] = placed[users[-1]] | {"content": both}
    return placed


def with_system(messages: Sequence[WireMessage], ours: str) -> list[WireMessage]:
    """Many chat templates allow one system message, and some skip a developer's."""
    first, *rest = messages
    if first["role"] not in SYSTEM_ROLES:
        return [{"role": "system", "content": ours}, *messages]
    if isinstance(theirs := first.get("content"), list):
        both: object = [*theirs, {"type": "text", "text": ours}]
    else:
        both = f"{theirs}\n\n{ours}" if theirs else ours
    return [first | {"role": "system", "content": both}, *rest]


def _asked(reach: Reach, turn: Message) -> list[WireMessage]:
    line = Line(turn.pk, Role.USER.value, turn.content, turn.speaker)
    return to_wire([line], name_speakers=reach.public)
