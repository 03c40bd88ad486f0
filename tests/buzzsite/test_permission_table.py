"""Who may reach what, through the pages, REST and the admin. A new route needs a row here.

Everybody sends every row's request. Those it names must succeed. The others must change nothing
but their own, and get a 404 if the request holds an id. Nobody may be shown text beyond READS.
"""

import json
import re
from collections import defaultdict
from functools import partial
from http.cookies import SimpleCookie
from typing import NamedTuple
from uuid import uuid4

import pytest
from django.apps import apps
from django.contrib import admin
from django.urls import URLResolver, get_resolver, resolve

from tests.conftest import PASSWORD
from tests.memories.admin.staff import FormValues, url
from tests.support.cast import Cast, with_query

pytestmark = pytest.mark.exhaustive

# `agent` is the token of the owner's agent. Ada and Bo are its end users, each with a bound token.
# The clerk and the auditor are staff, and only the auditor may access other owners' text.
READS = {
    "owner": {"owner", "ada", "bo", "room"},
    "agent": {"owner", "ada", "bo", "room"},
    "teammate": {"room"},
    "ada": {"ada"},
    "bo": {"bo"},
    **{name: set() for name in ("stranger", "clerk", "auditor", "nobody")},
}
OWNER = {"owner"}
AGENT = {"owner", "agent"}
PERSON = {"owner", "agent", "the end user"}  # Tried on the owner's notebook, and again on Ada's.
MEMBERS = {"owner", "agent", "teammate"}
OWNER_AND_TEAMMATE = {"owner", "teammate"}
STAFF = {"clerk", "auditor"}

TEXT = {"text": "Changed by the table."}
SAID = {"messages": [{"role": "user", "content": "Hello.", "speaker": "guest"}]}
SETTINGS = {"num_history_runs": 1, "recall_history": "session", "learn_scope": "global"}
NEW_PASSWORD = dict.fromkeys(["new_password1", "new_password2"], "a brand new phrase")


class Row(NamedTuple):
    request: str
    allowed: set
    body: dict | None = None


REST = [
    Row("GET memories/", PERSON),
    Row("POST memories/", PERSON, TEXT),
    Row("POST memories/", MEMBERS, TEXT | {"scope": "channel", "channel": "{room}"}),
    Row("POST memories/search/", PERSON, {"query": "who lives downstairs"}),
    Row("POST memories/search/", PERSON, {"query": "downstairs", "message": "{message}"}),
    Row("POST memories/search/", MEMBERS, {"query": "surprise", "message": "{room_message}"}),
    Row("POST memories/batch/", PERSON, {"memories": [TEXT]}),
    Row("POST memories/forget/", PERSON, {"kind": "fact"}),
    Row("POST memories/clear-old/", PERSON),
    Row("GET memories/{memory}/", PERSON),
    Row("PATCH memories/{memory}/", PERSON, TEXT),
    Row("DELETE memories/{memory}/", PERSON),
    Row("GET memories/{memory}/history/", PERSON),
    Row("POST memories/{memory}/restore/", PERSON, {"version": 1}),
    Row("POST memories/{outdated}/confirm-outdated/", PERSON),
    Row("GET core/", PERSON),
    Row("PUT core/", PERSON, TEXT),
    Row("GET core/history/", PERSON),
    Row("POST core/restore/", PERSON, {"version": 1}),
    Row("GET workspace/", PERSON),
    Row("GET workspace/plan.md", PERSON),
    Row("PUT workspace/plan.md", PERSON, TEXT),
    Row("DELETE workspace/plan.md", PERSON),
    Row("POST import/", PERSON, {"memories": [{"memory": "Imported by the table."}]}),
    Row("GET export/", PERSON),
    Row("GET channels/", PERSON),
    Row("POST channels/", PERSON, {"name": "side"}),
    Row("GET channels/{channel}/", PERSON),
    Row("GET channels/{channel}/messages/", PERSON),
    Row("GET channels/{channel}/canvas/", PERSON),
    Row("PUT channels/{channel}/canvas/", PERSON, TEXT),
    Row("GET channels/{room}/", MEMBERS),
    Row("GET channels/{room}/messages/", MEMBERS),
    Row("GET channels/{room}/canvas/", MEMBERS),
    Row("PUT channels/{room}/canvas/", MEMBERS, TEXT),
    Row("DELETE channels/{room}/", OWNER),
    Row("PUT channels/{room}/agents/scout/", OWNER_AND_TEAMMATE),
    Row("DELETE channels/{room}/agents/scout/?owner=owner", OWNER),
    Row("PUT channels/{room}/people/stranger/", OWNER),
    Row("DELETE channels/{room}/people/teammate/", OWNER_AND_TEAMMATE),
    Row("POST messages/search/", PERSON, {"query": "aardvark bittern caribou dugong"}),
    Row("GET sessions/", PERSON),
    Row("POST sessions/", PERSON, {"channel": "{channel}"}),
    Row("POST sessions/", MEMBERS, {"channel": "{room}"}),
    Row("GET sessions/{sibling}/", PERSON),
    Row("GET sessions/{session}/messages/", PERSON),
    Row("POST sessions/{session}/messages/", PERSON, SAID),
    Row("GET sessions/{session}/items/", PERSON),
    Row("POST sessions/{session}/items/", PERSON, SAID),
    Row("DELETE sessions/{session}/items/", PERSON),
    Row("DELETE sessions/{session}/items/{message}/", PERSON),
    Row("POST sessions/{session}/context/", PERSON),
    Row("POST sessions/{session}/reset/", PERSON),
    Row("POST sessions/{session}/learn/", PERSON),
    Row("PUT sessions/{session}/task/", PERSON, TEXT),
    Row("POST sessions/{session}/takeover/", PERSON, {"session": "{sibling}"}),
    Row("GET sessions/{room_session}/messages/", AGENT),
    Row("POST sessions/{room_session}/context/", AGENT),
    Row("GET traces/{trace}/", PERSON),
    Row("GET traces/{room_trace}/", AGENT),
    Row("GET users/", PERSON),
    Row("DELETE users/ada/", AGENT | {"ada"}),
    Row("GET agents/", OWNER),
    Row("POST agents/", OWNER, {"name": "second"}),
    Row("GET agents/scout/", OWNER),
    Row("PATCH agents/scout/", OWNER, {"model": "large"}),
    Row("POST agents/scout/retire/", OWNER),
]

