"""The keyword arguments that several calls take."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal, TypedDict

Kind = Literal["fact", "preference", "mapping", "instruction"]
State = Literal["active", "pending", "archived"]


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
    for_end_users: bool
    observed_at: datetime
    expires_at: datetime | None


class NewMemory(Attributes):
    text: str


class Filters(TypedDict, total=False):
    """A search or a list passes over a None. Forgetting refuses it, since it would erase more."""

    kind: Kind | None
    app: str | None
    for_end_users: bool | None
    # A memory must have all of these topics, and an equal value for each of these keys.
    topics: Sequence[str] | None
    metadata: dict[str, Any] | None
    created_after: datetime | None
    created_before: datetime | None
    observed_after: datetime | None
    observed_before: datetime | None


class PlaceFilters(Filters, total=False):
    scope: Literal["global", "channel"] | None
    channel: str | None


class ImportOptions(TypedDict, total=False):
    dry_run: bool
    raise_cap: bool
    learn: bool
    one_notebook: bool
    format: str
    encoding: str
    date_order: str
