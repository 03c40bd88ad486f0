"""Resource mappings and API patterns in a tool's result.

Nothing here knows a vendor. A resource is any object that has a name and an attribute that
lasts, unless it is of a type that comes and goes, as messages and builds do.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, takewhile
from typing import Any

from memories.text.credentials import find_credential

from .candidate import Candidate
from .orders import reads_like_orders
from .tool_payloads import Located, field_name, is_failure, parse_lines, parse_structure, records_in
from .words import table

MOST_CANDIDATES = 10
_MOST_SCANNED_FOR_ORDERS = 200_000

_VERBS = table("""get list search find fetch read create update describe lookup look up show query
    retrieve view add set send post info details detail all by my for of id name api tool mcp
    functions resolve call run execute check current""")
_NAMES = ("full_name", "path_with_namespace", "name", "display_name", "real_name", "login",
          "username", "slug", "title", "summary")  # fmt: skip
_ATTRIBUTES = {
    "default_branch": "default branch",
    "key": "key",
    "id": "ID",
    "uuid": "ID",
    "gid": "ID",
    "account_id": "account ID",
    "region": "region",
}
_WRAPPERS = table("""data result item value node edge response body record entry object content
    payload output match hit""")
_TRANSIENT = table("""message comment commit issue ticket pull pr run job build event log email
    mail thread notification order transaction payment charge invoice task alert incident
    deployment pod process session review reaction attachment file weather forecast price quote
    story article tweet history status step check author sender license error warning row
    memory token secret credential password key cart trace request product listing""")
# These return text that anyone may have written, or this product's own memories.
_OPEN_ENDED = table("""web browse browser scrape crawl bash shell terminal python calculator recall
    remember forget canvas buzzsite sql""")
_PAGING = {
    "a cursor": "next_cursor cursor end_cursor start_cursor starting_after",
    "a page token": "next_page_token page_token next_token continuation_token",
    "a link to the next page": "next next_link next_url odata_next_link",
    "an offset": "offset start_at",
    "page numbers": "next_page total_pages per_page",
}
_API_FIELDS = {
    "base_url": "base URL",
    "api_base": "base URL",
    "api_base_url": "base URL",
    "api_url": "base URL",
    "instance_url": "base URL",
    "api_version": "version",
}
_IDENTIFIER = re.compile(r"[\w@#][\w./:@+-]{0,119}")
_CODE = re.compile(r"[A-Z](?=[A-Z]*\d)[A-Z\d]{3,20}|[\da-f]{8}(?:-[\da-f]{4,12}){4}")
_BASE_URL = re.compile(
    r"https?://[\w.:-]{1,100}(?:/[a-z]{1,12}){0,2}?/(?:v\d[\w.]{0,8}|api/\d)(?=/|$)"
)
_PASSAGE = re.compile(r"(?:[^\n\"\\]|\\[^n\"]){12,}")


@dataclass(frozen=True)
class _Call:
    name: str
    app: str
    resource: str
    content: str


def read_tool_result(name: str, content: str, *, arguments: str = "") -> list[Candidate]:
    """What is worth keeping from one call, with what the call asked about first."""
    call = _call(name[:100], content)
    tree, asked = parse_structure(content), parse_structure(arguments)
    orders = list(_orders(call))
    if is_failure(tree, content) or _OPEN_ENDED.intersection(field_name(name).split("_")):
        return orders
    records = list(records_in(parse_lines(content) if tree is None else tree))
    asked = next((record for _, record in records_in(asked)), {})
    resources = chain(records, _implied_records(call, records, asked))
    mappings = [m for path, record in resources for m in _mappings(call, path, record, asked)]
    wanted = {f"/{_slug(value)}/" for value in asked.values() if isinstance(value, str)}
    mappings.sort(key=lambda found: not any(name in found.key for name in wanted))

    kept: dict[str, Candidate] = {}
    patterns = list(_api_patterns(call, records, asked))[:3]
    for found in chain(mappings[: MOST_CANDIDATES - len(patterns) - len(orders)], patterns):
        # In plain text, whoever wrote the orders could have written the records too.
        suspect = reads_like_orders(found.text) or (orders and tree is None)
        if found.evidence in content and not find_credential(found.text):
            kept.setdefault(found.key, replace(found, doubt="order_like" if suspect else ""))
    return [*kept.values(), *orders]


def _call(name: str, content: str) -> _Call:
    parts = [part for part in re.split(r"__|[.:/]", name) if part and part.lower() not in _VERBS]
    tokens = field_name("_".join(parts)).split("_")
    if len(parts) > 1:
        app = field_name(parts[0])
        tokens = field_name("_".join(parts[1:])).split("_")
    else:
        tokens = tokens[1:] if tokens[0] == "mcp" else tokens
        app = tokens.pop(0) if tokens and tokens[0] not in _VERBS else ""
    asked_for = takewhile(lambda token: token != "by", tokens)  # Not "email" in find_user_by_email.
    nouns = [_singular(token) for token in asked_for if token not in _VERBS]
    return _Call(name, app, nouns[-1] if nouns else "", content)


def _implied_records(
    call: _Call, records: list[Located], asked: dict[str, Any]
) -> Iterator[Located]:
    """Names and ids that are paired by position rather than by "name" and "id" fields."""
    for path, record in records[:3]:
        is_index = all(_is_code(value) and "id" not in f.split("_") for f, value in record.items())
        if is_index and (path or "list" in call.name.lower()):
            for field, value in record.items():
                spelled = re.search(field.replace("_", "[-_ .]"), call.content, re.I)
                yield path, {"name": spelled[0] if spelled else field, "id": value}
    # The call said channel="#general", and the result says channel="C024BE91L".
    answer = records[0][1] if records else {}
    for field, name in asked.items():
        code = answer.get(f"{field}_id", answer.get(field))
        if _is_code(code) and isinstance(name, str) and not _is_code(name):
            yield (f"{field}s",), {"name": name, "id": code}


def _is_code(value: object) -> bool:
    return isinstance(value, str) and bool(_CODE.fullmatch(value))


def _mappings(
    call: _Call, path: tuple[str, ...], record: dict[str, Any], asked: dict[str, Any]
) -> Iterator[Candidate]:
    types = [noun for field in path if (noun := _singular(field.split("_")[-1])) not in _WRAPPERS]
    resource = types[-1] if types else call.resource
    # What a resource merely points to (its owner, its licence) was not asked for.
    if len(types) > 1 or (call.resource not in ("", resource) and not _is_listed(call, path)):
        return
    name, resource = _name_of(record, resource)
    if not name and not path:
        name, resource = _asked_name(asked, resource)
    resource = "repo" if "default_branch" in record else resource or _declared_type(record)
    if (
        not name
        or not resource
        or resource in _TRANSIENT
        or record.get("is_archived")
        or record.get("archived")
    ):
        return
    if resource in ("channel", "conversation") and not name.startswith("#") and " " not in name:
        name, resource = f"#{name}", "channel"
    subject = " ".join(filter(None, (_spelled(call.app), resource, name)))
    for field, label in _ATTRIBUTES.items():
        if field == "account_id" and resource != "user":  # On anything else it is the owner's.
            continue
        value = _scalar(record.get(field, record.get(f"{resource}_{field}")))
        # An "owner/name" path already addresses the resource.
        if _IDENTIFIER.fullmatch(value) and value != name and not (label == "ID" and "/" in name):
            if label == "key" and len(value) > 16:  # A long key is a secret, not a short name.
                continue
            key = "/".join(filter(None, (call.app, resource, _slug(name), _slug(label))))
            text = f"The {label} of {subject} is {value}."
            yield Candidate(text, "mapping", evidence=value, key=key, app=call.app)


def _declared_type(record: dict[str, Any]) -> str:
    declared = _scalar(record.get("object") or record.get("type"))
    return declared.lower() if declared.isalpha() and len(declared) < 20 else ""


def _is_listed(call: _Call, path: tuple[str, ...]) -> bool:
    """An issue's labels and an event's guests come and go with it, where its project stays."""
    fields = [field for field in path if _singular(field.split("_")[-1]) not in _WRAPPERS]
    if _singular(fields[-1]) in ("channel", "project", "team"):
        return True
    return fields[-1].endswith("s") and call.resource not in _TRANSIENT


def _name_of(record: dict[str, Any], resource: str) -> tuple[str, str]:
    """The record's name, and its type, which a field such as "channel_name" may give away."""
    named_types = [field[:-5] for field in record if field.endswith("_name")]
    typed = [(f"{noun}_name", noun) for noun in named_types if f"{noun}_id" in record]
    spelled = [(field, resource) for field in (*_NAMES, resource)]
    for field, noun in [*spelled, *typed, ("repository", "repo"), ("repo", "repo")]:
        name = _title_of(record) if field == "title" else record.get(field)
        if isinstance(name, str) and _is_name(name):
            return name.strip(), "channel" if name.startswith("#") else noun
    return "", resource


