"""Turns a file's bytes into text, however it was saved, or says why they are not text."""

import codecs
import math
import re

import charset_normalizer

from memories.errors import Invalid

NOT_TEXT = {
    b"%PDF-": "a PDF. Copy its text and paste that",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF8": "an image",
    b"\x1f\x8b": "a gzip archive. Unpack it first",
    b"7z\xbc\xaf": "a 7-Zip archive. Unpack it first",
    b"Rar!\x1a": "a RAR archive. Unpack it first",
    b"\xd0\xcf\x11\xe0": "an old or locked Office document. Save it as .xlsx, CSV or plain text",
    b"{\\rtf": "rich text (RTF). Save it as plain text",
}
NARROW = ["utf_8", "cp1252"]
# Only for bytes that show a sign of them, as nearly any short text is also valid UTF-16.
WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
BINARY = re.compile(r"[\x00-\x08]{3}")  # One stray NUL costs only its own record.
# Windows-1252 accepts other code pages and damaged UTF-8, and makes this of them.
GARBLED = re.compile(r"[À-ÿ]{4}|[^\x00-\x7f]{6}|[ÂÃ][^\x00-\x7f]|â€|[a-z][³¹¿Ÿ][a-z]")


def decode(data: bytes, *, encoding: str = "", notes: list[str]) -> str:
    for signature, what in NOT_TEXT.items():
        if data.startswith(signature):
            raise Invalid(f"This file is {what}.")
    text = _as_named(data, encoding) if encoding else _as_detected(data, notes)
    # Old Windows tools end a file with Ctrl-Z.
    return text.lstrip("\ufeff").removesuffix("\x1a")


def unix_lines(text: str) -> str:
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text


def _as_named(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Invalid(f"Line {line} is not valid {encoding}. Save the file as UTF-8.") from None
    except (LookupError, ValueError):
        raise Invalid(f"{encoding!r} is not a text encoding. Try utf-8 or cp1252.") from None


def _as_detected(data: bytes, notes: list[str]) -> str:
    wide = data.startswith((codecs.BOM_LE, codecs.BOM_BE)) or data.count(0) > max(2, len(data) / 20)
    # The library's measure of mess would reject sound UTF-8 for its arrows and box drawings.
    readings = charset_normalizer.from_bytes(
        data, cp_isolation=WIDE if wide else NARROW, threshold=math.inf, preemptive_behaviour=False
    )
    found = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    legacy = found is not None and found.encoding == "cp1252"
    if found is None or BINARY.search(str(found)) or (legacy and GARBLED.search(str(found))):
        raise Invalid(
            "The file is not whole UTF-8, UTF-16 or Windows-1252 text: it is binary, cut off, or "
            "in another encoding. Save it as UTF-8, or name its encoding (--encoding)."
        )
    if legacy:
        notes.append("The file is not UTF-8, so it was read as Windows-1252.")
    return str(found)
