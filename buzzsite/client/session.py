"""An agent's working context in one channel or thread."""

from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from buzzsite.client.connection import AnyConnection
from buzzsite.client.encoding import given
from buzzsite.client.modes import Awaiting, Blocking, operation
from buzzsite.client.records import Channel, Context, Message, Posted, SessionState

# A text, or a list of content parts as OpenAI has them.
Content = str | Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class AnySession:
    connection: AnyConnection = field(repr=False)
    id: str
    channel: Channel
    thread: str | None
    # The latest user message posted through this object.
    _asked: deque[Message] = field(
        default_factory=lambda: deque(maxlen=1), init=False, repr=False, compare=False
    )

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @operation
    async def say(self, content: Content, *, speaker: str | None = None) -> Posted:
        """Post a user's message. If it is a memory command, `commands` tells what came of it."""
        return await self._post([given(role="user", content=content, speaker=speaker)])

    @operation
    async def reply(self, content: Content, *, to: str | None = None) -> Posted:
        """Post the assistant's answer. `to` is the turn's id, if others may have spoken since."""
        return await self._post([{"role": "assistant", "content": content}], reply_to=to)

    async def _post(
        self,
        messages: Iterable[Mapping[str, Any]],
        *,
        history: bool = False,
        reply_to: str | None = None,
    ) -> Posted:
        """Store all or none. With `history` they run no commands and teach nothing."""
        threaded = [{**given(thread=self.thread), **message} for message in messages]
        body = given(messages=threaded, history=history, reply_to=reply_to)
        posted = Posted.read(await self._call("POST", "messages/", body))
        self._asked.extend(
            _turn(id, message["content"])
            for id, message in zip(posted.ids, threaded, strict=True)
            if message["role"] == "user"
        )
        return posted

    post = operation(_post)

    @operation
    async def context(
        self,
        query: str | None = None,
        *,
        message: str | None = None,
        budget_tokens: int | None = None,
    ) -> Context:
        """What the model should be given for a turn: by default, the latest."""
        body = given(query=query, message=message, budget_tokens=budget_tokens)
        context = await self._call("POST", "context/", body, reads=True)
        turn = next((t for t in self._asked.copy() if t.id == context.get("message")), None)
        return replace(Context.read(context), turn=turn)

    @operation
    async def messages(self) -> list[Message]:
        """Those since the last reset, oldest first, without any that tell of what was forgotten."""
        return [
            Message.read(row)
            for row in await self.connection.ask_all(f"sessions/{self.id}/messages/")
        ]

    @operation
    async def state(self) -> SessionState:
        return SessionState.read(await self._call("GET", ""))

    @operation
    async def reset(self) -> None:
        """Start a new chat. Memory and the channel's history stay."""
        await self._call("POST", "reset/", {})

    @operation
    async def items(self) -> list[Message]:
        """For adapters: this notebook's own messages, each with its `extra`."""
        return [
            Message.read(row) for row in await self.connection.ask_all(f"sessions/{self.id}/items/")
        ]

    @operation
    async def add_items(self, items: Iterable[Mapping[str, Any]], *, history: bool = False) -> None:
        await self._call("POST", "items/", {"messages": list(items), "history": history})

    @operation
    async def erase_item(self, item: Message) -> None:
        await self._call("DELETE", f"items/{item.id}/")

    @operation
    async def erase_items(self) -> None:
        """Blank all of a DM's messages, and reset it."""
        await self._call("DELETE", "items/")

    async def _call(self, method: str, path: str, body: Any = None, *, reads: bool = False) -> Any:
        return await self.connection.ask(method, f"sessions/{self.id}/{path}", body, reads=reads)


class Session(AnySession, Blocking):
    pass


class AsyncSession(AnySession, Awaiting):
    pass


def _turn(id: str, content: Content) -> Message:
    if isinstance(content, str):
        return Message(id=id, role="user", content=content)
    words = "\n".join(part["text"] for part in content if isinstance(part.get("text"), str))
    return Message(id=id, role="user", content=words, parts=[dict(part) for part in content])
