"""The admin as a browser uses it: a form goes back with every field that it came with."""

from html.parser import HTMLParser

from django.test import Client
from django.urls import reverse

from memories.access import OPERATOR
from memories.models import Heartbeat
from sessions_app.actions.task_notes import take_over, write_task
from sessions_app.models import Session
from tests.support.api import run_worker

SECRET = "zanzibar"


def url(target, page="change"):
    """Of a row's page, or of a model's list or form to add."""
    name = f"admin:{target._meta.app_label}_{target._meta.model_name}_{page}"
    return reverse(name, args=[] if isinstance(target, type) else [target.pk])


def fill(api, tag="a"):
    """Give an agent a record of every kind. Each text holds SECRET."""
    api.configure(instructions=f"Speak of {SECRET}.")
    fields = {"key": f"{SECRET}-{tag}", "topics": [SECRET], "metadata": {"place": SECRET}}
    memory = api.save(f"The {tag} office is in {SECRET}.", pinned=True, **fields)
    api.patch(f"memories/{memory['id']}/", {"text": f"The {tag} office has left {SECRET}."})
    doomed = api.post("memories/", {"text": "Tea is at four."}, headers={"Idempotency-Key": tag})
    api.delete(f"memories/{doomed['id']}/")
    api.put("core/", {"text": f"Core {tag} of {SECRET}"})
    api.put(f"workspace/{SECRET}-{tag}.md", {"text": f"File of {SECRET}"})
    chat, other = api.chat(f"room-{tag}"), api.chat(f"side-{tag}")
    api.put(f"channels/{chat.channel}/canvas/", {"text": f"Canvas of {SECRET}"})
    chat.command(f"Remember that the {tag} depot is in {SECRET}.")
    chat.context()
    run_worker()
    giver, taker = Session.objects.get(pk=other.id), Session.objects.get(pk=chat.id)
    write_task(actor=OPERATOR, notebook=api.notebook, session=giver, text=f"Go to {SECRET}")
    take_over(actor=OPERATOR, notebook=api.notebook, session=taker, sibling=giver)
    for session in (giver, taker):
        session.summary = f"About {SECRET}"
        session.save(update_fields=["sealed_summary"])
    api.notebook.sweeps.create(tombstones=[], replies=[], redact=False)
    Heartbeat.beat(tag)


class FormValues(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.values, self._open = {}, None
        page = response.content.decode()
        self.feed(page[page.index('id="content-main"') :])

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        name, kind = attributes.get("name"), attributes.get("type")
        if tag in ("textarea", "select"):
            self._open = (tag, name)
        elif tag == "option" and "selected" in attributes:
            self.values.setdefault(self._open[1], []).append(attributes["value"])
        elif tag == "input" and name and kind != "submit":
            if kind not in ("checkbox", "radio"):
                self.values[name] = attributes.get("value", "")
            elif "checked" in attributes:
                self.values.setdefault(name, []).append(attributes.get("value", "on"))

    def handle_endtag(self, tag):
        if tag in ("textarea", "select"):
            self._open = None

    def handle_data(self, data):
        if self._open and self._open[0] == "textarea":
            self.values[self._open[1]] = data.removeprefix("\n").replace("\n", "\r\n")


class Staff:
    def __init__(self, person):
        self.person, self.client = person, Client()
        self.client.force_login(person, backend="django.contrib.auth.backends.ModelBackend")

    def page(self, target, page="change", **query):
        response = self.client.get(url(target, page), query)
        assert response.status_code == 200
        return response.content.decode()

    def form(self, target, page="change"):
        return FormValues(self.client.get(url(target, page))).values

    def edit(self, row, **typed):
        return self.client.post(url(row), self.form(row) | typed)

    def add(self, model, **typed):
        return self.client.post(url(model, "add"), self.form(model, "add") | typed)

    def delete(self, row):
        return self.client.post(url(row, "delete"), {"post": "yes"})

    def act(self, action, rows):
        data = {"action": action, "_selected_action": [row.pk for row in rows], "post": "yes"}
        return self.client.post(url(type(rows[0]), "changelist"), data, follow=True)


def errors(response):
    assert response.status_code == 200
    return response.context["adminform"].form.errors
