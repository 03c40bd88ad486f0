"""Version 2 of our JSON: conversations, sources, canvases and files, and whose they are."""

import json

import pytest
from django.db import transaction
from hypothesis import example, given, settings
from hypothesis import strategies as st

from memories.models import Channel, Memory
from sessions_app.models import Message, TaskNote, WorkspaceFile
from tests.memories.exchange.moving import bring, stored, take
from tests.memories.exchange.test_round_trip import PROPERTY, TEXT, columns, contents
from tests.support.api import Api, run_worker

ROOMS = {"ops": {}, "ü": {"kind": "dm"}, "all": {"shared": True}}
CALL = {"id": "1", "type": "function", "function": {"name": "web", "arguments": "{}"}}
ACTS = {
    "say": lambda chat, text: chat.say(text, speaker=person(chat.api)),
    "say abroad": lambda chat, text: chat.say(
        text, speaker=person(chat.api), created_at="2025-03-04T09:00:00+05:30"
    ),
    "guest": lambda chat, text: chat.say(text, speaker="bo"),
    "reply": lambda chat, text: chat.reply(text),
    "tool": lambda chat, text: chat.post(
        {"role": "assistant", "content": "", "tool_calls": [CALL]},
        {"role": "tool", "content": text, "name": "web", "tool_call_id": "1"},
    ),
    "teach": lambda chat, text: chat.say("Remember that I row.", speaker=person(chat.api)),
    "canvas": lambda chat, text: chat.api.put(f"channels/{chat.channel}/canvas/", {"text": text}),
    "file": lambda chat, text: chat.api.put("workspace/notes/a.md", {"text": text}),
    "task": lambda chat, text: chat.api.put(f"{chat.path}task/", {"text": text}),
    "reset": lambda chat, text: chat.api.post(f"{chat.path}reset/"),
}
STEPS = st.tuples(
    st.sampled_from(["", "ana", "Ben ☃"]),
    st.sampled_from(list(ROOMS)),
    st.sampled_from([None, "t1"]),
    st.sampled_from(list(ACTS)),
    TEXT,
)
# The worker's and the learner's bookkeeping, and the marks that find a chat that a client resends.
NOT_CARRIED = (
    *("received_at", "imported", "learning", "learn_after", "holds_credential"),
    *("words_mark", "chain_mark", "names"),
)


def person(api):
    return api.user_id or api.owner.username


def message_of(message, owner):
    found = columns(message, "content", "details")
    for name in ("speaker", "turn_of"):
        found[name] = "the owner" if found[name] == owner.username else found[name]
    found |= {"user_id": message.notebook.user_id, "session": message.session.thread}
    return {name: value for name, value in found.items() if name not in NOT_CARRIED}


def conversations(agent):
    """Read from the tables, so that a column which the export forgets cannot go unseen."""
    channels = {
        (channel.account.user_id, channel.name, channel.kind, channel.shared): (
            channel.created_at,
            [message_of(each, agent.owner) for each in channel.messages.order_by("position")],
            [(each.version, each.text, each.created_at) for each in channel.canvas_versions.all()],
            {
                each.thread: (each.summary, each.starts_after, each.created_at, each.updated_at)
                for each in channel.sessions.all()
            },
        )
        for channel in agent.channels.all()
    }
    files = {
        (file.notebook.user_id, file.path): (file.text, file.version, file.updated_at)
        for file in WorkspaceFile.objects.filter(notebook__agent=agent)
    }
    tasks = {
        (note.notebook.user_id, note.session.channel.name, note.session.thread): note.text
        for note in TaskNote.objects.filter(notebook__agent=agent)
    }
    sources = [
        [
            (each.version, each.evidence, Message.objects.get(pk=each.message_id).created_at)
            for each in memory.sources.all()
        ]
        for memory in stored(agent)
    ]
    return channels, files, tasks, sources


def whole(agent):
    memories, cores = contents(agent)
    return memories, {u: core for u, core in cores.items() if core}, conversations(agent)


