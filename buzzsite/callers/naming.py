"""Which agent and which end user a request means, by the same rules on REST, /v1 and MCP.

A name that is overlooked files one customer's words under the owner, and shows them to the next
customer. So whatever looks like the naming of an end user is either honoured or refused.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from django.core.exceptions import TooManyFieldsSent
from django.http import HttpRequest, QueryDict

from memories.access import Actor, find_agent
from memories.errors import Invalid, NotFound
from memories.limits import NAME_CHARS, THREAD_CHARS, check_name
from memories.models import Agent

# Each is also a query parameter, for clients that cannot set headers.
HEADERS = {
    "agent": "X-Buzzsite-Agent",
    "user_id": "X-Buzzsite-User",
    "channel": "X-Buzzsite-Channel",
    "thread": "X-Buzzsite-Thread",
    "speaker": "X-Buzzsite-Speaker",
    "message": "X-Buzzsite-Message",
    "scope": "X-Buzzsite-Scope",
}
FORWARDED_USER = "X-OpenWebUI-User-Id"
BODY_NAMES = ("user", "user_id")

# Matched without case or punctuation: userId, user-id, uid, end_user, X-Buzzsite-UserId.
NAMES_A_USER = re.compile(
    r"x?(?:buzzsite|openwebui)?"
    r"(?:uid|(?:end)?user(?:s|ids?|uuid|identifier|jwt)?|safetyid(?:entifier)?)"
    r"|x?(?:buzzsite|openwebui)user\w+"
)
# A client that fills in placeholders, and has not, sends the same for everybody.
UNFILLED = re.compile(r"\{\{\s*\w+\s*\}\}")
HOW_TO_NAME = "Name the end user in the header X-Buzzsite-User, or with ?user_id=."


def agent_for(actor: Actor, request: HttpRequest) -> Agent:
    name = option(request, "agent")
    if actor.agent:
        if name not in (None, actor.agent.name):
            raise NotFound("agent", field="agent")
        return actor.agent
    if not name or actor.owner is None:
        raise Invalid("An owner's token must name an agent, as in ?agent=NAME.", field="agent")
    return find_agent(actor.owner, name)


def user_id_for(actor: Actor, agent: Agent, named: str) -> str:
    """`named` is from `named_user`. Empty means the owner."""
    if agent.require_user_id and not named:
        raise Invalid("This agent requires a user_id.", field="user_id")
    if actor.user_id not in ("", named):
        raise NotFound("notebook")
    return named


def named_user(actor: Actor, request: HttpRequest, body: Mapping[str, Any] | None = None) -> str:
    """The end user that a request or its token names, or "". `body` is in OpenAI's form.

    Our own names must agree. The other two only stand in for them, because clients fill those
    with ids of their own, such as a hash.
    """
    body = body or {}
    metadata = body["metadata"] if isinstance(body.get("metadata"), dict) else {}
    in_body = [_id_in(body, name, field=name) for name in BODY_NAMES]
    user_id = (
        option(request, "user_id", *in_body, _id_in(metadata, "user_id", field="metadata.user_id"))
        or _checked(_id_in(body, "safety_identifier"), field="safety_identifier")
        or _checked(header(request, FORWARDED_USER), field=FORWARDED_USER)
        or actor.user_id
    )
    if UNFILLED.fullmatch(user_id):
        raise Invalid("The client did not fill in this placeholder.", field="user_id")
    for name in _near_misses(request, body, anybody_named=bool(user_id)):
        raise Invalid(f"This does not name an end user. {HOW_TO_NAME}", field=name[:100])
    _check_agrees(metadata, user_id, at="metadata")
    check_messages(body, user_id)
    return user_id


def check_messages(body: Any, user_id: str) -> None:
    """A message may repeat who the end user is, but cannot choose one."""
    messages = body.get("messages") if isinstance(body, Mapping) else None
    for index, message in enumerate(messages if isinstance(messages, list) else ()):
        if isinstance(message, dict):
            _check_agrees(message, user_id, at=f"messages[{index}]")
            _check_agrees(message.get("metadata"), user_id, at=f"messages[{index}].metadata")


def option(request: HttpRequest, name: str, *elsewhere: str | None) -> str | None:
    """The one value that its header, the query and any other place give it."""
    given = {header(request, HEADERS[name]), *query_of(request).getlist(name), *elsewhere} - {None}
    if len(given) > 1:
        raise Invalid(f"The request names more than one {name}.", field=name)
    limit = THREAD_CHARS if name == "thread" else NAME_CHARS
    return _checked(next(iter(given), None), field=name, limit=limit)


def header(request: HttpRequest, name: str) -> str | None:
    value = request.headers.get(name)
    try:
        return value and value.encode("latin-1").decode()
    except UnicodeError:
        raise Invalid("Send this header in UTF-8, or use the query string.", field=name) from None


def query_of(request: HttpRequest) -> QueryDict:
    try:
        return request.GET
    except TooManyFieldsSent:
        raise Invalid("The query string has too many parameters.") from None


def names_a_user(name: str) -> bool:
    return bool(NAMES_A_USER.fullmatch(re.sub(r"[\W_]", "", name[:100].lower())))


def _near_misses(
    request: HttpRequest, body: Mapping[str, Any], *, anybody_named: bool
) -> Iterator[str]:
    names = [name for name in query_of(request) if name != "user_id"]
    known = (*BODY_NAMES, "safety_identifier")
    names += [name for name, value in body.items() if name not in known and value is not None]
    for name in map(str.lower, request.headers):
        # Proxies and front ends add headers of their own, which matter only if nobody is named.
        if name != HEADERS["user_id"].lower() and ("buzzsite" in name or not anybody_named):
            names.append(name.title())
    return filter(names_a_user, names)


def _check_agrees(fields: Any, user_id: str, *, at: str) -> None:
    for name, value in fields.items() if isinstance(fields, dict) else ():
        if value is not None and names_a_user(name) and str(value) != user_id:
            message = f"This is not the end user that the request names. {HOW_TO_NAME}"
            raise Invalid(message, field=f"{at}.{name[:100]}")


def _id_in(fields: Mapping[str, Any], name: str, *, field: str = "") -> str | None:
    if not isinstance(value := fields.get(name), str | None):
        raise Invalid("Send a string.", field=field or name)
    return value


def _checked(value: str | None, *, field: str, limit: int = NAME_CHARS) -> str | None:
    if value is not None:
        check_name(value, field=field, limit=limit)
    return value
