"""A signed-in person, who reads pages and sends the forms that are on them."""

import json
from datetime import timedelta
from html.parser import HTMLParser

from django.test import Client
from django.urls import reverse
from django.utils import timezone

from memories.models import Memory

HTMX = {"HX-Request": "true"}


class Visitor:
    """`get` and `post` take a path, and give the Page that it ends on. `visit` and `submit` take
    a route's name, and give the response itself."""

    def __init__(self, owner):
        self.client = Client()
        self.client.force_login(owner)

    def get(self, path, *, expect=200, **query):
        return Page(self.client.get(path, query or None), expect)

    def post(self, path, data=None, *, expect=200, htmx=False):
        headers = HTMX if htmx else None
        return Page(self.client.post(path, data, follow=True, headers=headers), expect)

    def search(self, words, **filters):
        return self.post("/knowledge/", {"q": words, **filters}, htmx=True).listed

    def change(self, action, *memories, expect=200, **fields):
        data = {"action": action, "id": [memory["id"] for memory in memories], **fields}
        return self.post("/knowledge/change/", data, expect=expect)

    def visit(self, route, /, *ids, expect=200, **query):
        response = self.client.get(reverse(route, args=ids), query)
        assert response.status_code == expect, response.content
        return response

    def read(self, route, /, *ids, **query):
        return self.visit(route, *ids, **query).text

    def submit(self, route, /, *ids, expect=302, query=None, headers=None, **fields):
        address = reverse(route, args=ids)
        response = self.client.post(address, fields, query_params=query, headers=headers)
        assert response.status_code == expect, response.content
        return response

    def refused(self, route, /, *ids, **fields):
        """The page that comes back with the form's errors."""
        return self.submit(route, *ids, expect=200, **fields).text

    def send(self, channel, text, *, thread="", expect=200, **fields):
        query = {"thread": thread}
        return self.submit(
            "channel", channel, text=text, expect=expect, query=query, headers=HTMX, **fields
        )

    def ask_for(self, address):
        return self.client.post(address, headers=HTMX)

    def say(self, channel, text, **fields):
        """Send a message, and return the events of its answer, or None if it gets no answer."""
        address = self.send(channel, text, **fields).json()["answer"]
        if address is None:
            return None
        lines = self.ask_for(address).streaming_content
        return [tuple(json.loads(line).values()) for line in lines]


class Page(HTMLParser):
    """`text` is what a reader sees, and `fields` what the main forms would send untouched."""

    def __init__(self, response, expect):
        super().__init__()
        assert response.status_code == expect, response.content
        self.response, self.html = response, response.content.decode()
        self.tags, self.fields, self.listed, self._words = [], {}, [], []
        self._inside = {}
        self.feed(self.html)
        self.text = " ".join("".join(self._words).split())

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.tags.append((tag, attributes))
        name = attributes.get("name")
        if tag == "option":
            if "selected" in attributes or self._select not in self.fields:
                self.fields[self._select] = attributes["value"]
        elif tag == "select":
            self._select = name
        elif tag == "input" and (attributes["type"] != "checkbox" or "checked" in attributes):
            self.fields[name] = attributes.get("value", "on" if "checked" in attributes else "")
        self._inside = {"tag": tag, **attributes}

    def handle_endtag(self, tag):
        self._inside = {}

    def handle_data(self, data):
        self._words.append(data)
        if self._inside.get("tag") == "textarea":
            self.fields[self._inside["name"]] = data.removeprefix("\n").replace("\n", "\r\n")
        elif self._inside.get("id", "").startswith("text-of-"):
            self.listed.append(data)

    def attribute(self, name):
        return [attributes[name] for _, attributes in self.tags if name in attributes]


def leave_unused(memory, *, days):
    Memory.objects.filter(pk=memory["id"]).update(last_used_at=timezone.now() - timedelta(days))


def answered(chat, question, reply="Here you are.", **fields):
    """Take a whole turn, and return the ids of its reply and its trace."""
    chat.say(question, **fields)
    trace = chat.context()["trace"]
    return chat.reply(reply), trace


def shown(events):
    """The text that a browser shows after these events."""
    text = ""
    for kind, words in events:
        text = words if kind == "anew" else text + words if kind == "more" else text
    return text