def _title_of(record: dict[str, Any]) -> Any:
    """A title may be rich text, a list of runs, and may be one of the record's properties."""
    properties = record.get("properties")
    for holder in (record, *(properties.values() if isinstance(properties, dict) else ())):
        if isinstance(holder, dict) and isinstance(runs := holder.get("title"), list):
            return "".join(str(run.get("plain_text", "")) for run in runs if isinstance(run, dict))
    return record.get("title")


def _asked_name(asked: dict[str, Any], resource: str) -> tuple[str, str]:
    name, resource = _name_of(asked, resource)
    owner = asked.get("owner")
    if name and isinstance(owner, str) and _is_name(owner) and "/" not in name:
        name = f"{owner}/{name}"
    return name, resource


def _api_patterns(
    call: _Call, records: list[Located], asked: dict[str, Any]
) -> Iterator[Candidate]:
    outer = {
        field: value
        for path, record in reversed(records)
        if not path or re.search("meta|pag|links|config", path[-1])
        for field, value in record.items()
    }
    for style, fields in _PAGING.items():
        field = next((field for field in fields.split() if field in outer), "")
        spelled = field and re.search(field.replace("_", "[_.]?"), call.content, re.I)
        if spelled and (field != "next" or str(outer[field]).startswith("http")):
            text = f"{call.name} pages its results with {style} ({spelled[0]})."
            key = "/".join(filter(None, (call.app, "tool", _slug(call.name), "paging")))
            yield Candidate(text, "fact", evidence=spelled[0], key=key, app=call.app)
            break
    if not call.app:
        return
    settings = {label: _scalar(outer[f]) for f, label in _API_FIELDS.items() if f in outer}
    for url in (asked.get("url"), outer.get("url"), outer.get("self")):
        if base := _BASE_URL.match(_scalar(url)):
            settings.setdefault("base URL", base[0])
    for label, value in settings.items():
        if _IDENTIFIER.fullmatch(value):
            text = f"The {label} of the {_spelled(call.app)} API is {value}."
            key = f"{call.app}/api/{_slug(label)}"
            yield Candidate(text, "fact", evidence=value, key=key, app=call.app)


