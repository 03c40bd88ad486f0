"""Picks a driver by URL. Only the command comes here: the server calls no address a user gave."""

import importlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from memories.errors import Invalid
from memories.exchange.buddy import layout
from memories.exchange.buddy.address import Address
from memories.exchange.records import Bundle


class Store(NamedTuple):
    name: str
    module: str
    schemes: tuple[str, ...]
    requirement: str


STORES = (
    Store("SQLite", "sqlite", ("sqlite",), "buzzsite"),
    Store("PostgreSQL", "postgres", ("postgresql", "postgres"), "psycopg[binary]"),
    Store("MongoDB", "mongodb", ("mongodb", "mongodb+srv"), "buzzsite[mongodb]"),
    Store("Redis", "redis", ("redis", "rediss"), "redis"),
    Store("Firestore", "firestore", ("firestore",), "buzzsite[firestore]"),
)


def is_url(location: str) -> bool:
    return bool(re.match(r"[A-Za-z][\w+]+://", location))


def sqlite_url(path: Path) -> str:
    return f"sqlite:///{quote(str(path))}"


def read(url: str) -> Bundle:
    bundle = Bundle("buddy")
    with _driver(url) as (driver, address):
        layout.read(driver.read(address), bundle)
    if not (bundle.entries or bundle.conversations or bundle.skipped):
        raise Invalid(
            "No Buddy memories or sessions were found there. "
            "If they are under another name, add it to the URL as ?table=NAME."
        )
    return bundle


def write(url: str, bundle: Bundle) -> None:
    """Adds the bundle's memories, or updates those whose ids are there. Other rows stay."""
    rows = layout.memory_rows(bundle.entries)
    with _driver(url) as (driver, address):
        driver.write(address, rows)


@contextmanager
def _driver(url: str) -> Iterator[tuple[Any, Address]]:
    """Yields a module with `read`, `write` and `FAILURES`, and words its failures for people."""
    try:
        address = Address.parse(url)
    except ValueError:
        raise Invalid("The store's URL is malformed.") from None
    store = next((store for store in STORES if address.scheme in store.schemes), None)
    if store is None:
        known = ", ".join(f"{store.schemes[0]}://" for store in STORES)
        raise Invalid(f"{address.scheme}:// is not a store. Use one of {known}.")
    try:
        driver = importlib.import_module(f"{__package__}.{store.module}")
    except ImportError:
        raise Invalid(
            f"The {store.name} driver is not installed. Run: pip install '{store.requirement}'"
        ) from None
    try:
        yield driver, address
    except (*driver.FAILURES, OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0][:300]
        for secret in filter(None, {address.password, unquote(address.password)}):
            cause = cause.replace(secret, "***")
        raise Invalid(f"{store.name} failed: {cause}") from None
