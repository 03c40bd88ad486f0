"""A message as a client sends it, and the checks on it."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from memories import limits
from memories.errors import Invalid, TooLarge
from sessions_app.models import Role, Session


@dataclass(frozen=True)
class Draft:
    role: str
    content: str = ""
    speaker: str = ""
    thread: str = ""
    created_at: datetime | None = None
    name: str = ""
    tool_call_id: str = ""
    tool_calls: list[dict[str, Any]] = field(default_factory=list)
    # A model's thinking in a turn with tools, which some servers refuse to go on without.
    reasoning_content: str = ""
    # The memories that a tool's result quotes, so that forgetting one can find it.
    recalled: tuple[UUID, ...] = ()
    # Digests that the server works out. See the fields of Message.
    names: str = ""
    words_mark: str | None = None
    chain_mark: str | None = None

    @property
    def details(self) -> dict[str, Any]:
        names = ("name", "tool_call_id", "tool_calls", "reasoning_content")
        return {name: getattr(self, name) for name in names if getattr(self, name)}


def check_count(count: int) -> None:
    if count > limits.MESSAGES_PER_CALL:
        message = f"A call is limited to {limits.MESSAGES_PER_CALL} messages."
        raise TooLarge(message, field="messages")
    if not count:
        raise Invalid("Send at least one message.", field="messages")


def check_draft(draft: Draft, session: Session, *, at: str) -> None:
    """`at` names the draft in an error, as in messages[2]."""
    if draft.role not in Role.values:
        raise Invalid(f"The role must be one of: {', '.join(Role.values)}.", field=f"{at}.role")
    if draft.tool_calls and draft.role != Role.ASSISTANT:
        raise Invalid("Only the assistant calls tools.", field=f"{at}.tool_calls")
    limits.check_text(
        draft.content,
        field=f"{at}.content",
        limit=limits.MESSAGE_BYTES,
        # A call is a message in itself, and its result is needed even when it is empty.
        blank=bool(draft.tool_calls or (draft.role == Role.TOOL and draft.tool_call_id)),
    )
    for name in ("speaker", "name", "tool_call_id"):
        limits.check_name(getattr(draft, name), field=f"{at}.{name}", blank=True)
    limits.check_name(draft.thread, field=f"{at}.thread", limit=limits.THREAD_CHARS, blank=True)
    if session.thread and draft.thread not in ("", session.thread):
        raise Invalid("This session belongs to another thread.", field=f"{at}.thread")
    if draft.tool_calls:
        limits.check_json(draft.tool_calls, field=f"{at}.tool_calls", limit=limits.MESSAGE_BYTES)
    if draft.created_at:
        limits.check_time(draft.created_at, field=f"{at}.created_at")


def words_of(content: Any, *, field: str = "content") -> str:
    """The words of a message. Of an image or a file, only the kind is kept."""
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list) or not all(isinstance(part, dict) for part in content):
        raise Invalid("Send a string, or a list of content parts.", field=field)
    texts = [part["text"] for part in content if isinstance(part.get("text"), str)]
    others = [f"[{part.get('type')}]" for part in content if "text" not in part]
    return "\n".join(text for text in texts if text.strip()) or " ".join(others)
