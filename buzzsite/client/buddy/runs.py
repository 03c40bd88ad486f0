"""Turns Buddy's runs into messages, and back."""

import json
from datetime import UTC, datetime
from typing import Any

from buzzsite.client import Message

Run = dict[str, Any]

ROLES = {"user": "user", "assistant": "assistant", "model": "assistant", "tool": "tool"}
RUN_FIELDS = ("run_id", "agent_id", "agent_name", "model", "model_provider", "status", "created_at")
# Each has a field of its own in a message, or is not worth keeping.
NOT_EXTRA = ("role", "content", "tool_calls", "tool_call_id", "tool_name", "created_at", "metrics")
NO_TEXT = "[no text]"


def spoken_in(run: Run) -> list[dict[str, Any]]:
    """A run also holds its system text and the history it was given, which quote memories."""
    messages = run.get("messages") or ()
    return [m for m in messages if m.get("role") in ROLES and not m.get("from_history")]


def item_of(message: dict[str, Any], run: Run) -> dict[str, Any]:
    rest = {name: value for name, value in message.items() if name not in NOT_EXTRA and value}
    content = message.get("content")
    if not (isinstance(content, str) and content.strip()):
        rest["content"] = content
        content = _words(content) or ("" if message.get("tool_calls") else NO_TEXT)
    kept = (*RUN_FIELDS, "tools") if _is_paused(run) else RUN_FIELDS
    said_at = message.get("created_at")
    return {
        "role": ROLES[message["role"]],
        "content": content,
        "name": message.get("tool_name"),
        "tool_call_id": message.get("tool_call_id"),
        "tool_calls": message.get("tool_calls"),
        # Buddy counts whole seconds. The end of that second keeps what was said just after a
        # forgetting from passing for what was said before it.
        "created_at": said_at and datetime.fromtimestamp(said_at + 0.999, UTC),
        "extra": {"message": rest, "run": {name: run[name] for name in kept if name in run}},
    }


def runs_of(messages: list[Message], session_id: str) -> list[Run]:
    runs: dict[str, Run] = {}
    run_id = ""
    for message in messages:
        if message.role not in ROLES:
            continue
        # An imported message has no run of Buddy's, so each user message begins one.
        own = message.extra.get("run", {})
        run_id = own.get("run_id") or (message.role != "user" and run_id) or message.id
        blank: Run = {
            "run_id": run_id,
            "session_id": session_id,
            "status": "COMPLETED",
            "messages": [],
        }
        run = runs.setdefault(run_id, blank)
        run.update(own)
        run["messages"].append(_message_of(message))
        if message.role == "assistant":
            run["content"] = message.content
    for run in runs.values():
        if not _is_paused(run):
            run["messages"] = _paired(run["messages"])
    return list(runs.values())


def _message_of(message: Message) -> dict[str, Any]:
    return {
        "role": message.role,
        "content": message.content,
        "tool_name": message.name,
        "tool_call_id": message.tool_call_id,
        "tool_calls": message.tool_calls or None,
        "created_at": int(message.created_at.timestamp()) if message.created_at else 0,
        **message.extra.get("message", {}),
    }


def _paired(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Forgetting can take half of a tool call, and a model's API refuses the other half."""
    called = {call.get("id") for message in messages for call in message["tool_calls"] or ()}
    paired = (called & {message["tool_call_id"] for message in messages}) - {None}
    kept = []
    for message in messages:
        calls = [call for call in message["tool_calls"] or () if call.get("id") in paired]
        is_whole = message["role"] != "tool" and (
            calls or message["content"] or message["role"] == "user"
        )
        if is_whole or message["tool_call_id"] in paired:
            kept.append(message | {"tool_calls": calls or None})
    return kept


def _is_paused(run: Run) -> bool:
    return str(run.get("status")).upper().endswith("PAUSED")


def _words(content: Any) -> str:
    if isinstance(content, list):
        parts = (part.get("text") if isinstance(part, dict) else part for part in content)
        return "\n".join(part for part in parts if isinstance(part, str)).strip()
    return json.dumps(content, ensure_ascii=False, default=str) if isinstance(content, dict) else ""
