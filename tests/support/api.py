"""The REST API as a test calls it, in process. Each call asserts the status that it expects."""

import json
from urllib.parse import urlencode

from django.test import Client
from django.utils import timezone

from memories.access import OPERATOR, agents_of
from memories.actions.agents import create_agent
from memories.actions.notebooks import open_notebook
from memories.actions.tokens import issue_token
from sessions_app import tasks
from sessions_app.learning import queue
from sessions_app.models import Session

SUCCESS = (200, 201, 204)


class Api:
    """One token's view. Without `agent` it is the owner's token."""

    def __init__(self, owner, agent=None, *, user_id=None, bound=""):
        self.owner, self.user_id = owner, user_id or bound
        self.agent = agent and (
            agents_of(owner).filter(name=agent).first()
            or create_agent(actor=OPERATOR, owner=owner, name=agent)
        )
        self.token, self.secret = issue_token(
            actor=OPERATOR, owner=owner, agent=self.agent, user_id=bound
        )
        self.query = {"user_id": user_id} if user_id else {}

    @property
    def notebook(self):
        self.agent.refresh_from_db()
        return open_notebook(actor=OPERATOR, agent=self.agent, user_id=self.user_id)

    def for_user(self, user_id):
        return Api(self.owner, self.agent.name, user_id=user_id)

    def configure(self, **settings):
        return Api(self.owner).patch(f"agents/{self.agent.name}/", settings)

    def send(self, method, path, body=None, *, headers=None, **query):
        """The raw response."""
        query = urlencode(self.query | query, doseq=True)
        return Client().generic(
            method,
            f"/api/v1/{path}?{query}" if query else f"/api/v1/{path}",
            body if isinstance(body, bytes) else json.dumps(body) if body is not None else "",
            content_type="application/json",
            headers={"Authorization": f"Bearer {self.secret}", **(headers or {})},
        )

    def call(self, method, path, body=None, *, expect=None, **options):
        response = self.send(method, path, body, **options)
        assert response.status_code in ((expect,) if expect else SUCCESS), response.content
        return response.json() if response.content else None

    def get(self, path, **options):
        return self.call("GET", path, **options)

    def post(self, path, body=None, **options):
        return self.call("POST", path, body or {}, **options)

    def put(self, path, body=None, **options):
        return self.call("PUT", path, body, **options)

    def patch(self, path, body, **options):
        return self.call("PATCH", path, body, **options)

    def delete(self, path, **options):
        return self.call("DELETE", path, **options)

    def save(self, text, **fields):
        return self.post("memories/", {"text": text, **fields})

    def memories(self, **filters):
        return self.get("memories/", limit=1000, **filters)["results"]

    def texts(self, **filters):
        return [memory["text"] for memory in self.memories(**filters)]

    def search(self, query, **fields):
        found = self.post("memories/search/", {"query": query, **fields})["results"]
        return [memory["text"] for memory in found]

    def chat(self, name="general", *, thread=None, **fields):
        """The session in the channel of this name."""
        channel = self.post("channels/", {"name": name, **fields})["id"]
        return Chat(self, channel, thread)


class Chat:
    def __init__(self, api, channel, thread=None):
        self.api, self.channel = api, channel
        session = api.post("sessions/", {"channel": channel, "thread": thread})
        self.id, self.thread = session["id"], session["thread"]
        self.path = f"sessions/{self.id}/"

    def post(self, *messages, expect=None, **fields):
        return self.api.post(
            f"{self.path}messages/", {"messages": messages, **fields}, expect=expect
        )

    def say(self, content, **fields):
        """Post a user message, and return its id."""
        return self.post({"role": "user", "content": content, **fields})["ids"][0]

    def reply(self, content, **fields):
        return self.post({"role": "assistant", "content": content, **fields})["ids"][0]

    def tool(self, name, content):
        return self.post({"role": "tool", "name": name, "content": content})["ids"][0]

    def command(self, content, **fields):
        [command] = self.post({"role": "user", "content": content, **fields})["commands"]
        return command

    def context(self, **fields):
        return self.api.post(f"{self.path}context/", fields)

    def prompt(self, **fields):
        """All the text that a model would be given."""
        context = self.context(**fields)
        return "\n".join([context["system"], *(json.dumps(m) for m in context["history"])])

    def state(self):
        return self.api.get(self.path)

    def history(self):
        return [m["content"] for m in self.api.get(f"channels/{self.channel}/messages/")["results"]]


def run_worker():
    """Do what the worker would, by running its tasks in this thread."""
    for notebook in set((queue.due() | queue.imported()).values_list("notebook", flat=True)):
        tasks.learn(notebook)
    for session in Session.objects.filter(summary_due_at__lte=timezone.now()):
        tasks.summarise_session(session.pk)
    tasks.sweep()
