"""The Python client of a Buzzsite server. It imports no Django."""

from buzzsite.client.client import Client
from buzzsite.client.errors import (
    BuzzsiteError,
    Conflict,
    Invalid,
    NotFound,
    RateLimited,
    ServerError,
    Unauthorized,
    Unreachable,
)
from buzzsite.client.records import (
    Channel,
    Command,
    Context,
    Document,
    Found,
    Memory,
    Message,
    Passage,
    Posted,
    Saved,
    SessionState,
    Version,
)
from buzzsite.client.session import Session

__all__ = [
    "BuzzsiteError",
    "Channel",
    "Client",
    "Command",
    "Conflict",
    "Context",
    "Document",
    "Found",
    "Invalid",
    "Memory",
    "Message",
    "NotFound",
    "Passage",
    "Posted",
    "RateLimited",
    "Saved",
    "ServerError",
    "Session",
    "SessionState",
    "Unauthorized",
    "Unreachable",
    "Version",
]
