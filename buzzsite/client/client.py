"""One notebook: its memories, core, files and sessions."""

import copy
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Generic, Literal, Self, TypeVar, Unpack
from uuid import UUID

from buzzsite.client.arguments import (
    Attributes,
    Filters,
    ImportOptions,
    NewMemory,
    PlaceFilters,
    State,
)
from buzzsite.client.connection import AnyConnection, AsyncConnection, Connection, json_of
from buzzsite.client.encoding import escaped, given
from buzzsite.client.errors import Invalid, NotFound
from buzzsite.client.modes import Awaiting, Blocking, operation
from buzzsite.client.records import (
    Batch,
    Channel,
    Document,
    EndUser,
    Found,
    Imported,
    Memory,
    Message,
    Saved,
    Version,
)
from buzzsite.client.session import AnySession, AsyncSession, Session

C = TypeVar("C", bound=AnyConnection)
S = TypeVar("S", bound=AnySession)


class AnyClient(Generic[C, S]):
    _connection_class: type[C]
    _session_class: type[S]

    def __init__(
        self,
        url: str,
        token: str,
        *,
        user_id: str | None = None,
        agent: str | None = None,
        timeout: float = 30,
        retries: int = 3,
    ) -> None:
        """`user_id` picks an end user's notebook, and an owner's token needs `agent`.

        `timeout` is in seconds, for each attempt.
        """
        scope = {"user_id": None if user_id is None else str(user_id), "agent": agent}
        self.connection = self._connection_class.open(
            url, token, scope, timeout=timeout, retries=retries
        )
        self._borrows = False

    def __deepcopy__(self, memo: object) -> Self:
        return self  # Frameworks copy their agents whole, and open connections cannot be copied.

    @property
    def user_id(self) -> str | None:
        return self.connection.scope["user_id"]

    def for_user(self, user_id: str) -> Self:
        """That end user's notebook, over the same connections."""
        if user_id is None:  # It would mean the owner's own notebook.
            raise Invalid("It must not be None.", field="user_id")
        client = copy.copy(self)
        scope = {**self.connection.scope, "user_id": str(user_id)}
        client.connection, client._borrows = replace(self.connection, scope=scope), True
        return client

    @operation
    async def close(self) -> None:
        """One made by `for_user` leaves the connections open for the others."""
        if not self._borrows:
            await self.connection.shut()

    @operation
    async def remember(self, text: str, **attributes: Unpack[Attributes]) -> Saved:
        """The same text again returns the existing memory, and the same `key` revises it."""
        return Saved.read(
            await self.connection.ask("POST", "memories/", {"text": text, **attributes})
        )

    @operation
    async def remember_many(
        self, memories: Iterable[str | NewMemory], **shared: Unpack[Attributes]
    ) -> Batch:
        """Save up to 1,000, or none. `shared` applies wherever a memory does not say otherwise."""
        if isinstance(memories, str):
            raise Invalid("Give a list, and not one text.", code="invalid", field="memories")
        items = [{**shared, **({"text": m} if isinstance(m, str) else m)} for m in memories]
        return Batch.read(await self.connection.ask("POST", "memories/batch/", {"memories": items}))

    @operation
    async def recall(
        self,
        query: str,
        *,
        limit: int = 10,
        channel: str | None = None,
        message: str | None = None,
        **filters: Unpack[Filters],
    ) -> list[Found]:
        """Best first. `channel` adds its memories, and `message` limits them to that turn's."""
        body = given(query=query, limit=limit, channel=channel, message=message, **filters)
        found = await self.connection.ask("POST", "memories/search/", body, reads=True)
        return [Found.read(memory) for memory in found["results"]]

    @operation
    async def memories(
        self,
        *,
        state: State = "active",
        key: str | None = None,
        use: bool = False,
        **filters: Unpack[PlaceFilters],
    ) -> list[Memory]:
        """All that match, oldest first. Set `use` if they all go into a prompt."""
        rows = await self.connection.ask_all("memories/", state=state, key=key, use=use, **filters)
        return [Memory.read(row) for row in rows]

    @operation
    async def get(self, id: str) -> Memory:
        return Memory.read(await self.connection.ask("GET", _memory_path(id)))

    @operation
    async def update(
        self,
        id: str,
        text: str | None = None,
        *,
        version: int | None = None,
        **attributes: Unpack[Attributes],
    ) -> Memory:
        """With `version`, it raises Conflict if the memory has changed since."""
        body = {**given(text=text), **attributes}
        return Memory.read(
            await self.connection.ask("PATCH", _memory_path(id), body, version=version)
        )

    @operation
    async def forget(self, id: str, *, redact: bool = False) -> None:
        """Erase it for good. `redact` also blanks the messages that it came from."""
        await self.connection.ask("DELETE", _memory_path(id), query={"redact": redact})

    @operation
    async def forget_many(
        self,
        ids: Iterable[str] | None = None,
        *,
        redact: bool = False,
        **filters: Unpack[PlaceFilters],
    ) -> int:
        """Erase those, in any state, that meet every condition. Return how many."""
        body = {**given(ids=ids), "redact": redact, **filters}
        return (await self.connection.ask("POST", "memories/forget/", body))["erased"]

    @operation
    async def history(self, id: str) -> list[Version]:
        return [
            Version.read(row)
            for row in await self.connection.ask_all(f"{_memory_path(id)}history/")
        ]

    @operation
    async def restore(self, id: str, *, version: int | None = None) -> Saved:
        """Make an archived or pending memory active, or an earlier version current."""
        path = f"{_memory_path(id)}restore/"
        return Saved.read(await self.connection.ask("POST", path, given(version=version)))

    @operation
    async def core(self) -> Document:
        return Document.read(await self.connection.ask("GET", "core/"))

    @operation
    async def write_core(
        self, text: str, *, version: int | None = None, allow_empty: bool = False
    ) -> Document:
        body = {"text": text, "allow_empty": allow_empty}
        return Document.read(await self.connection.ask("PUT", "core/", body, version=version))

    @operation
    async def read_file(self, path: str) -> Document:
        return Document.read(await self.connection.ask("GET", _file_path(path)))

    @operation
    async def write_file(self, path: str, text: str, *, version: int | None = None) -> Document:
        body = {"text": text}
        return Document.read(
            await self.connection.ask("PUT", _file_path(path), body, version=version)
        )

    @operation
    async def delete_file(self, path: str) -> None:
        await self.connection.ask("DELETE", _file_path(path))

    @operation
    async def channels(self) -> list[Channel]:
        return [Channel.read(row) for row in await self.connection.ask_all("channels/")]

    @operation
    async def search_messages(
        self, query: str, *, limit: int = 10, channel: str | None = None, message: str | None = None
    ) -> list[Message]:
        body = given(query=query, limit=limit, channel=channel, message=message)
        found = await self.connection.ask("POST", "messages/search/", body, reads=True)
        return [Message.read(row) for row in found["results"]]

    @operation
    async def session(
        self,
        channel_name: str,
        *,
        thread: str | None = None,
        kind: Literal["channel", "dm"] = "channel",
        shared: bool = False,
    ) -> S:
        """The agent's session in that channel, which is made if it is new."""
        body = {"name": channel_name, "kind": kind, "shared": shared}
        channel = Channel.read(await self.connection.ask("POST", "channels/", body))
        opened = await self.connection.ask(
            "POST", "sessions/", given(channel=channel.id, thread=thread)
        )
        return self._session_class(
            self.connection, opened["id"], channel, opened["thread"] or thread
        )

    @operation
    async def users(self) -> list[EndUser]:
        """The agent's end users, oldest first."""
        return [EndUser.read(row) for row in await self.connection.ask_all("users/")]

    @operation
    async def erase_user(self, user_id: str) -> None:
        """Erase an end user's notebook, channels and sessions, for good, if there are any."""
        path = f"users/{escaped(user_id, 'user_id')}/"
        await self.for_user(user_id).connection.ask("DELETE", path)

    @operation
    async def import_file(
        self, source: str | PathLike[str] | bytes, **options: Unpack[ImportOptions]
    ) -> Imported:
        """From a file's path, or from its content. Importing it again adds nothing."""
        file = (
            ("import", source)
            if isinstance(source, bytes)
            else (Path(source).name, Path(source).read_bytes())
        )
        response = await self.connection.transfer("POST", "import/", options, files={"file": file})
        return Imported.read(json_of(response))

    @operation
    async def export(self, format: Literal["json", "csv", "markdown", "buzz"] = "json") -> bytes:
        """A file's content, in plaintext."""
        return (await self.connection.transfer("GET", "export/", {"format": format})).content


class Client(AnyClient[Connection, Session], Blocking):
    """Threads can share one."""

    _connection_class, _session_class = Connection, Session

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class AsyncClient(AnyClient[AsyncConnection, AsyncSession], Awaiting):
    """The same methods, awaited. The tasks of one event loop can share one."""

    _connection_class, _session_class = AsyncConnection, AsyncSession

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()


def _memory_path(id: str) -> str:
    try:
        return f"memories/{UUID(str(id))}/"
    except ValueError:
        raise NotFound("No such memory.", code="not_found", field="id") from None


def _file_path(path: str) -> str:
    return f"workspace/{escaped(path, 'path')}"
