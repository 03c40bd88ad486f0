"""What must hold on all of these pages alike."""

import uuid

import pytest
from django.db import connection
from django.template.loader import render_to_string
from django.test import Client
from django.test.utils import CaptureQueriesContext

from memories.actions.housekeeping import housekeep
from memories.models import Owner
from tests.buzzsite.pages.visitor import Visitor, answered, leave_unused
from tests.support.api import Api, run_worker

MARKUP = '"><blink onclick=x>'
LISTS = ["/knowledge/", "/knowledge/?state=archived", "/knowledge/clear-old/", "/knowledge/add/"]
LISTS += ["/drift/", "/activity/", "/accounts/"]
ASKING = ["/try/", "/find/"]


def fill(api, word):
    """Give a notebook some of everything, and return the addresses of its own pages."""
    chat = api.chat(word)
    api.put("core/", {"text": word})
    api.put(f"channels/{chat.channel}/canvas/", {"text": word})
    chat.say(f"I prefer bullet points. Project {word} is late.")
    run_worker()
    api.save(f"Earlier {word}", key="hub", app=word, topics=[word], pinned=True)
    memory = api.save(f"{word} [[{word}]]", key="hub")["id"]
    api.save(f"See [[hub]] {word}", key=word, scope="channel", channel=chat.channel, pinned=True)
    chat.tool(word, word)
    reply, trace = answered(chat, word, word)
    # After the turn, which would bring it back.
    leave_unused(api.save(f"Archived {word}"), days=91)
    housekeep()
    return [
        *(f"/knowledge/{memory}/", f"/knowledge/{memory}/edit/", f"/knowledge/forget/?id={memory}"),
        *(f"/replies/{reply}/why/", f"/traces/{trace}/", f"/knowledge/?channel={chat.channel}"),
    ]


def test_markup_stays_text_and_nothing_is_cached_inline_or_foreign(visitor, api):
    own = fill(api.for_user(MARKUP), MARKUP)
    pages = [visitor.get(path) for path in LISTS + own]
    pages += [
        visitor.post("/knowledge/", {"q": MARKUP}),
        visitor.get("/knowledge/", user_id=MARKUP),
        visitor.post("/find/", {"q": "blink"}),
        visitor.post("/try/", {"text": MARKUP, "asker": "end_user", "user_id": MARKUP}),
    ]
    assert sum(MARKUP in page.text for page in pages) >= len(pages) - 1
    for page in pages:
        assert not [tag for tag, _ in page.tags if tag in ("blink", "style")]
        assert not page.attribute("onclick") and not page.attribute("style")
        assert all(attributes["src"][0] == "/" for tag, attributes in page.tags if tag == "script")
        assert "no-store" in page.response["Cache-Control"]
        assert "default-src 'self'" in page.response["Content-Security-Policy"]


@pytest.mark.exhaustive
def test_queries_do_not_grow_with_memories_agents_or_end_users(visitor, owner, api):
    def count(paths):
        counts = []
        for path in paths:
            with CaptureQueriesContext(connection) as queries:
                visitor.get(path) if path else visitor.search("bullet")
            counts.append(len(queries))
        with CaptureQueriesContext(connection) as queries:
            visitor.post("/try/", {"agent": "scout", "text": "Which project is late?"})
        return [*counts, len(queries)]

    def grow(numbers):
        for number in numbers:
            fill(Api(owner, f"agent{number}", user_id=f"user{number}"), "word")
            own = fill(api, f"word{number}")
        return [*LISTS, *own, None]

    # Search ranks by meaning in four notebooks at most, so it starts with that many.
    few = count(grow(range(3)))
    assert count(grow(range(3, 5))) == few


@pytest.mark.parametrize("is_superuser", [False, True])
def test_nobody_else_reaches_an_owners_things(api, model, is_superuser):
    other = Visitor(Owner.objects.create_user("other", is_superuser=is_superuser, is_staff=True))
    own = fill(api, "canary")
    before = api.memories()
    pk = before[0]["id"]
    for path in [*own, "/knowledge/?agent=scout"]:
        other.get(path, expect=404)
    everything = {"id": pk, "action": "pin", "confirmed": "yes", "text": "Mine.", "version": 1}
    for path in (
        *("/knowledge/change/", "/knowledge/forget/", f"/knowledge/{pk}/edit/"),
        *(f"/knowledge/{pk}/restore/1/over/2/", f"{own[4]}without/{pk}/"),
    ):
        other.post(path, everything, expect=404)
    other.post("/knowledge/archived/", {"action": "restore"})
    other.post("/knowledge/clear-old/", {"previewed": pk.replace("-", "")})
    assert not any("canary" in other.get(path).html for path in LISTS)
    assert other.search("canary") == []
    assert api.memories() == before and len(api.memories(state="archived")) == 1


@pytest.mark.parametrize("is_superuser", [False, True])
def test_nobody_else_tries_finds_or_erases_an_owners_things(visitor, api, is_superuser):
    outsider = Owner.objects.create_user("other", is_superuser=is_superuser, is_staff=True)
    other, _ = Visitor(outsider), Api(outsider, "theirs")
    fill(api, "canary")
    asked = {"text": "Which project is late?", "channel": api.chat("canary").channel}
    assert "canary" in visitor.post("/try/", asked).html
    for agent in ("scout", "theirs"):
        assert "canary" not in other.post("/try/", asked | {"agent": agent}).html

    def hits(person):
        tags = person.post("/find/", {"q": "canary"}).tags
        return [fields["value"] for _, fields in tags if fields.get("name") == "hit"]

    found = hits(visitor)
    assert len(found) > 5 and hits(other) == []
    for step in ("preview", "erase"):
        page = other.post("/find/", {"q": "canary", "step": step, "hit": found})
        assert "Nothing was erased" in page.text
    assert hits(visitor) == found


def test_signing_in_comes_first(api):
    for path in LISTS + ASKING + fill(api, "canary"):
        for response in (Client().get(path), Client().post(path)):
            assert response.url.startswith("/accounts/login/"), path


@pytest.mark.exhaustive
@pytest.mark.parametrize("bad", ["\x00", "-1", "9" * 5000, "é\n<", " ", "0001-01-01T00:00+23:00"])
def test_bad_parameters_never_give_a_server_error(visitor, api, bad):
    pk = api.save("Kept.")["id"]
    for path, names in {
        "/knowledge/": "agent user_id channel scope kind state page q",
        "/knowledge/add/": "agent user_id channel kind key app topics expires_at",
        "/knowledge/clear-old/": "page previewed",
        "/knowledge/change/": "id action to_channel",
        f"/knowledge/{pk}/": "page",
        f"/knowledge/{pk}/edit/": "channel version",
        "/activity/": "show page",
        "/drift/": "page",
        "/find/": "q step hit",
    }.items():
        good = {"id": pk, "action": "scope", "agent": "scout", "text": "Kept.", "kind": "fact"}
        for name in names.split():
            assert visitor.client.get(path, {name: bad}).status_code < 500, (path, name)
            response = visitor.client.post(path, good | {"version": 1, name: bad})
            assert response.status_code < 500, (path, name)


def test_a_version_too_large_for_the_database_is_missing(visitor, api):
    visitor.post(f"/knowledge/{api.save('Kept.')['id']}/restore/{'9' * 30}/over/1/", expect=404)


def test_error_pages_render(visitor):
    assert "Not found" in visitor.get("/nowhere/", expect=404).text
    assert "No such memory" in visitor.get(f"/knowledge/{uuid.uuid4()}/", expect=404).text
    # Django renders this one with no request.
    assert "Something went wrong" in render_to_string("500.html")
