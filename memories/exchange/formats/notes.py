"""A `MEMORY.md` folder: an index, and topic files that begin with front matter."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import PurePosixPath
from urllib.parse import unquote

from memories.exchange.folders import composed
from memories.exchange.formats import lists, markdown
from memories.exchange.records import Bundle, Hints, Place
from memories.exchange.rows import Row, add_rows

INDEX = "memory.md"
FRONT_MATTER = re.compile(r"\s*---[ \t]*\n((?:.*\n){1,100}?)---[ \t]*(?:\n|\Z)")
# Not YAML: these files are written by models, and an unquoted colon in a value is common.
PROPERTY = re.compile(r"^[ \t]*([\w-]+):[ \t]+(.+)$", re.MULTILINE)
POINTER = re.compile(r"\[[^\]]*\]\((?:\./)?([^():]+\.md)\)")  # [Title](file.md) - what it holds
KIND_OF_TYPE = {"feedback": "instruction", "instruction": "instruction", "preference": "preference"}


def read(files: Mapping[str, str], bundle: Bundle, hints: Hints) -> None:
    found = (
        markdown.rows(text, bundle, within=name)
        if markdown.is_export(text)
        else rows(name, files, bundle)
        for name, text in files.items()
    )
    add_rows(bundle, chain.from_iterable(found), hints)


def has_front_matter(text: str) -> bool:
    return bool((front := FRONT_MATTER.match(text)) and PROPERTY.search(front[1]))


def rows(name: str, files: Mapping[str, str], bundle: Bundle) -> Iterator[Row]:
    text, path = files[name], PurePosixPath(name)
    if has_front_matter(text) and (front := FRONT_MATTER.match(text)):
        if path.name.lower() != INDEX:
            yield _topic(path, dict(PROPERTY.findall(front[1])), text[front.end() :])
            return
        text = "\n" * front[0].count("\n") + text[front.end() :]
    for row in lists.rows(text, bundle, within=name):
        if not (pointer := POINTER.match(row.fields["text"])):
            yield row
        elif composed(str(path.parent / unquote(pointer[1]))) not in files:
            bundle.skip(row.place, f"It points to {pointer[1][:100]}, which did not come with it.")


def _topic(path: PurePosixPath, front: dict[str, str], body: str) -> Row:
    front = {name.lower(): value.strip().strip("\"'") for name, value in front.items()}
    return Row(
        Place(1, str(path)),
        {
            "text": body.strip() or front.get("description"),
            "key": str(path).removesuffix(path.suffix) if path.name else None,
            "kind": KIND_OF_TYPE.get(front.get("type", "").lower()),
            "topics": [front.get("type")],
            "metadata": {name: front[name] for name in ("name", "description") if name in front},
            "created_at": front.get("created") or front.get("date"),
            "updated_at": front.get("updated") or front.get("modified"),
        },
    )
