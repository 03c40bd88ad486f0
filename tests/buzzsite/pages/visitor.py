"""A signed-in person, who reads pages and sends the forms that are on them."""

from datetime import timedelta
from html.parser import HTMLParser

from django.test import Client
from django.utils import timezone

from memories.models import Memory

HTMX = {"HX-Request": "true"}


class Visitor:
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
