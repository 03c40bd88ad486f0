"""Typed or pasted lists: one memory a line, with whatever a chat or an editor put round them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from memories.exchange.dates import NO_DATE
from memories.exchange.records import MOST_PARTS, Bundle, Hints, Place, check_count
from memories.exchange.rows import Row, add_rows

MARKER = re.compile(r"(?:[-*+–—]|\d{1,6}[.)]|\(\d{1,6}\))(?:\s+|$)|[•◦▪‣·●]\s*")  # - a, 1. a, • a
DATED = re.compile(r"\[([^\[\]]{1,40})\](?!\()\s*(?:[-–—:.](?:\s+|$))?")  # [2025-01-09] - a
DATE_SHAPES = re.compile(
    r"\d{1,4}([-/.]) ?\d{1,2}\1 ?\d{2,4}(?:[T ,].*)?|\d{4}([-/.])\d{1,2}\2\d"  # 2025-01-09
    r"|(?:\w+,? )?\d{1,2}(?:st|nd|rd|th|\.)?[ -][^\W\d]{3,}\.?,?[ -]\d{2,4}(?:[ ,].*)?"  # 9 Jan 25
    r"|(?:\w+,? )?[^\W\d]{3,}\.? \d{1,2}(?:st|nd|rd|th)?,? \d{4}(?:[ ,].*)?"  # Jan 9, 2025
)
HEADING = re.compile(r"(#{1,6})\s+(.*)|(?:\*\*|__|\*)([^*_]{1,60})(?:\*\*|__|\*):?")
RULE = re.compile(r"[-*_=][-*_= ]{2,}|<!--.*-->")
FENCE = re.compile(r"(?:```+|~~~+)[\w -]*")
COLOUR = re.compile(r"\x1b\[[\d;]*m")  # Copied from a terminal.
KIND_OF_HEADING = {"preferences": "preference", "instructions": "instruction"}
LONGEST_TOPIC = 60


@dataclass(slots=True)
class Item:
    line: int
    indent: int
    marked: bool
    heading: str
    lines: list[str] = field(default_factory=list)


def read(text: str, bundle: Bundle, hints: Hints) -> None:
    add_rows(bundle, rows(text, bundle), hints)


def rows(text: str, bundle: Bundle, *, within: str = "") -> Iterator[Row]:
    check_count(text.count("\n"), MOST_PARTS, "lines")
    lines = _without_chatter(list(enumerate(COLOUR.sub("", text).split("\n"), 1)), bundle, within)
    for item in _with_parents(list(_items(lines))):
        body, date = "\n".join(item.lines).strip(), None
        if (dated := DATED.match(body)) and _is_date(dated[1].strip()):
            body, date = body[dated.end() :], dated[1]
        yield Row(
            Place(item.line, within),
            {
                "text": body,
                "created_at": date,
                "topics": [item.heading] if len(item.heading) <= LONGEST_TOPIC else [],
                "kind": KIND_OF_HEADING.get(item.heading.lower()),
            },
        )


def _is_date(text: str) -> bool:
    """Other brackets, as in "[urgent] call Sam", belong to the text."""
    return bool(DATE_SHAPES.fullmatch(text)) or (len(text) > 3 and text.lower() in NO_DATE)


def _without_chatter(
    lines: list[tuple[int, str]], bundle: Bundle, within: str
) -> list[tuple[int, str]]:
    """Where the list is in a code fence, what stands outside is the chat talking."""
    inside: list[tuple[int, str]] = []
    outside: list[tuple[int, str]] = []
    fenced = False
    for number, line in lines:
        if FENCE.fullmatch(line.strip()):
            fenced = not fenced
        elif line.strip():
            (inside if fenced or HEADING.fullmatch(line) else outside).append((number, line))
    listed = [line for _, line in inside if not HEADING.fullmatch(line)]
    if not listed or any(_is_marked(line) for _, line in outside):
        return lines
    if len(outside) >= len(listed) and not any(map(_is_marked, listed)):
        return lines
    for number, line in outside:
        if not RULE.fullmatch(line.strip()):
            bundle.skip(Place(number, within), "It is outside the code fence that holds the list.")
    return inside


def _is_marked(line: str) -> bool:
    return bool(MARKER.match(line.lstrip()) or DATED.match(line.lstrip()))


def _items(lines: list[tuple[int, str]]) -> Iterator[Item]:
    heading, in_code = "", False
    item: Item | None = None
    for index, (number, raw) in enumerate(lines):
        line = raw.strip().lstrip("\ufeff\u200b")
        indent = len(raw.expandtabs(4)) - len(raw.expandtabs(4).lstrip())
        following = lines[index + 1][1].strip() if index + 1 < len(lines) else ""
        fence = bool(FENCE.fullmatch(line))
        if item and (in_code or fence):
            in_code ^= fence
            item.lines.append(raw.rstrip())
        elif not line or fence or RULE.fullmatch(line):
            continue
        elif titled := HEADING.fullmatch(line):
            # A top-level heading is the document's title, and says nothing of any one memory.
            heading = "" if titled[1] == "#" else (titled[2] or titled[3] or "").strip("#*: ")
            item = None
        elif re.fullmatch("===+", following):
            item = None
        elif item and item.marked and indent >= item.indent + 2 and not _is_marked(line):
            item.lines.append(line)
        else:
            marker = MARKER.match(line)
            item = Item(number, indent, bool(marker), heading)
            item.lines.append(line[marker.end() :] if marker else line)
            yield item


def _with_parents(items: list[Item]) -> Iterator[Item]:
    """Lets "Pets:" lend its words to the items indented under it, or merely introduce a list."""
    parents: list[Item] = []
    for item, following in zip(items, [*items[1:], None], strict=False):
        while parents and parents[-1].indent >= item.indent:
            parents.pop()
        if following and len(item.lines) == 1 and item.lines[0].rstrip("*").endswith(":"):
            if item.marked and following.indent > item.indent and len(item.lines[0]) < 200:
                parents.append(item)
                continue
            if not item.marked and (following.marked or DATED.match(following.lines[0])):
                continue
        if parents:
            dated = DATED.match(item.lines[0])
            at = dated.end() if dated else 0
            lent = "".join(f"{parent.lines[0]} " for parent in parents[-3:])
            item.lines[0] = item.lines[0][:at] + lent + item.lines[0][at:]
        yield item
