"""The DM in which an adapter keeps one of its framework's sessions."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from buzzsite.client.client import Client
from buzzsite.client.errors import NotFound
from buzzsite.client.fitting import batches
from buzzsite.client.session import Session

T = TypeVar("T")


class Dm:
    def __init__(self, client: Client, name: str) -> None:
        self.client, self.name = client, name
        self._session: Session | None = None

    def use(self, work: Callable[[Session], T]) -> T:
        """It is opened on first use, and anew if its user or its channel has been erased."""
        if self._session:
            with suppress(NotFound):
                return work(self._session)
        self._session = self.client.session(self.name, kind="dm")
        return work(self._session)

    def add(self, items: Iterable[Mapping[str, Any]], *, learn: bool) -> None:
        for batch in batches(items):
            self.use(partial(Session.add_items, items=batch, history=not learn))
