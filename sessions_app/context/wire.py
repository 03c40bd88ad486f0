"""Writes a context's messages in the form that OpenAI-compatible servers insist on."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from uuid import UUID

from sessions_app.context.material import Line
from sessions_app.context.prompt_parts import defuse, tagged
from sessions_app.llm.tool_calls import ToolCall, pair

WireMessage = dict[str, Any]

SYSTEM_ROLES = ("system", "developer")
NO_QUESTION = {"role": "user", "content": "[The conversation begins.]"}
NO_ANSWER = {"role": "assistant", "content": "[No reply was sent.]"}


def to_wire(lines: Sequence[Line], *, name_speakers: bool) -> list[WireMessage]:
    """A server refuses a call without its result straight after it, and a result by itself."""
    answered: defaultdict[UUID, list[tuple[ToolCall, Line]]] = defaultdict(list)
    for each in pair(lines):
        if each.result:
            answered[each.caller.id].append((each.call, each.result))
    results = {result.id for pairs in answered.values() for _, result in pairs}
    messages: list[WireMessage] = []
    for line in lines:
        said: WireMessage = {"role": line.role, "content": line.content or None}
        if reasoning := line.details.get("reasoning_content"):
            said["reasoning_content"] = reasoning
        if pairs := answered.get(line.id):
            messages.append(said | {"tool_calls": [call.wire for call, _ in pairs]})
            messages += [
                {"role": "tool", "tool_call_id": call.id, "content": result.content}
                for call, result in pairs
            ]
        elif line.role == "tool" and line.id not in results:
            text = defuse(f"{line.details.get('name', 'A tool')} returned:\n{line.content}")
            messages.append({"role": "user", "content": tagged("tool_result", text).rstrip()})
        elif line.role != "tool" and line.content:
            named = name_speakers and line.role == "user"
            messages.append(
                said | {"content": f"{line.speaker}: {line.content}"} if named else said
            )
    return messages


def alternating(history: Sequence[WireMessage]) -> list[WireMessage]:
    """The history as the user and the assistant by turns, ready for the next user message.

    Many chat templates refuse any other order. One unanswered message would then fail the next
    turn, which would be unanswered too, and so on for good.
    """
    messages: list[WireMessage] = []
    for message in history:
        last = messages[-1] if messages else None
        if last and last["role"] == message["role"] != "tool" and "tool_calls" not in last:
            texts = filter(None, (last["content"], message["content"]))
            messages[-1] = message | {"content": "\n\n".join(texts)}
        else:
            messages.append(message)
    if messages and messages[0]["role"] != "user":
        messages.insert(0, NO_QUESTION)
    if messages and messages[-1]["role"] != "assistant":
        messages.append(NO_ANSWER)
    return messages
