"""Translates between the items of /v1/responses and the messages of chat completions."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from buzzsite.completions.request import JSON, text_of
from memories.errors import Invalid
from sessions_app.context.wire import WireMessage
from sessions_app.llm.tool_calls import ToolCall
from sessions_app.models import Message, Role


def reference_in(item: JSON) -> str | None:
    """The id, if the item only points at one that the model server keeps."""
    is_bare = item.get("type") is None and "role" not in item and "id" in item
    return str(item.get("id")) if is_bare or item.get("type") == "item_reference" else None


def as_messages(
    items: Sequence[JSON], referred: Mapping[str, Message]
) -> list[tuple[str, WireMessage]]:
    """Each after its name in an error. All that the model made in one step is one message."""
    messages: list[tuple[str, WireMessage]] = []
    seen: set[Message] = set()
    for index, item in enumerate(items):
        at, stored = f"input[{index}]", referred.get(reference_in(item) or "")
        if stored and (stored in seen or stored.role != Role.ASSISTANT):
            continue
        seen |= {stored} if stored else set()
        message = _spoken(stored.content) if stored else _message(item, at=at)
        last = messages[-1][1] if messages else {}
        if message and message["role"] == last.get("role") == Role.ASSISTANT:
            last["content"] += message["content"]
            last["tool_calls"] += message["tool_calls"]
        elif message:
            messages.append((at, message))
    for _, message in messages:
        if message["role"] == Role.ASSISTANT:
            message["content"] = "\n\n".join(filter(None, message["content"]))
    return messages


def as_items(messages: Iterable[WireMessage]) -> Iterator[JSON]:
    for message in messages:
        if message["role"] == Role.TOOL:
            answer = {"call_id": message["tool_call_id"], "output": message["content"]}
            yield {"type": "function_call_output", **answer}
        elif message["content"]:
            yield {"role": message["role"], "content": message["content"]}
        for call in map(ToolCall.read, message.get("tool_calls", ())):
            made = {"call_id": call.id, "name": call.name, "arguments": call.arguments}
            yield {"type": "function_call", **made}


def _message(item: JSON, *, at: str) -> WireMessage | None:
    """Reasoning, and what the server's own tools did, are passed on and not kept."""
    kind, call_id = str(item.get("type") or "message"), item.get("call_id")
    if kind == "message":
        if not isinstance(item.get("role"), str):
            raise Invalid("A message is an object with a role.", field=f"{at}.role")
        if item["role"] == Role.ASSISTANT:
            return _spoken(text_of(_refusals_as_text(item.get("content")), field=f"{at}.content"))
        return {"role": item["role"], "content": item.get("content")}
    if call_id and kind.endswith("_output"):
        output = item.get("output")
        is_parts = isinstance(output, list) and all(isinstance(part, dict) for part in output)
        text = text_of(output) if is_parts or isinstance(output, str) else f"[{kind}]"
        return {"role": "tool", "tool_call_id": call_id, "content": text}
    if call_id and kind.endswith("_call"):
        given = item.get("arguments") or item.get("input") or item.get("action") or ""
        arguments = given if isinstance(given, str) else json.dumps(given)
        function = {"name": item.get("name") or kind, "arguments": arguments}
        return _spoken("", {"id": call_id, "type": "function", "function": function})
    return None


def _spoken(text: str, *calls: JSON) -> WireMessage:
    return {"role": "assistant", "content": [text], "tool_calls": list(calls)}


def _refusals_as_text(content: Any) -> Any:
    if not isinstance(content, list):
        return content
    return [
        {"text": p["refusal"]} if isinstance(p, dict) and p.get("refusal") else p for p in content
    ]
