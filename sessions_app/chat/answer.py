"""Has the model answer one turn, with the agent's tools, and records what it says and does.

No transaction is open while the model speaks. Each round is recorded once it is whole, so a reply
that is interrupted leaves nothing behind but the tools that did run.
"""

import json
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Literal

from django.db import close_old_connections, connection
from django.utils import timezone

from memories.access import agent_actor
from memories.actions.locking import writing
from memories.errors import Conflict
from memories.models import Notebook, Via
from sessions_app.actions.drafts import Draft
from sessions_app.actions.traces import note_lookups
from sessions_app.chat.completion import Call, Completion, stream_completion
from sessions_app.chat.speaking import ANSWERED, has_answered
from sessions_app.chat.turn import Turn, begin_turn
from sessions_app.chat.wire import WireMessage
from sessions_app.llm.client import ModelFailure
from sessions_app.llm.tokens import cut_to
from sessions_app.models import Message, Role, Session
from sessions_app.tools import Binding, Result, Tool, call_tool, tools_for

MOST_TOOL_ROUNDS = 6
RESULT_TOKENS = 8000


@dataclass(frozen=True)
class Event:
    """`more` adds to the round's text and may be empty, `anew` replaces it, `tool` names a call."""

    kind: Literal["more", "anew", "tool"]
    text: str = ""


def answer(notebook: Notebook, session: Session, message: Message) -> Generator[Event, None, None]:
    """Raises ModelFailure. A reply that ran into the model's limit is recorded first."""
    actor = agent_actor(notebook, Via.TOOL)
    turn = begin_turn(actor=actor, notebook=notebook, session=session, message=message)
    binding = Binding(actor, turn.context.reach, session, message)
    tools, messages = tools_for(binding), turn.messages()
    for rounds_left in range(MOST_TOOL_ROUNDS, -1, -1):
        tools, began = tools if rounds_left else [], timezone.now()
        try:
            completion = yield from _speak(turn, messages, tools)
        except ModelFailure as failure:
            if failure.code != "model_refused" or rounds_left != MOST_TOOL_ROUNDS:
                raise
            tools = []  # Not every server or model takes tools.
            completion = yield from _speak(turn, messages, tools)
        # Dated from when it began, so that what was forgotten meanwhile does not come back in it.
        reply = Draft(Role.ASSISTANT, completion.text, created_at=began)
        if not (tools and completion.calls):
            break
        drafts = [replace(reply, tool_calls=[call.as_wire() for call in completion.calls])]
        for call in completion.calls:
            yield Event("tool", call.name)
        drafts += [_run(turn, binding, call) for call in completion.calls]
        turn.record(drafts)
        messages += [{"role": d.role, "content": d.content, **d.details} for d in drafts]
        yield Event("anew")

    if reply.content:
        _record_once(turn, reply)
    if completion.finish == "length":
        raise ModelFailure("model_cut_off")
    if not reply.content:
        raise ModelFailure("model_empty_reply")


def _record_once(turn: Turn, reply: Draft) -> None:
    """Another tab may have asked for the same answer, and finished first."""
    with writing(turn.actor, turn.notebook):
        if has_answered(turn.notebook.agent, turn.message):
            raise Conflict(ANSWERED)
        turn.record([reply])


def _speak(
    turn: Turn, messages: Sequence[WireMessage], tools: Sequence[Tool]
) -> Generator[Event, None, Completion]:
    if not connection.in_atomic_block:
        close_old_connections()  # A pool has fewer connections than there are threads to stream.
    shown = ""
    with closing(stream_completion(turn.notebook.agent, messages, tools)) as stream:
        for completion in stream:
            text = completion.text
            grew = text.startswith(shown)
            yield Event("more", text[len(shown) :]) if grew else Event("anew", text)
            shown = text
    return completion


def _run(turn: Turn, binding: Binding, call: Call) -> Draft:
    try:
        arguments = json.loads(call.arguments.strip() or "{}")
    except (ValueError, RecursionError):
        result = Result("Error: the arguments are not valid JSON.", failed=True)
    else:
        result = call_tool(binding, call.name, arguments)
    if result.memories and turn.context.trace:
        note_lookups(turn.context.trace, result.memories)
    return Draft(
        Role.TOOL,
        cut_to(result.text, RESULT_TOKENS),
        name=call.name,
        tool_call_id=call.id,
        recalled=tuple(memory.pk for memory in result.memories),
    )
