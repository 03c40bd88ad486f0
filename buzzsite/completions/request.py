"""Reads the little of a request that is ours. The rest is for the model server to judge."""

from dataclasses import dataclass
from typing import Any

from buzzsite.callers.naming import BODY_NAMES
from buzzsite.completions.front_ends import is_job, question_in
from memories.errors import Invalid
from memories.limits import MESSAGE_BYTES, check_name, check_text
from sessions_app.actions.drafts import Draft, check_count
from sessions_app.chat.reception import with_tool_names
from sessions_app.chat.resent import Exchange, exchanges_in
from sessions_app.context.wire import SYSTEM_ROLES, WireMessage
from sessions_app.models import Role

SPOKEN_ROLES = (Role.USER, Role.ASSISTANT, Role.TOOL)
TYPES = {"model": (str, "a string"), "stream": (bool, "true or false")}


@dataclass(frozen=True)
class ChatRequest:
    messages: list[WireMessage]
    exchanges: list[Exchange]
    # A front end wrote it by itself, as when it wants a title for the chat.
    is_job: bool
    # All but `messages` and the end user's name.
    parameters: dict[str, Any]


def read_request(body: dict[str, Any]) -> ChatRequest:
    parameters = {name: value for name, value in body.items() if name not in BODY_NAMES}
    for name, (kind, described) in TYPES.items():
        if not isinstance(parameters.get(name), kind | None):
            raise Invalid(f"Send {described}.", field=name)
    messages = parameters.pop("messages", None)
    if not isinstance(messages, list):
        raise Invalid("Send a list of messages.", field="messages")
    check_count(len(messages))

    drafts, asked_at = [], None
    for index, message in enumerate(messages):
        if draft := _draft(message, at=f"messages[{index}]"):
            drafts.append(draft)
            asked_at = index if draft.role == Role.USER else asked_at
    exchanges = exchanges_in(with_tool_names(drafts))
    asked = exchanges[-1].asked if exchanges else None
    system = text_of(messages[0].get("content")) if messages[0]["role"] in SYSTEM_ROLES else ""
    job = asked is not None and is_job(asked.content, system=system)
    if asked and not job:
        check_text(asked.content, field=f"messages[{asked_at}].content", limit=MESSAGE_BYTES)
    return ChatRequest(messages, exchanges, job, parameters)


def text_of(content: Any, *, field: str = "content") -> str:
    """The words of a message. An image or a file is passed on, and only its kind is kept."""
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list) or not all(isinstance(part, dict) for part in content):
        raise Invalid("Send a string, or a list of content parts.", field=field)
    texts = [part["text"] for part in content if isinstance(part.get("text"), str)]
    others = [f"[{part.get('type')}]" for part in content if "text" not in part]
    return "\n".join(text for text in texts if text.strip()) or " ".join(others)


def _draft(message: Any, *, at: str) -> Draft | None:
    if not isinstance(message, dict) or not isinstance(role := message.get("role"), str):
        raise Invalid("A message is an object with a role.", field=f"{at}.role")
    content = text_of(message.get("content"), field=f"{at}.content")
    if role not in SPOKEN_ROLES:
        return None
    if role == Role.USER:
        if not isinstance(name := message.get("name") or "", str):
            raise Invalid("Send a string.", field=f"{at}.name")
        check_name(name, field=f"{at}.name", blank=True)
        return Draft(role, question_in(content), name=name)
    if role == Role.TOOL:
        call_id, name = (str(message.get(field) or "") for field in ("tool_call_id", "name"))
        return Draft(role, content, name=name, tool_call_id=call_id)
    calls = message.get("tool_calls") or []
    if not isinstance(calls, list) or not all(isinstance(call, dict) for call in calls):
        raise Invalid("Send a list of tool calls.", field=f"{at}.tool_calls")
    return Draft(role, content, tool_calls=calls)
