"""Turn what a tool returned (JSON, a Python repr or plain text) into one kind of tree."""

import ast
import json
import re
import warnings
from collections.abc import Iterator
from typing import Any

# An object in a result, after the fields that lead to it.
Located = tuple[tuple[str, ...], dict[str, Any]]

# Python's parser needs far more memory than the text it reads.
_LONGEST_REPR = 100_000
_MOST_LINES = 200
_MOST_NODES = 2000

_FAILURE = re.compile(
    r"\W{0,3}(?:\w{0,40}(?:error|exception)\b|traceback|fail(?:ed|ure)|fatal|unauthori[sz]ed|forbidden"
    r"|not found|(?:permission|access) denied|timed? ?out|rate limit|could not|unable to|invalid"
    r"|(?:http\S{0,5} )?[45]\d\d\b)",
    re.I,
)
_IDENTIFIER = r"(?=[\w-]*\d)[\w-]{2,64}|[A-Z]{2,10}"
_NAME = r"#?\w[\w./ -]{0,60}?"
_FIELD = re.compile(r"(\w[\w -]{0,30}?) ?[:=] ?((?:(?! \w{1,30}=)[^,;|]){1,200})")
_NAMED_ID = re.compile(
    rf"(?P<name>{_NAME})(?: \((?:(?P<field>(?i:id|key))[:=]? ?)?| ?(?:->|→) ?"
    rf"| has (?:the )?(?i:id) |(?:: | - )(?=[A-Z]\w*\d\w{{2}}))(?P<id>{_IDENTIFIER})(?:\)|\.?$|,)"
)
_PROSE = re.compile(
    r"(?:the )?(?P<field>default branch|id|key) (?:of|for) (?:the )?(?:\w+ )?"
    r"(?P<name>\S{1,80}) is (?P<value>\S{1,80}?)\.?$",
    re.I,
)
_PROSE_NAME_FIRST = re.compile(
    r"(?:\w+:? )?(?P<name>[\w.-]+/[\w.-]+)(?:'s)?\W{1,3}(?:has |the )?(?P<field>default[ _]branch)"
    r"(?: is)?\W{1,3}(?P<value>[\w./-]*\w)",
    re.I,
)


def parse_structure(content: str) -> Any:
    """The JSON or Python literal in the text, or None."""
    content = content.strip().removeprefix("```json").strip("`\n ")
    if not content.startswith(("{", "[")):
        return None
    try:
        return _unwrap(json.loads(content))
    except (ValueError, RecursionError):
        pass
    if len(content) > _LONGEST_REPR:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):  # A warning would quote the text.
            return _unwrap(ast.literal_eval(content))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return None


def parse_lines(content: str) -> list[dict[str, str]]:
    """Records in plain text: "field: value" lines, "name (ID)" lists and Markdown tables."""
    records: list[dict[str, str]] = [{}]
    header: list[str] = []
    for line in content.split("\n", _MOST_LINES)[:_MOST_LINES]:
        line = re.sub(r"^(?:[-*•]|\d+\.) ", "", line[:500].strip()).replace("**", "")
        if line.startswith("|"):
            cells = [cell.strip() for cell in line.strip("|").split("|")]
            if header and not set(line) <= set("|-: "):
                records += [dict(zip(header, cells, strict=False)), {}]
            header = header or cells
        elif found := _PROSE.match(line) or _PROSE_NAME_FIRST.match(line):
            records += [{"name": found["name"], found["field"]: found["value"]}, {}]
        elif pairs := _named_ids(line):
            records += [*pairs, {}]
        elif not line:
            records.append({})
        else:
            for field, value in _FIELD.findall(line):
                if field in records[-1]:
                    records.append({})
                records[-1][field] = value.strip()
    return [record for record in records if record]


def _named_ids(line: str) -> list[dict[str, str]]:
    pairs = []
    for found in _NAMED_ID.finditer(line):
        name = re.sub(r"^.* (?=#)", "", found["name"])
        # "Total (42)" is a count, and "ID: C042" a field.
        is_count = found["id"].isdigit() and not found["field"] and "(" in found[0]
        if not is_count and not re.search(r"(?i)(?:\b|_)(?:id|key)$", name):
            pairs.append({"name": name, found["field"] or "id": found["id"]})
    return pairs


def is_failure(tree: Any, content: str) -> bool:
    if not isinstance(tree, dict):
        return tree is None and bool(_FAILURE.match(content.lstrip()))
    status = str(tree.get("status_code") or tree.get("statusCode") or tree.get("status") or "")
    return bool(
        any(tree.get(field) for field in ("error", "errors", "isError", "is_error"))
        or any(tree.get(field) is False for field in ("ok", "success", "successful"))
        or _FAILURE.match(status)
        or _FAILURE.match(str(tree.get("message", "")))
    )


def records_in(tree: Any) -> Iterator[Located]:
    """Each object in the tree, shallowest first, with the fields that lead to it."""
    queue: list[tuple[tuple[str, ...], Any]] = [((), tree)]
    for path, node in queue:
        children: list[tuple[tuple[str, ...], Any]] = []
        if isinstance(node, dict):
            yield path, {field_name(str(field)): value for field, value in node.items()}
            children = [((*path, field_name(str(field))), value) for field, value in node.items()]
        elif isinstance(node, list | tuple):
            children = [(path, value) for value in node]
        nested = [child for child in children if isinstance(child[1], dict | list | tuple)]
        queue += nested[: _MOST_NODES - len(queue)]


def field_name(name: str) -> str:
    """ "defaultBranch" and "Default branch" both become "default_branch"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-zD])", "_", name[:100].replace("GitH", "Gith"))
    return re.sub(r"[\W_]+", "_", spaced).strip("_").lower()


def _unwrap(tree: Any) -> Any:
    """MCP tools send their JSON as a string inside a text block."""
    blocks = tree.get("content") if isinstance(tree, dict) and not tree.get("isError") else tree
    match blocks:
        case [{"type": "text", "text": str(text)}]:
            return parse_structure(text) or parse_lines(text)
    return tree
