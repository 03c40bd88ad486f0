"""A signed-in person, who uses the Agents and Chat pages as their browser would."""

import json

from django.test import Client
from django.urls import reverse

SCRIPT = {"HX-Request": "true"}


class Visitor:
    def __init__(self, person):
        self.client = Client()
        self.client.force_login(person)

    def get(self, route, /, *ids, expect=200, **query):
        response = self.client.get(reverse(route, args=ids), query)
        assert response.status_code == expect, response.content
        return response

    def read(self, route, /, *ids, **query):
        return self.get(route, *ids, **query).text

    def post(self, route, /, *ids, expect=302, query=None, headers=None, **fields):
        address = reverse(route, args=ids)
        response = self.client.post(address, fields, query_params=query, headers=headers)
        assert response.status_code == expect, response.content
        return response

    def refused(self, route, /, *ids, **fields):
        """The page that comes back with the form's errors."""
        return self.post(route, *ids, expect=200, **fields).text

    def send(self, channel, text, *, thread="", expect=200, **fields):
        query = {"thread": thread}
        return self.post(
            "channel", channel, text=text, expect=expect, query=query, headers=SCRIPT, **fields
        )

    def ask_for(self, address):
        return self.client.post(address, headers=SCRIPT)

    def say(self, channel, text, **fields):
        """Send a message, and return the events of its answer, or None if it gets no answer."""
        address = self.send(channel, text, **fields).json()["answer"]
        if address is None:
            return None
        lines = self.ask_for(address).streaming_content
        return [tuple(json.loads(line).values()) for line in lines]


def shown(events):
    """The text that a browser shows after these events."""
    text = ""
    for kind, words in events:
        text = words if kind == "anew" else text + words if kind == "more" else text
    return text
