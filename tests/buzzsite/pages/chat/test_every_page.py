"""What holds for each address of the Agents and Chat pages, found from the URL table."""

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from buzzsite.pages.agents import urls as agents_urls
from buzzsite.pages.chat import urls as chat_urls
from memories.models import Activity, Owner
from sessions_app.models import Message
from tests.buzzsite.pages.visitor import Visitor
from tests.support.api import Api, run_worker

MARKUP = "<img src=x>\"'"
FIELDS = ("name", "text", "path", "label", "user_id", "agent", "to", "version", "instructions")
PARAMETERS = ("page", "before", "thread", "version", "user_id", "q", "seen", "of")
BAD = (" ", "\x00", "-1", "²", "9" * 30, "x\n" * 35_000)


def routes(patterns=(*agents_urls.urlpatterns, *chat_urls.urlpatterns), prefix=""):
    for pattern in patterns:
        route = prefix + str(pattern.pattern)
        if hasattr(pattern, "url_patterns"):
            yield from routes(pattern.url_patterns, route)
        else:
            yield pattern.name, route


class World:
    """One of everything, with markup in each name and text."""

    def __init__(self, owner, teammate):
        self.owner, self.teammate, self.api = owner, teammate, Api(owner, MARKUP)
        self.room = self.api.chat(MARKUP)
        Visitor(owner).submit("channel-members", self.room.channel, name=teammate.username)
        self.grow(0)

    def grow(self, number):
        text, api = f"{MARKUP}{number}", self.api
        Api(self.owner)  # One more owner token.
        another = Api(self.owner, text).agent
        Visitor(self.owner).submit("channel-members", self.room.channel, agent=another.pk)
        Visitor(self.owner).submit("agent-connect", api.agent.pk, label=text, expect=200)
        self.user, self.sibling = api.for_user(text), api.chat(text)
        self.user.chat(text).say(text)
        api.put("core/", {"text": text})
        api.put(f"channels/{self.room.channel}/canvas/", {"text": text})
        api.put(f"workspace/{text}", {"text": text})
        api.put(f"{self.sibling.path}task/", {"text": text})
        self.room.say(f"Remember that locker {number} is called {text}", speaker="owner")
        self.room.tool(text, text)
        self.room.reply(text)
        self.turn = self.room.say(text, speaker=text, thread=text)
        run_worker()

    def addresses(self):
        ids = {
            "agents/<uuid:pk>": f"agents/{self.api.agent.pk}",
            "tokens/<uuid:pk>": f"tokens/{self.api.token.pk}",
            "chat/<uuid:pk>": f"chat/{self.room.channel}",
            "messages/<uuid:pk>": f"messages/{self.turn}",
            "<uuid:session_pk>": self.room.id,
            "<uuid:sibling_pk>": self.sibling.id,
            "<uuid:file_pk>": self.api.notebook.files.first().pk,
            "<uuid:notebook_pk>": self.user.notebook.pk,
            "<uuid:agent_pk>": self.api.agent.pk,
            "<int:person_pk>": self.teammate.pk,
        }
        for _, route in routes():
            address = f"/{route}"
            for place, value in ids.items():
                address = address.replace(place, str(value))
            assert "<" not in address
            yield address, "<" in route


@pytest.fixture
def world(owner, teammate):
    return World(owner, teammate)


def test_markup_shows_as_text(visitor, world):
    pages = [visitor.client.get(address, follow=True).text for address, _ in world.addresses()]
    pages.append(visitor.read("chat", of="end-users"))
    assert not [page for page in pages if "<img src=x" in page]
    assert sum("&lt;img src=x&gt;" in page for page in pages) > 20


def test_number_of_queries_does_not_grow(visitor, world):
    def counts():
        found = []
        for address, _ in list(world.addresses()):
            with CaptureQueriesContext(connection) as queries:
                visitor.client.get(address)
            found.append(len(queries))
        return dict(zip(routes(), found, strict=True))

    few = counts()
    for number in range(1, 3):
        world.grow(number)
    assert counts() == few
    assert max(few.values()) <= 20


@pytest.mark.parametrize("is_superuser", [False, True])
def test_another_owners_things_are_missing(world, is_superuser):
    outsider = Visitor(Owner.objects.create_user("x", is_superuser=is_superuser, is_staff=True))
    logged = Activity.objects.count()
    for address, names_something in world.addresses():
        read = outsider.client.get(address)
        assert "src=x" not in read.text
        if names_something:
            assert read.status_code in (404, 405), address
            assert outsider.client.post(address, {"text": "Hi"}).status_code == 404, address
    assert Activity.objects.count() == logged


def test_teammate_in_a_room_reaches_none_of_its_agents_pages(mate, world):
    for address, names_something in world.addresses():
        if names_something and address.startswith("/agents/"):
            assert mate.client.post(address).status_code == 404, address


def test_signing_in_comes_first(world):
    for address, _ in world.addresses():
        assert Client().get(address).url.startswith(reverse("login")), address


def test_reading_changes_nothing(visitor, world):
    addresses = list(world.addresses())
    before = Activity.objects.count(), Message.objects.count()
    for address, _ in addresses:
        visitor.client.get(address)
    assert (Activity.objects.count(), Message.objects.count()) == before


@pytest.mark.exhaustive
@pytest.mark.parametrize("bad", BAD, ids=lambda bad: repr(bad[:8]))
def test_bad_input_is_never_a_server_error(visitor, world, bad):
    # Those that remove something come last, so that the rest still have it to work on.
    for address, _ in sorted(world.addresses(), key=lambda found: "remove" in found[0]):
        answers = [
            visitor.client.get(address, dict.fromkeys(PARAMETERS, bad)),
            visitor.client.get(address, {"page": bad, "before": bad, "version": bad, "q": bad}),
            visitor.client.post(address, dict.fromkeys(FIELDS, bad)),
            visitor.client.post(address, {"text": bad, "version": 1}),
            visitor.client.post(address, {"restore": bad, "version": bad}),
        ]
        assert max(answer.status_code for answer in answers) < 500, address
