"""The backup file. Every later release must go on reading version 1.

It is gzip, and inside is one JSON value a line:

    {"format": "buzzsite-backup", "version": 1, ...}     with the fields of Header
    {"model": "memories.memory", "columns": ["id", ...]}
    ["4f0c...", ...]                                     each row, and then the next model
    {"rows": 1234}                                       the end

Bytes are base64, and times are ISO 8601. The columns are those of the recorded migrations.
"""

import base64
import gzip
import json
import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from datetime import date
from typing import IO, Any
from uuid import UUID

FORMAT = "buzzsite-backup"
VERSION = 1
# Far above the largest row, and it keeps some other gzip file from filling the memory.
LONGEST_LINE = 64 * 1024 * 1024
DAMAGED = "The backup is cut off or damaged."


class BackupError(Exception):
    pass


@dataclass(frozen=True)
class Header:
    created_at: str
    migrations: list[str]
    key_ids: list[str]

    def as_line(self) -> bytes:
        return line({"format": FORMAT, "version": VERSION, **asdict(self)})


def line(value: Any) -> bytes:
    return json.dumps(value, default=_plain, separators=(",", ":")).encode() + b"\n"


def read(source: IO[bytes]) -> tuple[Header, Iterator[Any]]:
    """The header, and the later lines. Only reading them all proves that the file is whole."""
    lines = _lines(source)
    first = next(lines, None)
    if not isinstance(first, dict) or first.get("format") != FORMAT:
        raise BackupError("This is not a Buzzsite backup. For an export, use buzzsite import.")
    if first.get("version") != VERSION:
        raise BackupError("The backup is from a later release. Upgrade Buzzsite first.")
    try:
        return Header(first["created_at"], first["migrations"], first["key_ids"]), lines
    except KeyError:
        raise BackupError(DAMAGED) from None


def _lines(source: IO[bytes]) -> Iterator[Any]:
    began = False
    try:
        with gzip.GzipFile(fileobj=source, mode="rb") as file:
            while text := file.readline(LONGEST_LINE):
                yield json.loads(text)
                began = True
    except (EOFError, zlib.error):
        raise BackupError(DAMAGED) from None
    except (gzip.BadGzipFile, ValueError, RecursionError):
        if began:
            raise BackupError(DAMAGED) from None


def _plain(value: object) -> str:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, UUID):
        return str(value)
    raise TypeError(f"A backup cannot hold a {type(value).__name__}.")
