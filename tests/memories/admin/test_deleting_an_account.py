"""A deleted account leaves neither its words nor its name in what other owners keep."""

import pytest
from django.apps import apps
from django.test import Client

from memories.actions.erasure import destroying
from memories.actions.erasure.purging import purge
from memories.models import Channel, Owner
from sessions_app.chat.speaking import say
from sessions_app.chat.timeline import read_timeline
from tests.conftest import PASSWORD
from tests.support.api import Api, Chat, run_worker


@pytest.mark.parametrize("rows_at_once", [0, 1000])
@pytest.mark.parametrize("retired_earlier", [False, True])
def test_their_words_and_name_leave_other_owners_channels_and_every_log(
    root, room, owner, teammate, monkeypatch, rows_at_once, retired_earlier
):
    channel, theirs = Channel.objects.get(), Api(teammate, "aide")
    Api(teammate).put(f"channels/{room.channel}/agents/aide/")
    aide = Chat(theirs, room.channel)
    say(person=teammate, channel=channel, text="@scout my pager is 5521", thread="")
    room.reply("Noted: 5521.")
    aide.say("My desk is by the kiln.", speaker="teammate")
    aide.reply("By the kiln, then.")
    say(person=owner, channel=channel, text="@aide where is lunch?", thread="")
    aide.reply("Near the kiln.")
    room.say("Thanks, all.", speaker="owner")
    run_worker()
    for password in ("wrong", PASSWORD, "wrong"):
        Client().post("/accounts/login/", {"username": "teammate", "password": password})
    assert root.edit(teammate, email="teammate@example.com").status_code == 302
    if retired_earlier:
        Api(teammate).post("agents/aide/retire/")

    monkeypatch.setattr(destroying, "ROWS_AT_ONCE", rows_at_once)
    assert "other owners&#x27; channels" in root.page(teammate, "delete")
    assert root.delete(teammate).status_code == 302
    kept = ["[redacted]"] * 4 + ["@aide where is lunch?", "[redacted]", "Thanks, all."]
    assert room.history() == kept
    assert "5521" not in room.prompt() and "kiln" not in room.prompt()

    purge()
    assert room.history() == kept
    for model in apps.get_models():
        assert "teammate" not in str(list(model._base_manager.values_list())), model
    namesake = Owner.objects.create_user("teammate")
    entries = read_timeline(Channel.objects.get(), namesake).entries
    assert not any(entry.is_viewers for entry in entries)
