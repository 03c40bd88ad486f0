"""Buddy's `MemoryDb` and `Storage`, each bound to one user."""

from importlib.util import find_spec

if find_spec("buddy") is None:
    raise ModuleNotFoundError(
        "This adapter needs Buddy: install buzzsite-client[buddy] or buzzsite[buddy].", name="buddy"
    )

from buzzsite.client.buddy.memory_db import MemoryDb
from buzzsite.client.buddy.storage import Storage

__all__ = ["MemoryDb", "Storage"]