@pytest.mark.exhaustive
@settings(PROPERTY, max_examples=8)
@given(steps=st.lists(STEPS, min_size=3, max_size=8), threaded=st.booleans())
@example(steps=[("", "ops", "t1", act, act) for act in ACTS], threaded=True)
@example(steps=[(u, "all", None, act, u) for u in ("ana", "ben") for act in ACTS], threaded=False)
def test_export_then_import_gives_equal_conversations(api, stranger, steps, threaded):
    with transaction.atomic():
        api.configure(thread_scoped_sessions=threaded)
        for user_id, room, thread, act, text in steps:
            caller = api.for_user(user_id) if user_id else api
            ACTS[act](caller.chat(room, thread=thread, **ROOMS[room]), text)
        copy, export, original = Api(stranger, "copy").agent, take(api.agent), whole(api.agent)
        assert not bring(copy, export).skipped
        assert whole(copy) == original
        for agent in (copy, api.agent):
            assert bring(agent, export).messages == 0
            assert whole(agent) == original
        transaction.set_rollback(True)


def test_the_newer_fields_of_a_memory_travel(api, owner_api, stranger):
    fields = {"text": "Shut on Monday.", "for_end_users": True, "expires_at": "2190-01-01T00:00Z"}
    older = owner_api.post("memories/", fields, agent="scout")
    Memory.objects.filter(pk=older["id"]).update(outdated_by=api.save("Open on Monday.")["id"])
    bring(copy := Api(stranger, "copy").agent, take(api.agent))
    older, newer = stored(copy)
    assert (older.for_end_users, older.expires_at.year, older.outdated_by) == (True, 2190, newer)


def test_an_end_users_export_holds_only_what_is_theirs(api, owner):
    for caller in (api, api.for_user("ana"), api.for_user("ben")):
        name = f"{person(caller)}mark"
        for chat in (caller.chat("own", kind="dm"), caller.chat("all", shared=True)):
            for act in ("say", "reply", "tool", "task", "file", "canvas"):
                ACTS[act](chat, f"{name} {act}")
        caller.save(f"{name} memory")
        caller.put("core/", {"text": f"{name} core"})
    caller.chat("all", shared=True).say("guestmark", speaker="bo")
    run_worker()
    export = Api(owner, "scout", bound="ana").get("export/")
    text = json.dumps(export)
    assert not [name for name in ("ownermark", "benmark", "guestmark", '"ben"') if name in text]
    for act in ("say", "reply", "tool", "task", "file", "canvas", "memory", "core"):
        assert f"anamark {act}" in text
    [shared] = [channel for channel in export["channels"] if channel["shared"]]
    assert "anamark say" in [message["content"] for message in shared["messages"]]


def test_what_was_forgotten_leaves_only_its_place(api, chat, stranger):
    chat.say("Remember that I am allergic to peanuts.")
    chat.reply("No peanuts, then.")
    chat.say("What is for lunch?")
    api.delete(f"memories/{api.memories()[0]['id']}/")
    export = take(api.agent)
    assert b"peanuts" not in export
    bring(copy := Api(stranger, "copy").agent, export)
    messages = copy.channels.get().messages.order_by("position")
    assert [message.redacted for message in messages] == [True, True, False]


def test_an_old_export_does_not_put_back_what_was_redacted(api, chat):
    chat.say("Remember that I am allergic to peanuts.")
    export = take(api.agent)
    api.delete(f"memories/{api.memories()[0]['id']}/", redact="true")
    assert bring(api.agent, export).messages == 0
    assert "peanuts" not in str(chat.history())


def test_imported_messages_are_never_shown_to_a_rooms_other_members(api, room, stranger):
    elsewhere = Api(stranger, "other")
    elsewhere.chat("team").say("A private word.")
    report = bring(api.agent, take(elsewhere.agent))
    assert room.history() == []
    assert "came in as team (scout)" in " ".join(report.notes)


def test_a_workspace_file_that_is_there_is_never_replaced(api):
    api.put("workspace/a.md", {"text": "Old"})
    export = take(api.agent)
    api.put("workspace/a.md", {"text": "New"})
    [skipped] = bring(api.agent, export).skipped
    assert ("a.md" in skipped.reason, api.get("workspace/a.md")["text"]) == (True, "New")


@pytest.mark.parametrize(
    "change",
    [{"role": "king"}, {"by_person": "no"}, {"details": []}, {"content": "\0"}, {"session": 0}],
)
def test_a_channel_with_a_damaged_message_is_skipped_and_reported(api, chat, stranger, change):
    chat.say("Hello")
    export = json.loads(take(api.agent))
    export["channels"][0]["messages"][0] |= change
    assert len(bring(Api(stranger, "copy").agent, export).skipped) == 1
    assert Channel.objects.count() == 1
