"""Reads JSON that is too large to hold, one item of a list at a time."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from memories.errors import Invalid, TooLarge
from memories.exchange.files.decoding import decode, unix_lines
from memories.exchange.files.folders import Member
from memories.exchange.files.json_text import CUT_OFF, explain
from memories.exchange.records import MOST_PARTS, Hints, Place, check_count
from memories.limits import HISTORY_BYTES, IMPORT_BYTES, MIB, size_name

# A file up to this size is decoded whole, and so may have any encoding that is detected.
WHOLE_BYTES = 8 * MIB
CHUNK = MIB
# A number or a word that is this near to the end of the buffer may go on past it.
MARGIN = 64
SPACE = re.compile(r"[\s\ufeff\x1a]*")
DECODER = json.JSONDecoder(parse_constant=lambda _: None, strict=False)

Items = Iterator[tuple[Place, Any]]


class Stream:
    def __init__(self, file: IO[str], within: str = "") -> None:
        self._file, self._within = file, within
        self._text, self._at, self._line = "", 0, 1

    def records(self) -> Items:
        """The items of a list, or the lines of JSON Lines."""
        while start := self._peek():
            if start == "[":
                yield from self.items()
            else:
                yield Place(self._line, self._within), self.value()

    def items(self) -> Items:
        for place in self.places():
            yield place, self.value()

    def places(self) -> Iterator[Place]:
        """Of a list's items. The caller reads each item before it asks for the next."""
        for _ in self._members("[", "]"):
            yield Place(self._line, self._within)

    def keys(self) -> Iterator[str]:
        """Of an object. The caller reads each one's value before it asks for the next."""
        for _ in self._members("{", "}"):
            key = self.value()
            self._take(":")
            yield str(key)

    def value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_open = error.msg.startswith("Unterminated") or self._is_near_end(error.pos)
                if not (is_open and self._read_more()):
                    above = self._line - 1 - self._text.count("\n", 0, self._at)
                    raise Invalid(explain(error, lines_above=above)) from None
            except RecursionError:
                raise Invalid(f"The JSON is nested too deep (line {self._line}).") from None
            except ValueError:
                raise Invalid("The JSON holds a number that is too long to read.") from None
            else:
                if not (self._is_near_end(end) and self._read_more()):
                    self._move_to(end)
                    return value

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._take(opening)
        if self._peek() == closing:
            self._take(closing)
            return
        while True:
            self._peek()
            yield
            if self._take("," + closing) == closing:
                return

    def _take(self, expected: str) -> str:
        if not (found := self._peek()):
            raise Invalid(CUT_OFF.format(f"at line {self._line}"))
        if found not in expected:
            wanted = " or ".join(map(repr, expected))
            raise Invalid(f"The JSON is broken at line {self._line}: {wanted} is missing.")
        self._at += 1
        return found

    def _peek(self) -> str:
        while True:
            if space := SPACE.match(self._text, self._at):
                self._move_to(space.end())
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _move_to(self, end: int) -> None:
        self._line += self._text.count("\n", self._at, end)
        self._at = end

    def _is_near_end(self, position: int) -> bool:
        return position + MARGIN > len(self._text)

    def _read_more(self) -> bool:
        """As much again as is held, so that a long item is parsed only a few times."""
        held = len(self._text) - self._at
        if held > IMPORT_BYTES:
            limit = size_name(IMPORT_BYTES)
            raise TooLarge(f"One record of an import is limited to {limit} (line {self._line}).")
        if not (more := self._file.read(max(CHUNK, min(held, IMPORT_BYTES + 1 - held)))):
            return False
        self._text, self._at = self._text[self._at :] + more, 0
        parts = self._text.count("{") + self._text.count("[")
        check_count(parts, MOST_PARTS, "JSON objects and arrays in one record")
        return True


@contextmanager
def opened(member: Member, hints: Hints, notes: list[str], within: str = "") -> Iterator[Stream]:
    if member.size <= WHOLE_BYTES:
        text = decode(member.load(), encoding=hints.encoding, notes=notes)
        yield Stream(io.StringIO(unix_lines(text)), within)
        return
    with member.open() as file:
        encoding = hints.encoding or json.detect_encoding(file.read(4))
        file.seek(0)
        try:
            text_file = io.TextIOWrapper(file, encoding)
        except (LookupError, ValueError):
            raise Invalid(f"{encoding!r} is not a text encoding. Try utf-8 or cp1252.") from None
        try:
            yield Stream(text_file, within)
        except UnicodeError:
            raise Invalid(
                f"The file is not whole {encoding} text: it is cut off, or in another encoding. "
                "Save it as UTF-8, or name its encoding (--encoding)."
            ) from None


def check_size(size: int) -> None:
    if size > HISTORY_BYTES:
        limit = size_name(HISTORY_BYTES)
        raise TooLarge(f"An import is limited to {limit} of conversations. Split it into parts.")


def check_end(member: Member) -> None:
    """Nearly every cut shows in the last bytes, which saves reading up to it."""
    if member.size > WHOLE_BYTES:
        with member.open() as file:
            is_list = file.read(MARGIN).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"[")
            file.seek(member.size - MARGIN)
            end = file.read().rstrip(b"\x1a\0 \t\r\n")
        if end and not end.endswith(b"]" if is_list else b"}"):
            raise Invalid(CUT_OFF.format("before its end"))
