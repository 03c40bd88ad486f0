"""An agent's working context in one channel or thread."""

from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from buzzsite.client.connection import Connection, given
from buzzsite.client.records import Channel, Context, Message, Posted, SessionState


@dataclass(frozen=True)
class Session:
    connection: Connection = field(repr=False)
    id: str
    channel: Channel
    thread: str | None
    # The latest user message posted through this object.
    _asked: deque[Message] = field(
        default_factory=lambda: deque(maxlen=1), init=False, repr=False, compare=False
    )

    def __deepcopy__(self, memo: object) -> "Session":
        return self

    def say(self, content: str, *, speaker: str | None = None) -> Posted:
        """Post a user's message. If it is a memory command, `commands` tells what came of it."""
        return self.post([given(role="user", content=content, speaker=speaker)])

    def reply(self, content: str, *, to: str | None = None) -> Posted:
        """Post the assistant's answer. `to` is the turn's id, if others may have spoken since."""
        return self.post([{"role": "assistant", "content": content}], reply_to=to)

    def post(
        self,
        messages: Iterable[Mapping[str, Any]],
        *,
        history: bool = False,
        reply_to: str | None = None,
    ) -> Posted:
        """Store all or none. With `history` they run no commands and teach nothing."""
        threaded = [{**given(thread=self.thread), **message} for message in messages]
        body = given(messages=threaded, history=history, reply_to=reply_to)
        posted = Posted(**self._call("POST", "messages/", body))
        self._asked.extend(
            Message(id=id, role="user", content=message["content"])
            for id, message in zip(posted.ids, threaded, strict=True)
            if message["role"] == "user"
        )
        return posted

    def context(
        self,
        query: str | None = None,
        *,
        message: str | None = None,
        budget_tokens: int | None = None,
    ) -> Context:
        """What the model should be given for a turn: by default, the latest."""
        body = given(query=query, message=message, budget_tokens=budget_tokens)
        context = self._call("POST", "context/", body, reads=True)
        turn = next((t for t in self._asked.copy() if t.id == context.get("message")), None)
        return Context(**{"turn": turn, **context})

    def messages(self) -> list[Message]:
        """Those since the last reset, oldest first, without any that tell of what was forgotten."""
        return [Message(**row) for row in self.connection.pages(f"sessions/{self.id}/messages/")]

    def state(self) -> SessionState:
        return SessionState(**self._call("GET", ""))

    def reset(self) -> None:
        """Start a new chat. Memory and the channel's history stay."""
        self._call("POST", "reset/", {})

    def items(self) -> list[Message]:
        """For adapters: this notebook's own messages, each with its `extra`."""
        return [Message(**row) for row in self.connection.pages(f"sessions/{self.id}/items/")]

    def add_items(self, items: Iterable[Mapping[str, Any]], *, history: bool = False) -> None:
        self._call("POST", "items/", {"messages": list(items), "history": history})

    def erase_item(self, item: Message) -> None:
        self._call("DELETE", f"items/{item.id}/")

    def erase_items(self) -> None:
        """Blank all of a DM's messages, and reset it."""
        self._call("DELETE", "items/")

    def _call(self, method: str, path: str, body: Any = None, *, reads: bool = False) -> Any:
        return self.connection.call(method, f"sessions/{self.id}/{path}", body, reads=reads)
