"""Imported chats are history: they are recalled, run no command, and teach only on request."""

import json

import pytest

from memories.models import Channel, Memory
from sessions_app import tasks
from sessions_app.learning import queue
from sessions_app.models import Learning, Message
from tests.memories.exchange.chat_exports import TOOLS, at, bio, chatgpt
from tests.memories.exchange.moving import bring, take
from tests.memories.exchange.reading import zip_of
from tests.support.api import run_worker

KILN = ("Our kiln cracked at cone nine last winter.", "Then fire it more slowly.")


def passages(api, query):
    chat = api.chat("today", kind="dm")
    chat.say(query)
    return [passage["text"] for passage in chat.context()["passages"]]


def contents(**filters):
    return [m.content for m in Message.objects.filter(**filters).order_by("position")]


@pytest.mark.parametrize("tool", TOOLS)
def test_an_export_becomes_history_with_its_dates_and_title(api, tool):
    export = zip_of({"conversations.json": json.dumps([TOOLS[tool](*KILN, title="Kilns")])})
    assert api.post("import/", export, dry_run="true")["messages"] == 2
    assert not Channel.with_erased.exists()
    report = api.post("import/", export)
    assert (report["format"], report["sessions"], report["messages"]) == (tool, 1, 2)
    channel = Channel.objects.get()
    assert (channel.title, channel.created_at) == ("Kilns", at(0))
    assert b"Kilns" not in bytes(channel.sealed_title) + channel.name.encode()
    history = api.get(f"channels/{channel.pk}/messages/")["results"]
    assert [message["content"] for message in history] == list(KILN)
    assert [m.created_at for m in channel.messages.order_by("position")] == [at(0), at(1)]


def test_the_report_names_the_setting_under_which_passages_are_recalled(api):
    report = bring(api.agent, [chatgpt(*KILN)])
    assert "set the agent's recall_history to everywhere" in " ".join(report.notes)
    assert passages(api, "When did the kiln crack?") == []
    api.configure(recall_history="everywhere")
    assert KILN[0] in passages(api, "At which cone did our kiln crack?")
    assert passages(api.for_user("ana"), "At which cone did our kiln crack?") == []


def test_no_command_runs_and_nothing_is_learned_unasked(api):
    api.save("I live in Ghent.")
    turns = ("Forget that I live in Ghent.", "Done.", "Remember that I am vegan.", "I love jazz.")
    bring(api.agent, [chatgpt(*turns)])
    run_worker()
    assert [memory.text for memory in Memory.objects.all()] == ["I live in Ghent."]


@pytest.mark.parametrize("was_imported", [False, True])
def test_on_request_the_persons_words_are_learned_into_the_review_queue(api, was_imported):
    api.save("I live in Ghent.")
    turns = ("I am allergic to peanuts.", "I love jazz.", "Forget that I live in Ghent.", "Done.")
    export = json.dumps([chatgpt(*turns)]).encode()
    if was_imported:
        api.post("import/", export)
    api.post("import/", export, learn="true")
    run_worker()
    [learned] = Memory.objects.filter(state="pending")
    assert ("peanuts" in learned.text, learned.observed_at) == (True, at(0))
    assert (api.texts(), queue.backlog()) == (["I live in Ghent."], 0)


@pytest.mark.parametrize("learner", ["built-in", "model"])
def test_what_an_old_chat_asked_to_remember_awaits_review(api, request, learner):
    if learner == "model":
        request.getfixturevalue("model")
    turns = ("Remember that I am vegan.", "OK.", "Remember that my password is hunter22!x")
    bring(api.agent, [chatgpt(*turns)], learn=True)
    run_worker()
    assert [(m.text, m.state) for m in Memory.objects.all()] == [("I am vegan", "pending")]


def test_an_old_chat_changes_no_memory_unreviewed(api):
    api.save("I live in Ghent.", observed_at="2020-01-01T00:00:00Z")
    bring(api.agent, [chatgpt("I moved to Porto. I live in Porto now.")], learn=True)
    run_worker()
    assert [(m["text"], m["outdated_by"]) for m in api.memories()] == [("I live in Ghent.", None)]
    assert "Porto" in str(api.texts(state="pending"))


def test_imported_messages_are_learned_oldest_first_and_behind_new_ones(api, chat, monkeypatch):
    monkeypatch.setattr(queue, "IMPORTED_AT_ONCE", 1)
    bring(api.agent, [chatgpt("Newer", minute=60), chatgpt("Older", id="old")], learn=True)
    chat.say("Today")
    order = []
    while tasks._learn(api.notebook.pk):
        order += set(contents(learning=Learning.DONE)) - set(order)
    assert order == ["Today", "Older", "Newer"]


def test_a_new_message_is_embedded_ahead_of_an_imports_backlog(api, chat):
    bring(api.agent, [chatgpt(*KILN)])
    chat.say("Today")
    with tasks._embedding:
        tasks.follow_up(chat.id, api.notebook.pk)
    assert contents(vector_model="") == list(KILN)


def test_importing_again_adds_only_what_a_chat_has_gained(agent):
    bring(agent, [chatgpt(*KILN)])
    assert bring(agent, [chatgpt(*KILN)]).messages == 0
    assert bring(agent, [chatgpt(*KILN, "It held.")]).messages == 1
    assert (Channel.objects.count(), contents()) == (1, [*KILN, "It held."])


def test_a_chat_with_no_id_or_date_is_known_again(agent):
    chat = f"User: {KILN[0]}\nAssistant: {KILN[1]}"
    assert [bring(agent, chat).messages for _ in range(2)] == [2, 0]


def test_what_was_off_the_record_there_is_off_the_record_here(api):
    api.configure(recall_history="everywhere")
    hushed = chatgpt("Off the record: our kiln is stolen.", "Noted.", *KILN)
    temporary = chatgpt("Our kiln is uninsured.", "Oh.", id="t", is_do_not_remember=True)
    bring(api.agent, [hushed, temporary])
    assert contents(withheld=False) == list(KILN)
    assert not {b"stolen", b"uninsured"} & set(take(api.agent).replace(b".", b" ").split())


def test_an_import_does_not_bring_back_what_was_forgotten(api):
    api.delete(f"memories/{api.save('I am allergic to peanuts.')['id']}/")
    turns = ("I am allergic to peanuts.", "Noted.", *KILN, bio("I am allergic to peanuts."))
    bring(api.agent, [chatgpt(*turns)], learn=True)
    run_worker()
    assert contents(withheld=False) == list(KILN)
    assert not [memory for memory in Memory.objects.all() if "peanuts" in memory.text]


def test_a_credential_in_an_old_chat_is_never_recalled(api):
    api.configure(recall_history="everywhere")
    secret = "ghp_" + "a1B2" * 9
    bring(api.agent, [chatgpt(f"The kiln controller's token is {secret}", title=secret)])
    assert secret not in " ".join(passages(api, "What is the kiln controller's token?"))
    assert secret not in Channel.objects.get(sealed_title__gt=b"").title


def test_a_bound_token_imports_chats_into_its_own_notebook_alone(api):
    ana = api.for_user("ana")
    ana.post("import/", json.dumps([chatgpt(*KILN)]).encode())
    found = [each.post("messages/search/", {"query": "kiln"})["results"] for each in (ana, api)]
    assert list(map(bool, found)) == [True, False]
