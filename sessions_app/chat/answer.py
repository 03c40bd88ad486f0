"""Has the model answer one turn, with the agent's tools, and records what it says and does.

No transaction is open while the model speaks. Each round is recorded once it is whole, so a reply
that is interrupted leaves nothing behind but the tools that did run.
"""

import json
import logging
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Literal

from django.db import close_old_connections, connection
from django.utils import timezone

from memories.access import agent_actor
from memories.actions.writes.locking import writing
from memories.errors import Conflict
from memories.models import Notebook, Via
from sessions_app.actions.drafts import Draft
from sessions_app.actions.traces import note_lookups
from sessions_app.chat.speaking import ANSWERED, has_answered
from sessions_app.chat.turn import Turn, begin_turn, draft_of
from sessions_app.context.wire import WireMessage
from sessions_app.llm.client import stream
from sessions_app.llm.completion import Completion
from sessions_app.llm.failures import ModelFailure
from sessions_app.llm.tokens import cut_to
from sessions_app.llm.tool_calls import ToolCall
from sessions_app.models import Message, Role, Session
from sessions_app.tools import Binding, Result, Tool, call_tool, tools_for

logger = logging.getLogger(__name__)

MOST_TOOL_ROUNDS = 6
MOST_CALLS = 16
RESULT_TOKENS = 8000
NO_TOOLS = "The model server refused the agent's tools, so it answered without them."


@dataclass(frozen=True)
class Event:
    """`more` adds to the round's text and may be empty, and `anew` replaces it.

    `tool` names a call, and `note` is a warning for the person.
    """

    kind: Literal["more", "anew", "tool", "note"]
    text: str = ""


def answer(notebook: Notebook, session: Session, message: Message) -> Generator[Event, None, None]:
    """Raises ModelFailure. A reply that ran into the model's limit is recorded first."""
    actor = agent_actor(notebook, Via.TOOL)
    turn = begin_turn(actor=actor, notebook=notebook, session=session, message=message)
    binding = Binding(actor, turn.context.reach, session, message)
    messages = turn.messages()
    offer: dict[str, Any] = {"tools": [_declaration(tool) for tool in tools_for(binding)]}
    for step in range(MOST_TOOL_ROUNDS + 1):
        if step == MOST_TOOL_ROUNDS:
            del offer["tools"]
        began = timezone.now()
        completion, offer = yield from _speak(turn, messages, offer, is_first=not step)
        calls = completion.calls[:MOST_CALLS] if "tools" in offer else []
        reply = draft_of(completion, calls, began=began, after_tools=step > 0)
        if not calls:
            break
        for call in calls:
            yield Event("tool", call.name)
        drafts = [reply, *(_run(turn, binding, call) for call in calls)]
        turn.record(drafts)
        messages += [{"role": d.role, "content": d.content, **d.details} for d in drafts]
        yield Event("anew")

    if reply.content:
        _record_once(turn, reply)
    completion.check()


def _record_once(turn: Turn, reply: Draft) -> None:
    """Another tab may have asked for the same answer, and finished first."""
    with writing(turn.actor, turn.notebook):
        if has_answered(turn.notebook.agent, turn.message):
            raise Conflict(ANSWERED)
        turn.record([reply])


def _speak(
    turn: Turn, messages: Sequence[WireMessage], offer: dict[str, Any], *, is_first: bool
) -> Generator[Event, None, tuple[Completion, dict[str, Any]]]:
    """Returns the offer of tools that the server took, too."""
    if not connection.in_atomic_block:
        close_old_connections()  # A pool has fewer connections than there are threads to stream.
    shown = ""
    try:
        with closing(stream(turn.notebook.agent, messages=messages, **offer)) as growing:
            for completion in growing:
                text = completion.text
                grew = text.startswith(shown)
                yield Event("more", text[len(shown) :]) if grew else Event("anew", text)
                shown = text
        return completion, offer
    except ModelFailure as failure:
        if not (is_first and offer and failure.code == "model_refused"):
            raise
        # Some models take tools only with their reasoning off, and some take none.
        may_help = failure.objects_to("reasoning") and "reasoning_effort" not in offer
    lesser = offer | {"reasoning_effort": "none"} if may_help else {}
    spoken = yield from _speak(turn, messages, lesser, is_first=True)
    if not lesser:
        logger.warning(
            "Message %s was answered without tools, which were refused.", turn.message.pk
        )
        yield Event("note", NO_TOOLS)
    return spoken


def _declaration(tool: Tool) -> dict[str, Any]:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.schema}
    return {"type": "function", "function": function}


def _run(turn: Turn, binding: Binding, call: ToolCall) -> Draft:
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
