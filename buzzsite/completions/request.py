"""Reads the little of a request that is ours. The rest is for the model server to judge."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from typing import Any, ClassVar

from buzzsite.callers.channels import CHAT_FIELDS
from buzzsite.callers.naming import BODY_NAMES
from buzzsite.completions.front_ends import is_job, question_in
from memories.errors import Invalid
from memories.limits import MESSAGE_BYTES, check_name, check_text
from memories.text.json import as_object, as_objects
from sessions_app.actions.drafts import Draft, words_of
from sessions_app.chat.v1.resent import exchanges_in
from sessions_app.chat.v1.storing import with_tool_names
from sessions_app.context.prompt import Prompt
from sessions_app.context.wire import SYSTEM_ROLES, WireMessage
from sessions_app.llm.failures import ModelFailure
from sessions_app.models import Handle, Role

JSON = dict[str, Any]
FindHandles = Callable[[Collection[str]], dict[str, Handle]]

SPOKEN_ROLES = (Role.USER, Role.ASSISTANT, Role.TOOL)
TYPES = {"model": (str, "a string"), "stream": (bool, "true or false")}


class Request(ABC):
    """One in either of OpenAI's forms. A subclass holds all that differs between them."""

    route: ClassVar[str]
    # The event that ends a stream, if the form has one.
    end: ClassVar[bytes] = b""
    # The response that it follows on from.
    previous: Handle | None = None

    def __init__(self, body: JSON, find_handles: FindHandles) -> None:
        # Without the names that are for us, which a strict server would refuse.
        self.body = {n: value for n, value in body.items() if n not in (*BODY_NAMES, *CHAT_FIELDS)}
        for name, (kind, described) in TYPES.items():
            if not isinstance(body.get(name), kind | None):
                raise Invalid(f"Send {described}.", field=name)
        self.streamed = bool(body.get("stream"))

        messages = self.read_messages(find_handles)
        drafts = [(at, draft) for at, message in messages if (draft := _draft(message, at=at))]
        self.exchanges = exchanges_in(with_tool_names([draft for _, draft in drafts]))
        self.asked = self.exchanges[-1].asked if self.exchanges else None
        system = "".join(
            text_of(first.get("content"))
            for _, first in messages[:1]
            if first["role"] in SYSTEM_ROLES
        )
        # A front end wrote it by itself, as when it wants a title for the chat.
        self.is_job = self.asked is not None and is_job(self.asked.content, system=system)
        if self.asked and not self.is_job:
            at = next(at for at, draft in drafts if draft is self.asked)
            check_text(self.asked.content, field=f"{at}.content", limit=MESSAGE_BYTES)

    @property
    def tools(self) -> list[str]:
        """The names of those that it offers."""
        named = (tool.get("function", tool) for tool in as_objects(self.body.get("tools")))
        return [str(tool.get("name")) for tool in named if isinstance(tool, dict)]

    @abstractmethod
    def read_messages(self, find_handles: FindHandles) -> Sequence[tuple[str, Any]]:
        """In the form of chat completions, each after the name that it has in an error."""

    @abstractmethod
    def with_context(self, prompt: Prompt, replayed: list[WireMessage] | None) -> JSON:
        """The body for the model server. `replayed` is our history, if the client has none."""

    @abstractmethod
    def read_reply(self, piece: JSON) -> tuple[JSON, list[str]]:
        """A reply or one of its events as a chat completion, and the ids to know it by later."""

    @abstractmethod
    def own_reply(self, text: str, *, model: str) -> list[JSON]:
        """An answer of our own in the form of a model's: whole, or as its events."""

    @abstractmethod
    def event(self, piece: JSON) -> bytes: ...

    def for_client(self, piece: JSON) -> JSON:
        return piece

    def explain(self, failure: ModelFailure) -> Exception:
        return failure


def text_of(content: Any, *, field: str = "content") -> str:
    """Without a model's reasoning, which some clients send back as a part."""
    if isinstance(content, list):
        content = [part for part in content if as_object(part).get("type") != "thinking"]
    return words_of(content, field=field)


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
