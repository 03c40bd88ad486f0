"""Turns Buddy's runs into messages, and back."""

import json
from datetime import UTC, datetime
from typing import Any

from buzzsite.client import Message
from buzzsite.client.fitting import cut, fits, storable, warn_of_loss, words_in
from buzzsite.client.tool_calls import count_results, paired

Run = dict[str, Any]

ROLES = {"user": "user", "assistant": "assistant", "model": "assistant", "tool": "tool"}
RUN_FIELDS = ("run_id", "agent_id", "agent_name", "model", "model_provider", "status", "created_at")
# Each has a field of its own in a message, or is not worth keeping.
NOT_EXTRA = ("role", "content", "tool_calls", "tool_call_id", "tool_name", "created_at", "metrics")
ATTACHMENTS = ("images", "audio", "videos", "audio_output")
NO_TEXT = "[no text]"
NAME_CHARS = 255


def spoken_in(run: Run) -> list[dict[str, Any]]:
    """A run also holds its system text and the history it was given, which quote memories."""
    messages = run.get("messages") or ()
    return [m for m in messages if m.get("role") in ROLES and not m.get("from_history")]


def items_of(run: Run, *, start: int) -> list[dict[str, Any]]:
    """What was spoken in the run, from the message at `start` on."""
    kept = (*RUN_FIELDS, "tools") if _is_paused(run) else RUN_FIELDS
    about = storable({name: run[name] for name in kept if name in run})
    items, called = [], ""
    for message in storable(spoken_in(run)):
        if ROLES[message["role"]] == "assistant":
            calls = message.get("tool_calls") or ()
            called = ", ".join(call.get("function", {}).get("name") or "" for call in calls)
        items.append(_item_of(message, about, called))
    return items[start:]


def _item_of(message: dict[str, Any], run: Run, called: str) -> dict[str, Any]:
    rest = {name: value for name, value in message.items() if name not in NOT_EXTRA and value}
    role, name = ROLES[message["role"]], message.get("tool_name")
    content, calls = message.get("content"), message.get("tool_calls")
    if count_results(message):
        # Whatever the provider calls it, it is a tool's word and not the person's.
        if role != "tool" or calls:
            rest |= {"role": message["role"], "tool_calls": calls}
        role, name, calls = "tool", name or called[:NAME_CHARS].strip(), None
    if not (isinstance(content, str) and content.strip()):
        rest["content"] = content
        words = words_in(content).strip() if role == "tool" else _words(content)
        content = words or ("" if calls else NO_TEXT)
    extra = {"message": rest, "run": run}
    if not fits(extra) and rest.keys() & ATTACHMENTS:
        warn_of_loss("An attachment")
        extra["message"] = {key: value for key, value in rest.items() if key not in ATTACHMENTS}
    said_at = message.get("created_at")
    return {
        "role": role,
        "content": cut(content),
        "name": name or None,
        "tool_call_id": message.get("tool_call_id") or None,
        "tool_calls": calls,
        # Buddy counts whole seconds. The end of that second keeps what was said just after a
        # forgetting from passing for what was said before it.
        "created_at": datetime.fromtimestamp(said_at + 0.999, UTC) if said_at else None,
        "extra": cut(extra),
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
            run["messages"] = paired(run["messages"])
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


def _is_paused(run: Run) -> bool:
    return str(run.get("status")).upper().endswith("PAUSED")


def _words(content: Any) -> str:
    if isinstance(content, list):
        parts = (part.get("text") if isinstance(part, dict) else part for part in content)
        return "\n".join(part for part in parts if isinstance(part, str)).strip()
    return json.dumps(content, ensure_ascii=False, default=str) if isinstance(content, dict) else ""
