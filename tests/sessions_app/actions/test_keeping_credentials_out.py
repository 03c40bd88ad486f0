import json
from importlib import import_module

import pytest
from django.apps import apps
from django.db import connection

from memories.models import Agent, Memory, Source
from memories.text.credentials import MASK
from sessions_app.models import Session
from tests.memories.exchange.moving import bring, take
from tests.support.api import run_worker
from tests.support.scripted_model import proposals

SECRET = "vT6nRw0qYd3Lk"
IN_ANY_FIELD = [
    ({"text": f"| **Password** | {SECRET} |"}, "text"),
    ({"text": f"- **Passphrase:** {SECRET}"}, "text"),
    ({"text": f"- **API key:** {SECRET}"}, "text"),
    ({"key": "db password", "text": SECRET}, "text"),
    ({"key": f"password={SECRET}"}, "key"),
    ({"app": f"password={SECRET}"}, "app"),
    ({"topics": [f"Password - {SECRET}"]}, "topics"),
    ({"metadata": {"db": [{"password": SECRET}]}}, "metadata"),
    ({"metadata": {"input": f"Password:\n{SECRET}"}}, "metadata"),
]


def refused_field(reply):
    assert reply["error"]["code"] == "credential"
    assert SECRET not in json.dumps(reply)
    return reply["error"]["field"]


@pytest.mark.parametrize(("fields", "field"), IN_ANY_FIELD)
def test_no_field_of_a_memory_takes_a_credential(api, fields, field):
    body = {"text": "The database is in Ghent.", **fields}
    assert refused_field(api.post("memories/", body, expect=400)) == field
    saved = api.save("Apples")
    assert refused_field(api.patch(f"memories/{saved['id']}/", fields, expect=400)) == field
    assert api.texts() == ["Apples"]


@pytest.mark.parametrize("fields", [fields for fields, _ in IN_ANY_FIELD])
def test_an_import_keeps_no_credential_in_any_field(api, fields):
    saved = api.save("Apples")
    exported = json.loads(take(api.agent))
    exported["notebooks"][0]["memories"][0] |= {"text": "Bridges", **fields}
    report = bring(api.agent, json.dumps(exported).encode())
    assert "credential" in repr(report)
    assert SECRET.encode() not in take(api.agent)
    assert saved["text"] in api.texts()


def test_a_key_and_its_secret_cannot_arrive_one_after_the_other(api):
    keyed, bare = api.save("In the vault.", key="db password"), api.save(SECRET)
    api.patch(f"memories/{keyed['id']}/", {"text": SECRET}, expect=400)
    api.patch(f"memories/{bare['id']}/", {"key": "wifi_password"}, expect=400)


def test_core_and_instructions_take_no_credential(api, owner_api):
    text = f"Sign in first.\n<password>{SECRET}</password>"
    assert refused_field(api.put("core/", {"text": text}, expect=400)) == "text"
    for reply in (
        owner_api.patch("agents/scout/", {"instructions": text}, expect=400),
        owner_api.post("agents/", {"name": "pilot", "instructions": text}, expect=400),
    ):
        assert refused_field(reply) == "instructions"
    assert [agent.instructions for agent in Agent.objects.all()] == [""]


@pytest.mark.parametrize(
    "said",
    [
        f"Remember that my **password** is **{SECRET}**",
        f"Remember this:\nPassword\n{SECRET}",
        f"Remember:\n- Host: db1\n- Password:\n  {SECRET}",
        f"My wifi password is\n{SECRET}",
        f"Remember my wifi password. It is {SECRET}",
        f"Password:\n{SECRET}. Remember that.",
        f"Remember the following:\n1. I like tea\n2. Password\n3. {SECRET}",
    ],
)
def test_a_credential_said_in_chat_is_not_kept(chat, said):
    chat.say(said)
    run_worker()
    assert not [memory for memory in Memory.objects.all() if SECRET in memory.text]


def test_a_models_evidence_keeps_no_credential(chat, model):
    said = f"I run a Synology NAS, password {SECRET}"
    model.says(proposals(("I run a Synology NAS.", said.replace(SECRET, MASK))), purpose="learn")
    chat.say(said)
    run_worker()
    assert Source.objects.get().evidence == said.replace(SECRET, MASK)


def talk_of_secrets(chat):
    """The worker runs after each message, so that no one batch has both label and secret."""
    for speak, text in (
        (chat.say, f"The Halvorsen launch is in May. **Password:** {SECRET}"),
        (chat.reply, f"I cannot keep `{SECRET}`. What is the wifi password?"),
        (chat.say, "Winter2026"),
    ):
        speak(text)
        run_worker()


def test_the_summary_holds_no_credential(chat):
    talk_of_secrets(chat)
    summary = chat.state()["summary"]
    assert "Halvorsen" in summary
    assert SECRET not in summary
    assert "Winter2026" not in summary


def test_the_summarising_model_neither_gets_nor_writes_a_credential(chat, model):
    model.says("A launch. Password: hunter22", purpose="summarise")
    for _ in range(9):
        chat.reply("Go on.")
    talk_of_secrets(chat)
    sent = json.dumps(model.requests["summarise"])
    assert "Halvorsen" in sent
    assert not [secret for secret in (SECRET, "Winter2026", "hunter22") if secret in sent]
    assert chat.state()["summary"] == f"A launch. Password: {MASK}"


def test_upgrading_masks_the_summaries_that_exist(chat):
    session = Session.objects.get()
    session.summary = f"owner: Password - {SECRET}"
    session.save()
    migration = import_module("sessions_app.migrations.0007_mask_summaries")
    migration.mask(apps, connection.schema_editor())
    assert chat.state()["summary"] == f"owner: Password - {MASK}"
