"""The properties at the top of a Markdown file.

Not read as YAML: models write these files, and an unquoted colon or `*.ts` in a value is common.
"""

import re
from typing import NamedTuple

FRONT_MATTER = re.compile(r"\s*---[ \t]*\n((?:.*\n){1,100}?)---[ \t]*(?:\n|\Z)")
PROPERTY = re.compile(r"[ \t]*([\w-]+):(?:[ \t]+(.*))?")
BLOCK_STYLE = {"|", ">", "|-", ">-"}


class Split(NamedTuple):
    properties: dict[str, str]
    body: str
    first_line: int


def split(text: str, *, again: bool = True) -> Split:
    """A list's items are joined with commas, and empty properties are left out."""
    found = FRONT_MATTER.match(text)
    lines = [line for line in found[1].split("\n") if line.strip()[:1] not in "#"] if found else []
    # A list may also open with a line of dashes, and have another further down.
    if not (found and lines and all(PROPERTY.fullmatch(x) or x[0] in " \t-" for x in lines)):
        return Split({}, text, 1)
    if not PROPERTY.fullmatch(lines[0]):
        return Split({}, text, 1)
    properties: dict[str, str] = {}
    name = ""
    for line in lines:
        if named := PROPERTY.fullmatch(line):
            name, value = named[1], (named[2] or "").strip()
            properties[name] = "" if value in BLOCK_STYLE else _unquoted(value)
        else:
            is_item = line.lstrip().startswith("- ")
            gap = "" if not properties[name] else ", " if is_item else " "
            properties[name] += gap + _unquoted(line.strip().removeprefix("- "))
    filled = {name: value for name, value in properties.items() if value}
    body, taken = text[found.end() :], found[0].count("\n")
    # Cursor puts empty front matter of its own above what was pasted into it.
    more = split(body, again=False) if again and "alwaysApply" in properties else Split({}, body, 1)
    return Split(filled | more.properties, more.body, taken + more.first_line)


def is_in(text: str) -> bool:
    return split(text).first_line > 1


def _unquoted(value: str) -> str:
    if value.startswith("[") and value.endswith("]"):
        return ", ".join(item.strip().strip("\"'") for item in value[1:-1].split(", "))
    return value.strip("\"'")
