"""The formats that an export can take, and the private files that it is written to."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from memories.errors import Invalid
from memories.exchange.formats import buzz_snapshot, csv_table, native_json, native_markdown
from memories.exchange.records import Bundle
from memories.sealing.private_files import private_file

PLAINTEXT = "An export is plaintext: anyone who can open it can read every memory in it."
EXPORT_START = re.compile(
    rf'\s*\{{\s*"format":\s*"(?:{native_json.FORMAT}|{buzz_snapshot.FORMAT})"'
    rf"|{native_markdown.SIGNATURE}|{','.join(csv_table.OUR_START)}"
)


class Format(NamedTuple):
    write: Callable[[Bundle], Iterator[str]]
    suffix: str
    media_type: str


FORMATS = {
    "json": Format(native_json.write, ".json", "application/json"),
    "csv": Format(csv_table.write, ".csv", "text/csv"),
    "markdown": Format(native_markdown.write, ".md", "text/markdown"),
    "buzz": Format(buzz_snapshot.write, ".agent.json", "application/json"),
}


def format_for(file_name: str) -> str:
    fitting = [name for name in FORMATS if file_name.lower().endswith(FORMATS[name].suffix)]
    return max(fitting, key=lambda name: len(FORMATS[name].suffix), default="json")


def fit(bundle: Bundle, format: str) -> Bundle:
    """What of a bundle a format (or `buddy`) can hold, with a note of anything it cannot."""
    entries, cores, notes = bundle.entries, bundle.cores, []
    if format == "buzz" and len(bundle.people()) > 1:
        entries = [entry for entry in entries if not entry.user_id]
        cores = [core for core in cores if not core.user_id]
        notes.append("A snapshot holds one notebook, so end users' notebooks were left out.")
    if format in ("buzz", "buddy"):
        held = len(entries)
        entries = [entry for entry in entries if entry.travels_anywhere]
        if left := held - len(entries):
            notes.append(
                f"Left out {left:,} archived, pending or channel-scoped "
                f"{'memory' if left == 1 else 'memories'}, which would be active everywhere there."
            )
    if format in ("csv", "buddy") and any(core.text for core in cores):
        notes.append("Core was left out. The JSON export keeps it.")
    return replace(bundle, entries=entries, cores=cores, notes=notes)


def render(bundle: Bundle, format: str) -> Iterator[bytes]:
    return (piece.encode() for piece in FORMATS[format].write(bundle))


def write_private(path: Path, pieces: Iterable[bytes]) -> None:
    """Writes a file that only its owner can read.

    It replaces nothing but an earlier export, which a failure leaves as it was.
    """
    try:
        if path.exists() and not path.is_file():  # Such as a pipe, which cannot be replaced.
            with path.open("wb") as file:
                file.writelines(pieces)
        else:
            _check_replaceable(path)
            # The draft is plaintext, and a killed process would leave it, so it must show.
            with private_file(path.resolve(), hidden=False) as file:
                file.writelines(pieces)
    except OSError as error:
        raise Invalid(f"Cannot write {path}: {error.strerror}.") from None


def _check_replaceable(path: Path) -> None:
    if not path.exists():
        return
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        start = file.read(200)
    if start and not EXPORT_START.match(start):
        raise Invalid(f"{path} exists and is not an export. Choose another name.")
