"""Writes a context's messages in the form that OpenAI-compatible servers insist on."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Any

from sessions_app.context.material import Line
from sessions_app.context.parts import defuse, tagged

WireMessage = dict[str, Any]

NO_QUESTION = {"role": "user", "content": "[The conversation begins.]"}
NO_ANSWER = {"role": "assistant", "content": "[No reply was sent.]"}


def to_wire(lines: Sequence[Line], *, name_speakers: bool) -> list[WireMessage]:
    """A server refuses a call without its result, and a result without its call."""
    messages: list[WireMessage] = []
    paired: list[str] = []
    for after, line in enumerate(lines, 1):
        if line.role != "tool":
            paired = _answered_calls(line, lines[after:])
        call_id = line.details.get("tool_call_id")
        calls = [call for call in line.details.get("tool_calls", []) if call.get("id") in paired]
        if line.role == "tool" and call_id in paired:
            messages.append({"role": "tool", "tool_call_id": call_id, "content": line.content})
        elif line.role == "tool":
            result = defuse(f"{line.details.get('name', 'A tool')} returned:\n{line.content}")
            messages.append({"role": "user", "content": tagged("tool_result", result).rstrip()})
        elif calls:
            messages.append(
                {"role": line.role, "content": line.content or None, "tool_calls": calls}
            )
        elif line.content:
            named = name_speakers and line.role == "user"
            content = f"{line.speaker}: {line.content}" if named else line.content
            messages.append({"role": line.role, "content": content})
    return messages


def _answered_calls(line: Line, following: Sequence[Line]) -> list[str]:
    """By the results straight after it, since some servers use the same ids in every answer."""
    results = takewhile(lambda later: later.role == "tool", following)
    answered = [result.details.get("tool_call_id") for result in results]
    called = (call.get("id") for call in line.details.get("tool_calls", []))
    return [id for id in called if id and id in answered]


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