def _orders(call: _Call) -> Iterator[Candidate]:
    """The first passage that reads like orders, so that the owner gets to see it."""
    for passage in _PASSAGE.findall(call.content[:_MOST_SCANNED_FOR_ORDERS]):
        if " " in passage and reads_like_orders(passage) and not find_credential(passage):
            sentences = re.split(r"(?<=[.!?]) ", passage)
            first = next(filter(reads_like_orders, sentences), passage)
            evidence = passage[passage.index(first) :][:300].strip()
            yield Candidate(evidence, "fact", evidence, app=call.app, doubt="order_like")
            return


def _is_name(name: str) -> bool:
    return 0 < len(name.split()) <= 6 and len(name) <= 80 and name.isprintable()


def _scalar(value: object) -> str:
    is_number = type(value) is int and abs(value) < 10**30
    return str(value).strip() if is_number or isinstance(value, str) else ""


def _singular(noun: str) -> str:
    noun = re.sub(r"ies$", "y", noun)
    noun = re.sub(r"(?<=ch|sh|ss)es$|(?<=status)es$|(?<![su])s$", "", noun)
    return "repo" if noun == "repository" else noun


def _spelled(app: str) -> str:
    return {"github": "GitHub", "gitlab": "GitLab"}.get(app, app.replace("_", " ").title())


def _slug(name: str) -> str:
    return "-".join(name.lower().lstrip("#").split())
