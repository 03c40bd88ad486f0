"""Resource mappings and API patterns in a tool's result.

Nothing here knows a vendor. A resource is any object that has a name and an attribute that
lasts, unless it is of a type that comes and goes, as messages and builds do.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from memories.text.credentials import find_credential
from memories.text.sentences import sentences

from .candidate import Candidate
from .commands.grammar import LISTS
from .orders import reads_like_orders
from .tool_payloads import Record, field_name, parse_lines, parse_structure, records_in
from .words import phrases

MOST_CANDIDATES = 10
_MOST_SCANNED_FOR_ORDERS = 200_000
_WORDS = {name: listed.split() for name, listed in LISTS["tools"].items()}
_IDENTIFIER = re.compile(r"[\w@#][\w./:@+-]{0,119}")
_CODE = re.compile(r"[A-Z](?=[A-Z]*\d)[A-Z\d]{3,20}|[\da-f]{8}(?:-[\da-f]{4,12}){4}")
_BASE = re.compile(r"https?://[\w.:-]{1,100}(?:/[a-z]{1,12}){0,2}?/(?:v\d[\w.]{0,8}|api/\d)(?=/|$)")
_STATUS = r"\w{0,40}(?:error|exception)\b|(?:http\S{0,5} )?[45]\d\d\b"
_FAILURE = re.compile(rf"\W{{0,3}}(?:{_STATUS}|{phrases(LISTS['failure'])})", re.I)
_PASSAGE = re.compile(r"(?:[^\n\"\\]|\\[^n\"]){12,}")


def read_tool_result(name: str, content: str, *, arguments: str = "") -> list[Candidate]:
    """What is worth keeping from one call, with what the call asked about first."""
    call = _Call(name[:100], content, arguments)
    orders = list(call.orders())
    if call.failed() or any(word in _WORDS["open_ended"] for word in field_name(name).split("_")):
        return orders
    wanted = {f"/{_slug(value)}/" for value in call.asked.values() if isinstance(value, str)}
    mappings = sorted(call.mappings(), key=lambda found: not any(w in found.key for w in wanted))
    patterns = list(call.api_patterns())[:3]
    kept: dict[str, Candidate] = {}
    for found in mappings[: MOST_CANDIDATES - len(patterns) - len(orders)] + patterns:
        # In plain text, whoever wrote the orders could have written the records too.
        suspect = reads_like_orders(found.text) or (orders and call.tree is None)
        if found.evidence in content and not find_credential(found.text):
            kept.setdefault(found.key, replace(found, doubt="order_like" if suspect else ""))
    return [*kept.values(), *orders]


class _Call:
    def __init__(self, name: str, content: str, arguments: str) -> None:
        self.name, self.content, self.tree = name, content, parse_structure(content)
        self.records = list(records_in(parse_lines(content) if self.tree is None else self.tree))
        self.asked = next((record for _, record in records_in(parse_structure(arguments))), {})
        # The app is the first part of "google_drive.list", or else the first word if it is no verb.
        parts = [field_name(part) for part in re.split(r"__|[.:/]", name)]
        parts = [part for part in parts if part and part not in _WORDS["verbs"]]
        app, *rest = parts if len(parts) > 1 else "".join(parts).removeprefix("mcp_").split("_")
        self.app = "" if app in _WORDS["verbs"] else app
        self.title = LISTS["apps"].get(self.app, self.app.replace("_", " ").title())
        sought = takewhile("by".__ne__, "_".join(rest).split("_"))  # Not "email" in "by_email".
        self.resource = _singular(["", *(w for w in sought if w not in _WORDS["verbs"])][-1])

    def failed(self) -> bool:
        tree = {"message": self.content} if self.tree is None else self.tree
        return isinstance(tree, dict) and (
            any(tree.get(field) for field in ("error", "errors", "isError", "is_error"))
            or any(tree.get(field) is False for field in ("ok", "success", "successful"))
            or any(_FAILURE.match(_scalar(tree.get(field))) for field in _WORDS["reports"])
        )

    def mappings(self) -> Iterator[Candidate]:
        for path, record in [*self.records, *self._implied_records()]:
            name, resource = self._identify(path, record)
            is_archived = record.get("is_archived") or record.get("archived")
            if not (name and resource) or resource in _WORDS["transient"] or is_archived:
                continue
            for field, label in LISTS["attributes"].items():
                value = _scalar(record.get(field, record.get(f"{resource}_{field}")))
                is_owners = field == "account_id" and resource != "user"
                is_secret = label == "key" and len(value) > 16
                is_needless = value == name or (label == "ID" and "/" in name)
                if _IDENTIFIER.fullmatch(value) and not (is_owners or is_secret or is_needless):
                    subject = f"{self.title} {resource} {name}".strip()
                    text = f"The {label} of {subject} is {value}."
                    yield self._found(text, "mapping", value, resource, name, label)

    def api_patterns(self) -> Iterator[Candidate]:
        about = [r for p, r in self.records if not p or re.search("meta|pag|links|config", p[-1])]
        outer = {field: value for record in reversed(about) for field, value in record.items()}
        for field, style in LISTS["paging"].items():
            if field in outer and (field != "next" or str(outer[field]).startswith("http")):
                text = f"{self.name} pages its results with {style} ({self._spelling(field)})."
                yield self._found(text, "fact", self._spelling(field), "tool", self.name, "paging")
                break
        settings = {label: _scalar(outer[f]) for f, label in LISTS["api"].items() if f in outer}
        for url in (self.asked.get("url"), outer.get("url"), outer.get("self")):
            if base := _BASE.match(_scalar(url)):
                settings.setdefault("base URL", base[0])
        for label, value in settings.items():
            if self.app and _IDENTIFIER.fullmatch(value):
                text = f"The {label} of the {self.title} API is {value}."
                yield self._found(text, "fact", value, "api", label)

    def orders(self) -> Iterator[Candidate]:
        """The first passage that reads like orders, so that the owner gets to see it."""
        for passage in _PASSAGE.findall(self.content[:_MOST_SCANNED_FOR_ORDERS]):
            if " " in passage and reads_like_orders(passage) and not find_credential(passage):
                starts = (a for a, b in sentences(passage) if reads_like_orders(passage[a:b]))
                evidence = passage[next(starts, 0) :].strip()[:300].strip()
                yield Candidate(evidence, "fact", evidence, app=self.app, doubt="order_like")
                return

    def _implied_records(self) -> Iterator[tuple[tuple[str, ...], Record]]:
        """Names and ids that are paired by position rather than by "name" and "id" fields."""
        for path, record in self.records[:3]:
            is_index = all(_is_code(v) and "id" not in f.split("_") for f, v in record.items())
            if is_index and (path or "list" in self.name.lower()):
                yield from ((path, {"name": self._spelling(f), "id": v}) for f, v in record.items())
        # The call said channel="#general", and the result says channel="C024BE91L".
        answer = self.records[0][1] if self.records else {}
        for field, name in self.asked.items():
            code = answer.get(f"{field}_id", answer.get(field))
            if _is_code(code) and not _is_code(name):
                yield (f"{field}s",), {"name": name, "id": code}

    def _identify(self, path: tuple[str, ...], record: Record) -> tuple[str, str]:
        """The name and type of the resource, unless the one asked for merely points to it."""
        fields = [f for f in path if _singular(f.split("_")[-1]) not in _WORDS["wrappers"]]
        resource = _singular(fields[-1].split("_")[-1]) if fields else self.resource
        # An issue's labels and an event's guests come and go with it, where its project stays.
        is_listed = "".join(fields).endswith("s") and self.resource not in _WORDS["transient"]
        is_wanted = self.resource in ("", resource) or resource in ("channel", "project", "team")
        if len(fields) > 1 or not (is_wanted or is_listed):
            return "", ""
        name, resource = _name_of(record, resource)
        if not name and not path:
            name, resource = _name_of(self.asked, resource)
            owner = _scalar(self.asked.get("owner"))
            name = f"{owner}/{name}" if name and _is_name(owner) and "/" not in name else name
        declared = _scalar(record.get("object") or record.get("type")).lower()
        resource = resource or (declared if declared.isalpha() and len(declared) < 20 else "")
        resource = "repo" if "default_branch" in record else resource
        is_channel = name and resource in ("channel", "conversation") and " " not in name
        if is_channel or name.startswith("#"):
            return f"#{name.lstrip('#')}", "channel"
        return name, resource

    def _spelling(self, field: str) -> str:
        found = re.search(field.replace("_", "[-_ .]?"), self.content, re.I)
        return found[0] if found else field

    def _found(self, text: str, kind: str, evidence: str, *path: str) -> Candidate:
        key = "/".join(filter(None, [self.app, *map(_slug, path)]))
        return Candidate(text, kind, evidence, key=key, app=self.app)


def _name_of(record: Record, resource: str) -> tuple[str, str]:
    """The record's name, and its type, which a field such as "channel_name" may give away."""
    # A title may be rich text, a list of runs, and may be one of the record's properties.
    inner = records_in({field: record.get(field) for field in ("title", "properties")})
    runs = [str(run.get("plain_text", "")) for path, run in inner if path[-1:] == ("title",)]
    record = record | {"title": "".join(runs)} if runs else record
    typed = [(f, f[:-5]) for f in record if f.endswith("_name") and f"{f[:-5]}_id" in record]
    spelled = [(field, resource) for field in (*_WORDS["names"], resource)]
    for field, noun in [*spelled, *typed, ("repository", "repo"), ("repo", "repo")]:
        if isinstance(name := record.get(field), str) and _is_name(name):
            return name.strip(), noun
    return "", resource


def _is_name(name: str) -> bool:
    return 0 < len(name.split()) <= 6 and len(name) <= 80 and name.isprintable()


def _is_code(value: object) -> bool:
    return isinstance(value, str) and bool(_CODE.fullmatch(value))


def _scalar(value: object) -> str:
    is_number = type(value) is int and abs(value) < 10**30
    return str(value).strip() if is_number or isinstance(value, str) else ""


def _singular(noun: str) -> str:
    noun = re.sub(r"(?<=ch|sh|ss)es$|(?<=status)es$|(?<![su])s$", "", re.sub(r"ies$", "y", noun))
    return "repo" if noun == "repository" else noun


def _slug(name: str) -> str:
    return "-".join(name.lower().lstrip("#").split())
