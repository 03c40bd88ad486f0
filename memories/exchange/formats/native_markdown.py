"""Our Markdown export: made for reading, with comments that keep an import of it in scope."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from memories.errors import Invalid
from memories.exchange.fields.rows import Row, add_rows, read_word
from memories.exchange.formats.native_json import fields_of
from memories.exchange.records import Bundle, Core, Entry, Hints, Place, Version

SIGNATURE = "<!-- buzzsite-export -->"
# An export that opens with the first is whole only if it has the second.
START, END = "<!-- start of export -->", "<!-- end of export -->"
KEPT = (
    *("key", "kind", "state", "channel", "channel_kind", "channel_shared", "app", "topics"),
    *("pinned", "shareable", "created_at"),
)
# Enough that no text becomes a link, an image, HTML or a heading.
SPECIAL = re.compile(r"[\\`*_\[\]<>#&]")
COMMENT = re.compile(r' <!-- \{"(?:core|key|kind)": ')
# An item with its indented lines, or else any one line. Formatters change the bullet.
BLOCK = re.compile(r"^(?:[-*+] (?P<item>.*(?:\n+  .*)*)|.+)", re.MULTILINE)
FRAME = re.compile(rf"|#.*|```\w*|(?:\s*(?:{SIGNATURE}|{START}|{END}))+")


def write(bundle: Bundle) -> Iterator[str]:
    yield f"{SIGNATURE} {START}\n# Memories of {_title(bundle.profile.name)}\n"
    for core in bundle.cores:
        if core.text:
            yield f"\n## {_whose(core.user_id)}: core\n\n"
            yield _item(core.text, {"core": True, "user_id": core.user_id})
    for section, entries in groupby(sorted(bundle.entries, key=_section), key=_section):
        user_id, state, channel = section
        where = f" in {_title(channel)}" if channel else ""
        yield f"\n## {_whose(user_id)}: {state}{where}\n\n"
        for entry in entries:
            fields = fields_of(entry)
            yield _item(entry.text, {name: fields[name] for name in KEPT} | {"user_id": user_id})
    yield f"\n{END}\n"


def is_export(text: str) -> bool:
    """Known by its comments too: read as a plain list, it would give one person everybody's."""
    return text.lstrip().startswith(SIGNATURE) or bool(COMMENT.search(text))


def read(text: str, bundle: Bundle, hints: Hints) -> None:
    add_rows(bundle, rows(text, bundle), hints)


def rows(text: str, bundle: Bundle, *, within: str = "") -> Iterator[Row]:
    for place, body in _items(text, bundle, within):
        fields = _fields(body, place)
        if fields.get("core"):
            user_id = read_word(fields.get("user_id"), "user_id")
            bundle.cores.append(Core((Version(1, fields["text"]),), user_id, place))
        else:
            yield Row(place, fields)
    if text.count(END) < text.count(START):
        raise Invalid(
            f"{within or 'The export'} is cut off: its last line, {END}, is missing. "
            "If you left the rest out on purpose, put that line back."
        )


def _items(text: str, bundle: Bundle, within: str) -> Iterator[tuple[Place, str]]:
    line, position = 1, 0
    for block in BLOCK.finditer(text):
        line += text.count("\n", position, block.start())
        position, place = block.start(), Place(line, within)
        if block["item"] is not None:
            yield place, block["item"].replace("\n  ", "\n").rstrip()
        elif COMMENT.search(block[0]):
            raise Invalid(f"The item at {place} has lost its bullet or its indent. Restore that.")
        elif not FRAME.fullmatch(block[0].strip()):
            bundle.skip(place, "It is not one of the export's items.")


def _fields(body: str, place: Place) -> dict[str, Any]:
    text, found, comment = body.rpartition(" <!-- ")
    try:
        fields = json.loads(comment.removesuffix("-->")) if found else None
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        # Without it, a memory of one channel or one end user would become everybody's.
        raise Invalid(
            f"The item at {place} has lost the comment that says whose it is: the export is cut "
            "off or edited. Restore the comment, or import the file as a plain list."
        )
    return fields | {"text": re.sub(r"\\(.)", r"\1", text.replace("&#13;", "\r"))}


def _item(text: str, fields: dict[str, Any]) -> str:
    comment = json.dumps({name: value for name, value in fields.items() if value})
    comment = comment.replace("<", "\\u003c").replace(">", "\\u003e")
    body = _escaped(text).replace("\r", "&#13;").replace("\n", "\n  ")
    return f"- {body} <!-- {comment} -->\n"


def _section(entry: Entry) -> tuple[str, str, str]:
    return entry.user_id, entry.state, entry.channel.name if entry.channel else ""


def _whose(user_id: str) -> str:
    return f"End user {_title(user_id)}" if user_id else "Owner"


def _title(name: str) -> str:
    return _escaped(" ".join(name.split()))


def _escaped(text: str) -> str:
    return SPECIAL.sub(r"\\\g<0>", text)
