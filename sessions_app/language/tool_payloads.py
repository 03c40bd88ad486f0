"""Turn what a tool returned (JSON, a Python repr or plain text) into records of one kind."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

Record = dict[str, Any]

# Python's parser needs far more memory than the text it reads.
_LONGEST_REPR = 100_000
_MOST_LINES = 200
_MOST_NODES = 2000
_FIELD = re.compile(r"(\w[\w -]{0,30}?) ?[:=] ?((?:(?! \w{1,30}=)[^,;|]){1,200})")
_PAIRS = {
    "The ID of ops is C042": r"(?i)^(?:the )?(?P<field>default branch|id|key) (?:of|for) (?:the )?"
    r"(?:\w+ )?(?P<name>\S{1,80}) is (?P<value>\S{1,80}?)\.?$",
    "a/b's default branch is main": r"(?i)^(?:\w+:? )?(?P<name>[\w.-]+/[\w.-]+)(?:'s)?\W{1,3}"
    r"(?:has |the )?(?P<field>default[ _]branch)(?: is)?\W{1,3}(?P<value>[\w./-]*\w)",
    # "Total (42)" is a count, and "ID: C042" a field.
    "ops (C042)": r"(?P<name>#\w[\w.-]{0,60}?|\w[\w./ -]{0,60}?)"
    r"(?: \((?!\d+\))(?:(?P<field>(?i:id|key))[:=]? ?)?| ?(?:->|→) ?| has (?:the )?(?i:id) "
    r"|(?i:(?<!\bid)(?<!_id)(?<!\bkey)(?<!_key))(?:: | - )(?=[A-Z]\w*\d\w{2}))"
    r"(?P<value>(?=[\w-]*\d)[\w-]{2,64}|[A-Z]{2,10})(?:\)|\.?$|,)",
}


def parse_structure(content: str) -> Any:
    """The JSON or Python literal in the text, or None."""
    tree = _literal(content.strip().removeprefix("```json").strip("`\n "))
    match tree.get("content") if isinstance(tree, dict) and not tree.get("isError") else tree:
        case [{"type": "text", "text": str(text)}]:  # MCP tools send theirs inside a text block.
            return parse_structure(text) or parse_lines(text)
    return tree


def parse_lines(content: str) -> list[Record]:
    """Records in plain text: "field: value" lines, "name (ID)" lists and Markdown tables."""
    records: list[Record] = [{}]
    header: list[str] = []
    for line in content.split("\n", _MOST_LINES)[:_MOST_LINES]:
        line = re.sub(r"^(?:[-*•]|\d+\.) ", "", line[:500].strip()).replace("**", "")
        pairs = next(filter(None, (list(re.finditer(form, line)) for form in _PAIRS.values())), [])
        if line.startswith("|"):
            cells = [cell.strip() for cell in line.strip("|").split("|")]
            if header and not set(line) <= set("|-: "):
                records += [dict(zip(header, cells, strict=False)), {}]
            header = header or cells
        elif pairs or not line:
            records += [*({"name": p["name"], p["field"] or "id": p["value"]} for p in pairs), {}]
        else:
            for field, value in _FIELD.findall(line):
                if field in records[-1]:
                    records.append({})
                records[-1][field] = value.strip()
    return [record for record in records if record]


def records_in(tree: Any) -> Iterator[tuple[tuple[str, ...], Record]]:
    """Each object in the tree, shallowest first, after the fields that lead to it."""
    queue: list[tuple[tuple[str, ...], Any]] = [((), tree)]
    for path, node in queue:
        children = [(path, value) for value in node] if isinstance(node, list | tuple) else []
        if isinstance(node, dict):
            yield path, (record := {field_name(str(f)): value for f, value in node.items()})
            children = [((*path, field), value) for field, value in record.items()]
        nested = [child for child in children if isinstance(child[1], dict | list | tuple)]
        queue += nested[: _MOST_NODES - len(queue)]


def field_name(name: str) -> str:
    """ "defaultBranch" and "Default branch" both become "default_branch"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-zD])", "_", name[:100].replace("GitH", "Gith"))
    return re.sub(r"[\W_]+", "_", spaced).strip("_").lower()


def _literal(text: str) -> Any:
    if text.startswith(("{", "[")):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            with suppress(ValueError):
                return json.loads(text)
            with warnings.catch_warnings(action="ignore"):  # A warning would quote the text.
                return ast.literal_eval(text) if len(text) <= _LONGEST_REPR else None
    return None
