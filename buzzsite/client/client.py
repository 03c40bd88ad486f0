"""One notebook: its memories, core, files and sessions."""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import Any, Literal, Self, TypedDict, Unpack
from urllib.parse import quote
from uuid import UUID

import httpx

from buzzsite.client.connection import Connection, given
from buzzsite.client.errors import Invalid, NotFound
from buzzsite.client.records import (
    Channel,
    Document,
    Found,
    Kind,
    Memory,
    Message,
    Saved,
    State,
    Version,
)
from buzzsite.client.session import Session


class Attributes(TypedDict, total=False):
    key: str | None
    kind: Kind
    scope: Literal["global", "channel"]
    channel: str | None
    app: str | None
    topics: Sequence[str]
    metadata: dict[str, Any]
    pinned: bool
    shareable: bool
    observed_at: datetime


class Client:
    """`user_id` picks an end user's notebook, and an owner's token needs `agent`.

    Threads can share one. `timeout` is in seconds, for each attempt.
    """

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
        base_url = _base_url(url)
        if not ((token := (token or "").strip()) and token.isascii() and token.isprintable()):
            raise Invalid("Give one that `buzzsite token` printed.", field="token")
        http = httpx.Client(
            base_url=base_url,
            headers={"Authorization": f"Bearer {token}"},
            timeout=timeout,
        )
        scope = {"user_id": None if user_id is None else str(user_id), "agent": agent}
        self.connection = Connection(http, scope, retries)
        self._borrows = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __deepcopy__(self, memo: object) -> Self:
        return self  # Frameworks copy their agents whole, and open connections cannot be copied.

    def close(self) -> None:
        """One made by `for_user` leaves the connections open for the others."""
        if not self._borrows:
            self.connection.http.close()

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

    def remember(self, text: str, **attributes: Unpack[Attributes]) -> Saved:
        """The same text again returns the existing memory, and the same `key` revises it."""
        return Saved(**self.connection.call("POST", "memories/", {"text": text, **attributes}))

    def recall(
        self, query: str, *, limit: int = 10, channel: str | None = None, message: str | None = None
    ) -> list[Found]:
        """Best first. `channel` adds its memories, and `message` limits them to that turn's."""
        body = given(query=query, limit=limit, channel=channel, message=message)
        found = self.connection.call("POST", "memories/search/", body, reads=True)
        return [Found(**memory) for memory in found["results"]]

    def memories(
        self,
        *,
        state: State = "active",
        scope: Literal["global", "channel"] | None = None,
        channel: str | None = None,
        kind: Kind | None = None,
        app: str | None = None,
        key: str | None = None,
        use: bool = False,
    ) -> list[Memory]:
        """All that match, oldest first. Set `use` if they all go into a prompt."""
        filters = given(state=state, scope=scope, channel=channel, kind=kind, app=app, key=key)
        return [Memory(**row) for row in self.connection.pages("memories/", use=use, **filters)]

    def get(self, id: str) -> Memory:
        return Memory(**self.connection.call("GET", _memory_path(id)))

    def update(
        self,
        id: str,
        text: str | None = None,
        *,
        version: int | None = None,
        **attributes: Unpack[Attributes],
    ) -> Memory:
        """With `version`, it raises Conflict if the memory has changed since."""
        body = {**given(text=text), **attributes}
        return Memory(**self.connection.call("PATCH", _memory_path(id), body, version=version))

    def forget(self, id: str, *, redact: bool = False) -> None:
        """Erase it for good. `redact` also blanks the messages that it came from."""
        self.connection.call("DELETE", _memory_path(id), query={"redact": redact})

    def history(self, id: str) -> list[Version]:
        return [Version(**row) for row in self.connection.pages(f"{_memory_path(id)}history/")]

    def restore(self, id: str, *, version: int | None = None) -> Saved:
        """Make an archived or pending memory active, or an earlier version current."""
        path = f"{_memory_path(id)}restore/"
        return Saved(**self.connection.call("POST", path, given(version=version)))

    def core(self) -> Document:
        return Document(**self.connection.call("GET", "core/"))

    def write_core(
        self, text: str, *, version: int | None = None, allow_empty: bool = False
    ) -> Document:
        body = {"text": text, "allow_empty": allow_empty}
        return Document(**self.connection.call("PUT", "core/", body, version=version))

    def read_file(self, path: str) -> Document:
        return Document(**self.connection.call("GET", _file_path(path)))

    def write_file(self, path: str, text: str, *, version: int | None = None) -> Document:
        body = {"text": text}
        return Document(**self.connection.call("PUT", _file_path(path), body, version=version))

    def delete_file(self, path: str) -> None:
        self.connection.call("DELETE", _file_path(path))

    def channels(self) -> Iterator[Channel]:
        return (Channel(**row) for row in self.connection.pages("channels/"))

    def search_messages(
        self, query: str, *, limit: int = 10, channel: str | None = None, message: str | None = None
    ) -> list[Message]:
        body = given(query=query, limit=limit, channel=channel, message=message)
        found = self.connection.call("POST", "messages/search/", body, reads=True)
        return [Message(**row) for row in found["results"]]

    def session(
        self,
        channel_name: str,
        *,
        thread: str | None = None,
        kind: Literal["channel", "dm"] = "channel",
        shared: bool = False,
    ) -> Session:
        """The agent's session in that channel, which is made if it is new."""
        body = {"name": channel_name, "kind": kind, "shared": shared}
        channel = Channel(**self.connection.call("POST", "channels/", body))
        opened = self.connection.call("POST", "sessions/", given(channel=channel.id, thread=thread))
        return Session(self.connection, opened["id"], channel, opened["thread"] or thread)

    def erase_user(self, user_id: str) -> None:
        """Erase an end user's notebook, channels and sessions, for good."""
        self.for_user(user_id).connection.call("DELETE", f"users/{_escaped(user_id, 'user_id')}/")


def _base_url(url: str) -> str:
    try:
        parsed = httpx.URL(url := (url or "").strip())
    except (httpx.InvalidURL, UnicodeError) as error:
        raise Invalid(f"It is not a URL: {error}", field="url") from None
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise Invalid("It must start with http:// or https://, and a host.", field="url")
    # A user_id that was dropped from here would file memories in the owner's notebook.
    if "?" in url or "#" in url or parsed.userinfo:
        message = "Give only the server's address. The token and user_id are arguments."
        raise Invalid(message, field="url")
    return url.rstrip("/").removesuffix("/api/v1") + "/api/v1/"


def _memory_path(id: str) -> str:
    try:
        return f"memories/{UUID(str(id))}/"
    except ValueError:
        raise NotFound("No such memory.", code="not_found", field="id") from None


def _file_path(path: str) -> str:
    return f"workspace/{_escaped(path, 'path')}"


def _escaped(name: str, field: str) -> str:
    """With its dots too, since httpx would resolve ".." into another route."""
    try:
        escaped = quote(str(name), safe="").replace(".", "%2E")
    except UnicodeEncodeError:
        raise Invalid("Text must not hold a lone surrogate.", code="invalid", field=field) from None
    if not escaped:  # It would name the list's route.
        raise Invalid("Text must not be empty.", code="invalid", field=field)
    if "%0A" in escaped:  # No route would match.
        raise Invalid("A name must be one line.", code="invalid", field=field)
    return escaped