# A form's page is fetched as well as posted to. End users and agents have no way to sign in.
PAGES = [
    Row("FORM /accounts/", OWNER, {}),
    Row("POST /accounts/password/", OWNER, {"old_password": PASSWORD, **NEW_PASSWORD}),
    Row("GET /activity/", PERSON),
    Row("GET /drift/", PERSON),
    Row("FORM /knowledge/", PERSON, {"q": "downstairs"}),
    Row("FORM /knowledge/add/", OWNER, TEXT | {"agent": "scout", "kind": "fact"}),
    Row("POST /knowledge/archived/", OWNER, {"action": "restore"}),
    Row("POST /knowledge/change/", PERSON, {"action": "share", "id": "{memory}"}),
    Row("FORM /knowledge/clear-old/", OWNER, {"previewed": "0" * 32}),
    Row("FORM /knowledge/forget/?id={memory}", PERSON, {"id": "{memory}", "confirmed": "1"}),
    Row("FORM /knowledge/import/", OWNER, TEXT | {"agent": "scout", "step": "import"}),
    Row("GET /knowledge/export/?agent=scout", PERSON),
    Row("GET /knowledge/{memory}/", PERSON),
    Row("FORM /knowledge/{memory}/edit/", PERSON, TEXT | {"kind": "fact", "version": 2}),
    Row("POST /knowledge/{memory}/restore/1/over/2/", PERSON),
    Row("FORM /find/", MEMBERS, {"q": "the"}),
    Row("POST /find/", OWNER, {"q": "the", "step": "preview", "hit": "memory:{memory}:2"}),
    Row("POST /find/", OWNER, {"q": "the", "step": "erase", "hit": "memory:{memory}:2"}),
    Row("POST /find/", OWNER, {"q": "the", "step": "erase", "hit": "message:{room_message}:0"}),
    Row("FORM /try/", OWNER, {"text": "Who lives downstairs?", "channel": "{channel}"}),
    Row("POST /try/", OWNER, {"text": "Who is a surprise?", "channel": "{room}"}),
    Row("POST /try/", OWNER, {"text": "Who lives here?", "asker": "end_user", "user_id": "ada"}),
    Row("GET /replies/{reply}/why/", PERSON),
    Row("GET /replies/{room_reply}/why/", OWNER),
    Row("GET /traces/{trace}/", PERSON),
    Row("GET /traces/{room_trace}/", OWNER),
    Row("POST /traces/{trace}/without/{memory}/", PERSON),
    Row("GET /agents/", OWNER),
    Row("FORM /agents/new/", OWNER, {"name": "second"}),
    Row("FORM /agents/tokens/", OWNER, {"label": "ci"}),
    Row("FORM /agents/tokens/{token}/revoke/", OWNER),
    Row("FORM /agents/{agent}/", OWNER, SETTINGS | {"name": "renamed", "version": 1}),
    Row("FORM /agents/{agent}/connect/", OWNER, {"label": "ci"}),
    Row("FORM /agents/{agent}/core/", PERSON, TEXT | {"version": 2}),
    Row("POST /agents/{agent}/dm/", OWNER),
    Row("FORM /agents/{agent}/retire/", OWNER, {"name": "scout"}),
    Row("GET /agents/{agent}/workspace/", PERSON),
    Row("FORM /agents/{agent}/workspace/new/", PERSON, TEXT | {"path": "new.md"}),
    Row("FORM /agents/{agent}/workspace/{file}/", PERSON, TEXT | {"version": 1}),
    Row("FORM /agents/{agent}/workspace/{file}/delete/", PERSON),
    Row("GET /agents/{agent}/sessions/", OWNER),
    Row("FORM /agents/{agent}/sessions/{sibling}/", PERSON, TEXT),
    Row("POST /agents/{agent}/sessions/{session}/reset/", PERSON),
    Row("POST /agents/{agent}/sessions/{session}/learn/", PERSON),
    Row("POST /agents/{agent}/sessions/{session}/take-over/{sibling}/", PERSON),
    Row("GET /agents/{agent}/users/", OWNER),
    Row("FORM /agents/{agent}/users/{adas_notebook}/erase/", OWNER, {"name": "ada"}),
    Row("GET /chat/", OWNER),
    Row("FORM /chat/new/", OWNER, {"name": "new", "agent": "{agent}"}),
    Row("GET /chat/{channel}/", PERSON),
    Row("GET /chat/{channel}/history/", PERSON),
    Row("GET /chat/{channel}/canvas/", PERSON),
    Row("GET /chat/messages/{message}/", PERSON),
    Row("POST /chat/messages/{question}/answer/", OWNER),
    Row("GET /chat/messages/{room_message}/", MEMBERS),
    Row("FORM /chat/{room}/", MEMBERS, {"text": "What do you remember?", "to": "{agent}"}),
    Row("GET /chat/{room}/history/", MEMBERS),
    Row("POST /chat/{room}/new-chat/", MEMBERS),
    Row("FORM /chat/{room}/canvas/", MEMBERS, TEXT | {"version": 1}),
    Row("GET /chat/{room}/members/", MEMBERS),
    Row("POST /chat/{room}/members/", OWNER, {"name": "stranger"}),
    Row("POST /chat/{room}/agents/{agent}/remove/", OWNER),
    Row("POST /chat/{room}/people/{teammate}/remove/", MEMBERS),
    Row("FORM /chat/{room}/delete/", OWNER, {"name": "team"}),
]

