import pytest
from django.apps import apps
from django.contrib import admin
from django.db import connection
from django.test.utils import CaptureQueriesContext

from memories.models import Activity, Agent, Memory, Notebook, Owner, Token, Verb
from memories.sealing.fields import sealed_attributes
from sessions_app.models import Message
from tests.memories.admin.staff import SECRET, Staff, fill, url
from tests.support.api import Api

MODELS = [
    *apps.get_app_config("memories").get_models(),
    *apps.get_app_config("sessions_app").get_models(),
]
# A cache and a table of digests, with nothing to read or decide.
MODELS = [model for model in MODELS if not model.__name__.startswith(("Snapshot", "Handle"))]
WITH_TEXT = {Agent} | {model for model in MODELS if sealed_attributes(model)} - {
    apps.get_model("memories.Tombstone"),
    apps.get_model("memories.Channel"),  # The admin shows no title.
}


@pytest.fixture
def filled(api):
    fill(api)


def readings(owner):
    return owner.activity.filter(verb=Verb.READ)


def test_every_model_is_registered():
    assert [model for model in MODELS if not admin.site.is_registered(model)] == []


def test_lists_show_no_text_of_other_owners_even_to_a_superuser(filled, root, owner):
    for model in MODELS:
        assert model.objects.exists(), model
        assert SECRET not in root.page(model, "changelist"), model
        assert SECRET not in root.page(model, "changelist", q="owner", o="2.3"), model
    assert not readings(owner).exists()


def test_ones_own_text_is_listed_and_read_without_a_log_entry(clerk):
    fill(Api(clerk.person, "scout"))
    for model in WITH_TEXT:
        assert SECRET in clerk.page(model, "changelist", whose="mine"), model
        assert SECRET in clerk.page(model.objects.first()), model
    assert not readings(clerk.person).exists()


def test_a_page_that_shows_anothers_text_logs_the_reading(filled, root, owner):
    for model in MODELS:
        row = model.objects.first()
        shown = SECRET in root.page(row)
        assert shown == (model in WITH_TEXT), model
        entries = readings(owner).filter(code=model._meta.model_name)
        expected = [(root.person.pk, row.pk)] if shown else []
        assert list(entries.values_list("by", "subject")) == expected, model


def test_without_the_permission_no_page_shows_text_or_takes_a_change(filled, clerk, owner):
    for model in set(MODELS) - {Owner}:
        row = model.objects.first()
        assert SECRET not in clerk.page(row) + clerk.page(row, "history"), model
        assert clerk.client.post(url(row), {"text": "Mine now"}).status_code == 403, model
        assert clerk.delete(row).status_code == 403, model
    assert not readings(owner).exists()


def test_no_page_shows_ciphertext_keys_or_digests(filled, root):
    for model in MODELS:
        page = root.page(model.objects.first())
        for sign in ("field-sealed_", "wrapped_key", "digest", "field-answer", "\\x01"):
            assert sign not in page, model


@pytest.mark.parametrize(
    ("model", "lookup"),
    [
        (Agent, "sealed_instructions__gt"),
        (Token, "digest__startswith"),
        (Notebook, "wrapped_key__gt"),
        (Notebook, "agent__sealed_instructions__gt"),
        (Token, "owner__password__startswith"),
    ],
)
def test_a_hidden_column_cannot_be_filtered_on(clerk, model, lookup):
    assert clerk.client.get(url(model, "changelist"), {lookup: "a"}).status_code == 400


def test_a_channels_owner_does_not_see_a_guest_agents_tool_results(clerk, teammate):
    host = Api(clerk.person, "host").chat("team")
    Api(clerk.person).put(f"channels/{host.channel}/people/teammate/")
    guest = Api(teammate, "guest")
    Api(teammate).put(f"channels/{host.channel}/agents/guest/")
    session = guest.post("sessions/", {"channel": host.channel})["id"]
    result = {"role": "tool", "name": "mail", "content": SECRET}
    guest.post(f"sessions/{session}/messages/", {"messages": [result]})
    assert SECRET not in clerk.page(Message, "changelist") + clerk.page(Message.objects.get())


@pytest.mark.exhaustive
def test_lists_make_the_same_number_of_queries_however_long(root, api, teammate):
    def counts():
        found = {}
        for model in MODELS:
            with CaptureQueriesContext(connection) as queries:
                root.page(model, "changelist")
            found[model] = len(queries)
        return found

    fill(Api(root.person, "first"))
    few = counts()
    for tag, another in zip(
        "bcd", (api, Api(root.person, "second"), Api(teammate, "t")), strict=True
    ):
        fill(another, tag)
    assert counts() == few


def test_markup_shows_as_text(root):
    markup = "<img src=x onerror=alert(1)>"
    api = Api(root.person, markup)
    api.save(markup, topics=[markup], app=markup)
    api.chat(markup).say(markup)
    for model in MODELS:
        assert markup not in root.page(model, "changelist")
        if row := model.objects.first():
            assert markup not in root.page(row)


def test_a_damaged_memory_is_shown_as_such_and_can_be_forgotten(root):
    Api(root.person, "scout").save("The gate code changes monthly.")
    Memory.objects.update(sealed_text=b"\x01" + bytes(40))
    memory = Memory.objects.get()
    assert "Unreadable" in root.page(Memory, "changelist")
    assert "Unreadable" in root.page(memory)
    assert root.delete(memory).status_code == 302
    assert not Memory.objects.exists()


def test_the_activity_log_cannot_be_edited_or_deleted(api, root):
    entry = Activity.objects.first()
    assert root.client.post(url(entry), {}).status_code == 403
    assert root.delete(entry).status_code == 403


def test_staff_need_the_models_own_permission_too(filled):
    newcomer = Staff(Owner.objects.create_user("newcomer", is_staff=True))
    for model in MODELS:
        assert newcomer.client.get(url(model, "changelist")).status_code == 403
