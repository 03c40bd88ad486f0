"""Reads and writes a relay by its URL. Only the command comes here, as for Buddy's stores."""

import asyncio
import importlib
from types import ModuleType

from memories.errors import Invalid
from memories.exchange.records import Bundle


def is_url(location: str) -> bool:
    return location.lower().startswith(("ws://", "wss://"))


def read(url: str) -> Bundle:
    bundle: Bundle = asyncio.run(_transfer().read(url))
    return bundle


def write(url: str, bundle: Bundle) -> list[str]:
    """Takes one notebook's core and the entries that may travel, and says what it did."""
    notes: list[str] = asyncio.run(_transfer().write(url, bundle))
    return notes


def _transfer() -> ModuleType:
    try:
        return importlib.import_module(f"{__package__}.transfer")
    except ImportError:
        raise Invalid("Relays need an extra. Run: pip install 'buzzsite[relay]'") from None