# They hold nobody's records. Signing in, the first-start link and /metrics have their own tests.
OPEN = {
    "",
    "^api/v1/",
    "api/schema/",
    "api/docs/",
    "healthz",
    "metrics",
    "accounts/login/",
    "accounts/logout/",
    "accounts/setup/<str:code>/",
}
# Django's own pages. Those of each model that has an owner are tried below, and the accounts'
# in tests/memories/admin/test_accounts.py.
ADMIN = re.compile(
    r"admin/(\w+/\w+/(add/|<id>/password/|<path:object_id>/(history/|delete/|change/)?)?"
    r"|(login/|logout/|password_change/|autocomplete/|jsi18n/|r/<.*|\^?\(\?P<.*)?)"
)
ID = re.compile(r"\{(\w+)\}")


@pytest.fixture
def cast(owner, teammate, stranger, model):
    return Cast(owner, teammate, stranger)


def requests_of(row):
    method, path = row.request.split()
    return [(verb, path) for verb in (["GET", "POST"] if method == "FORM" else [method])]


def routes(patterns, prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
        else:
            yield route, pattern.callback


def test_every_route_has_a_row():
    tried = defaultdict(set)
    for prefix, rows in (("/api/v1/", REST), ("", PAGES)):
        for method, path in (request for row in rows for request in requests_of(row)):
            path = ID.sub(str(uuid4()), path.replace("{teammate}", "1")).partition("?")[0]
            tried[resolve(prefix + path).route].add(method.lower())
    missing = [
        (route, untried)
        for route, view in routes(get_resolver().url_patterns)
        if route not in OPEN and not ADMIN.fullmatch(route)
        if (untried := set(getattr(view, "actions", ())) - tried[route] - {"head"})
        or not tried[route]
    ]
    assert missing == []


def over_rest(person, method, path, body):
    return person.client.generic(
        method,
        with_query(f"/api/v1/{path}", agent="scout"),
        json.dumps(body or {}) if method in ("POST", "PUT", "PATCH") else "",
        content_type="application/json",
        headers={"Authorization": f"Bearer {person.secret}"},
    )


def in_browser(person, method, path, body):
    browser = person.client
    browser.cookies = SimpleCookie({"sessionid": person.session})  # As before the last request.
    return browser.get(path) if method == "GET" else browser.post(path, body)


def breaches(person, outcome, *, allowed, by_id):
    if extra := outcome.seen - READS[person.name]:
        yield f"saw the text of {extra}"
    if allowed:
        if outcome.status >= 400 or outcome.must_sign_in:
            yield f"was refused with {outcome.status}"
        return
    if foreign := {account for account in outcome.changed if not person.owns(account)}:
        yield f"changed {foreign}"
    if person.name == "nobody":
        if not outcome.must_sign_in:
            yield f"got {outcome.status} without signing in"
    elif outcome.status >= 500 or (by_id and outcome.status != 404):
        yield f"got {outcome.status}"


@pytest.mark.parametrize("whose", ["owner", "ada"])
@pytest.mark.parametrize(
    ("rows", "send"), [(REST, over_rest), (PAGES, in_browser)], ids=["rest", "pages"]
)
def test_each_person_reaches_what_the_table_says_and_no_more(cast, rows, send, whose):
    things = cast.things[whose] | {"adas_notebook": cast.things["ada"]["notebook"]}
    people = [person for person in cast.people if person.session or send is over_rest]
    fill = partial(ID.sub, lambda found: str(things[found[1]]))
    found, seen = [], set()
    for row in (row for row in rows if whose == "owner" or row.allowed is PERSON):
        allowed = row.allowed | {whose}
        body = json.loads(fill(json.dumps(row.body)))
        for method, template in requests_of(row):
            path = with_query(fill(template), user_id=whose if whose != "owner" else "")
            sent = template + (json.dumps(row.body) if send is over_rest else "")
            by_id = bool(ID.search(sent))
            for person in people:
                outcome = cast.attempt(partial(send, person, method, path, body))
                problems = breaches(person, outcome, allowed=person.name in allowed, by_id=by_id)
                found += [f"{method} {template}: {person.name} {problem}" for problem in problems]
                seen |= outcome.seen
                # A form that comes back unsaved would prove nothing about the others' attempts.
                unsaved = outcome.status == 200 and not outcome.changed and send is in_browser
                if person.name == "owner" and method == "POST" and unsaved:
                    assert not getattr(outcome.response.context.get("form"), "errors", None), row
    assert not found, "\n".join(found)
    assert whose in seen


def test_the_admin_shows_text_to_the_auditor_alone_and_changes_nothing_for_others(cast, owner):
    people = {person.name: person for person in cast.people if person.session}
    found, seen, changed = [], set(), set()
    for model in apps.get_models():
        if not (path := getattr(admin.site._registry.get(model), "owner_path", "")):
            continue
        if (row := model.objects.filter(**{path: owner}).last()) is None:
            continue
        form = cast.attempt(partial(in_browser, people["auditor"], "GET", url(row), None)).response
        edit = FormValues(form).values | TEXT
        actions = ["delete_selected", *admin.site._registry[model].actions]
        bulk = {"_selected_action": row.pk, "post": "yes"}
        requests = [
            ("GET", url(row), None),
            ("GET", url(model, "changelist"), None),
            ("POST", url(row), edit),
            ("POST", url(row, "delete"), {"post": "yes"}),
            *(("POST", url(model, "changelist"), bulk | {"action": name}) for name in actions),
        ]
        for name, person in people.items():
            for method, page, body in requests if person.name in STAFF else requests[:3]:
                outcome = cast.attempt(partial(in_browser, person, method, page, body))
                if name == "auditor" and (page == url(row) or not outcome.seen):
                    seen |= outcome.seen
                    changed |= outcome.changed
                elif outcome.seen or outcome.changed or outcome.must_sign_in == (name in STAFF):
                    found.append(f"{method} {page}: {name} got {outcome}")
    assert not found, "\n".join(found)
    assert seen
    assert changed
