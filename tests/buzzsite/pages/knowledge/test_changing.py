from datetime import timedelta

import time_machine
from django.utils import timezone

from memories.actions.housekeeping import housekeep
from tests.buzzsite.pages.visitor import leave_unused
from tests.support.api import run_worker


def test_a_selection_across_notebooks_is_pinned_and_shared(visitor, api):
    ana = api.for_user("ana")
    chosen = api.save("One."), ana.save("Two.")
    api.save("Three.")
    assert "Pinned 2 memories." in visitor.change("pin", *chosen).text
    visitor.change("share", *chosen)
    marked = [m["text"] for m in api.memories() + ana.memories() if m["pinned"] and m["shareable"]]
    assert marked == ["One.", "Two."]


def test_a_change_of_scope_that_fails_for_one_changes_none(visitor, api, chat):
    mine, hers = api.save("Mine."), api.for_user("ana").save("Hers.")
    page = visitor.change("scope", mine, hers, to_channel=chat.channel, expect=400)
    assert "Nothing was changed" in page.text
    assert api.texts(scope="global") == ["Mine."]
    visitor.change("scope", mine, to_channel=chat.channel)
    assert api.texts(scope="channel") == ["Mine."]


def test_the_review_queue_shows_a_proposed_change_and_approves_it(visitor, api, chat):
    chat.say("I live in Ghent.")
    run_worker()
    api.configure(review_learned=True)
    chat.say("I live in Porto now.")
    run_worker()
    [proposal] = api.memories(state="pending")
    assert "Would replace: I live in Ghent" in visitor.get("/knowledge/", state="pending").text
    assert "would replace" in visitor.get(f"/knowledge/{proposal['id']}/").text
    visitor.change("approve", proposal)
    assert api.texts() == [proposal["text"]]


def test_forgetting_asks_first_and_redacts_only_on_request(visitor, api, chat):
    chat.command("Remember that the gate is green.")
    chat.command("Remember that the van is leased.")
    gate, van = sorted(api.memories(), key=lambda memory: memory["text"])
    asked = visitor.post("/knowledge/forget/", {"id": gate["id"]})
    assert "stays in the channel's history unless redacted" in asked.text
    assert len(api.memories()) == 2
    visitor.post("/knowledge/forget/", asked.fields)
    visitor.post("/knowledge/forget/", {"id": van["id"], "confirmed": "yes", "redact": "on"})
    assert api.memories() == []
    assert chat.history() == ["Remember that the gate is green.", "[redacted]"]


def test_clear_old_erases_what_it_previewed_and_no_more(visitor, api):
    leave_unused(api.save("Old."), days=91)
    leave_unused(api.save("Pinned.", pinned=True), days=91)
    leave_unused(api.save("Nearly."), days=89.5)
    leave_unused(api.for_user("ana").save("Hers."), days=91)
    path = "/knowledge/clear-old/?user_id=+"
    preview = visitor.get(path)
    assert "Erase 1 memory" in preview.text and "Old." in preview.text
    with time_machine.travel(timezone.now() + timedelta(days=1)):
        visitor.post(path, preview.fields)
    assert sorted(api.texts()) == ["Nearly.", "Pinned."]
    assert api.for_user("ana").texts() == ["Hers."]


def test_the_banner_restores_what_was_archived_since_it_was_last_dismissed(visitor, api):
    leave_unused(api.save("Long ago."), days=91)
    housekeep()
    assert "1 memory was archived" in visitor.get("/knowledge/").text
    assert "since you last" not in visitor.post("/knowledge/archived/", {"action": "dismiss"}).text
    leave_unused(api.save("Lately."), days=91)
    housekeep()
    page = visitor.post("/knowledge/archived/", {"action": "restore"})
    assert page.listed == ["Lately."] and "since you last" not in page.text


def test_restoring_at_the_cap_says_what_made_room(visitor, owner, api):
    owner.memory_cap = 1
    owner.save()
    first = api.save("First.")
    api.save("Second.")
    assert "1 memory went to the archive" in visitor.change("restore", first).text
    assert api.texts() == ["First."]
