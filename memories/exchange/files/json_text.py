"""Parses JSON so that each object knows its line, and bad JSON gets a message that helps."""

import json
import re
from collections.abc import Iterator
from typing import Any

from memories.errors import Invalid
from memories.exchange.records import MOST_PARTS, Place, check_count
from memories.limits import JSON_DEPTH

# Passes over everything up to the next bracket that is not inside a string.
NEXT_BRACKET = re.compile(r'(?:[^"{}\[\]]++|"(?:[^"\\]++|\\.)*+")*+([{}\[\]])', re.DOTALL)
BETWEEN_DOCUMENTS = re.compile(r"[\s\ufeff]*")
CUT_OFF = "The JSON is cut off {}. Export or copy it again, whole."


class Located(dict[str, Any]):
    """A JSON object, with the line on which it opens."""

    __slots__ = ("line",)
    line: int


def place_of(value: object, position: int | None = None) -> Place:
    if isinstance(value, Located):
        return Place(value.line)
    return Place(within=f"item {position}" if position else "")


def parse_documents(text: str, *, wrapping: int = 0) -> list[Any]:
    """One for ordinary JSON, several for JSON Lines. `wrapping` levels of depth go uncounted."""
    check_count(text.count("{") + text.count("["), MOST_PARTS, "JSON objects and arrays")
    lines = iter(list(_opening_lines(text, wrapping)))

    def locate(pairs: list[tuple[str, Any]]) -> Located:
        found = Located(pairs)
        found.line = next(lines)
        return found

    decoder = json.JSONDecoder(
        object_pairs_hook=locate, parse_constant=lambda _: None, strict=False
    )
    documents, position = [], 0
    try:
        while (position := _next_document(text, position)) < len(text):
            document, position = decoder.raw_decode(text, position)
            documents.append(document)
    except json.JSONDecodeError as error:
        raise Invalid(explain(error)) from None
    except ValueError:
        raise Invalid("The JSON holds a number that is too long to read.") from None
    return documents


def _next_document(text: str, position: int) -> int:
    gap = BETWEEN_DOCUMENTS.match(text, position)
    return gap.end() if gap else position


def _opening_lines(text: str, wrapping: int) -> Iterator[int]:
    """Each object's first line, in the order they close, which is the order `json` builds them."""
    open_at: list[int] = []
    line, position = 1, 0
    while match := NEXT_BRACKET.match(text, position):
        line += text.count("\n", position, match.end())
        position = match.end()
        if match[1] in "{[":
            open_at.append(line)
            if len(open_at) > JSON_DEPTH + wrapping:
                raise Invalid(f"The JSON is nested more than {JSON_DEPTH} deep (line {line}).")
        elif open_at:
            opened = open_at.pop()
            if match[1] == "}":
                yield opened


def explain(error: json.JSONDecodeError, *, lines_above: int = 0) -> str:
    line = lines_above + error.lineno
    rest = error.doc[error.pos :].rstrip()
    if error.msg.startswith("Unterminated string") or re.fullmatch(r"[\w.\\-]{0,6}", rest):
        return CUT_OFF.format(f"at line {line}")
    cause = error.msg
    if rest.startswith(("//", "/*", "#")):
        cause = "JSON cannot have comments"
    elif rest.startswith(("}", "]")) and error.doc[: error.pos].rstrip().endswith(","):
        cause = "remove the comma before the closing bracket"
    elif rest.startswith("'"):
        cause = "JSON needs double quotes"
    return f"The JSON is broken at line {line}, column {error.colno}: {cause}."
