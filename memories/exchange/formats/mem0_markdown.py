"""The Markdown export of mem0's plugin, in which every memory has front matter of its own."""

import re
from collections.abc import Iterator

from memories.exchange.fields.rows import Row
from memories.exchange.formats import front_matter
from memories.exchange.records import Place

OPENING = re.compile(r"^(?=---[ \t]*\nid:.*\ncreated_at:)", re.MULTILINE | re.IGNORECASE)


def is_export(text: str) -> bool:
    return bool(OPENING.search(text[:1000]))


def rows(text: str, *, within: str = "") -> Iterator[Row]:
    title, *records = OPENING.split(text)
    line = title.count("\n") + 1
    for record in records:
        properties, body, first_line = front_matter.split(record)
        front = {name.lower(): value for name, value in properties.items()}
        fields = {name: front.pop(name, None) for name in ("id", "created_at", "user_id")}
        fields["topics"] = front.pop("categories", None)
        # With no closing dashes, the file was cut off before this memory's text.
        said = body.strip() if first_line > 1 else ""
        yield Row(Place(line, within), fields | {"text": said, "metadata": front})
        line += record.count("\n")
