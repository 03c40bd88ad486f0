"""A large erasure hides everything at once, and leaves its rows to short transactions."""

import threading
from itertools import pairwise

import pytest
from django.db import connection

from buzzsite.operations.doctor.stored_data import check_records
from memories import tasks
from memories.access import OPERATOR, memories_of
from memories.actions.erasure import batches, destroying, purging
from memories.actions.manage_owners import delete_owner
from memories.errors import Unreadable
from memories.models import Account, Channel, Memory, Notebook, Owner
from memories.sealing.master import keyring, master_ids_in_use
from sessions_app.models import Message, Session, Trace
from tests.buzzsite.pages.visitor import Visitor
from tests.support.api import Api, Chat, run_worker

SECRET = "zanzibar"


@pytest.fixture(autouse=True)
def everything_is_large(monkeypatch):
    monkeypatch.setattr(batches, "ROWS", 4)
    monkeypatch.setattr(destroying, "ROWS_AT_ONCE", 0)


def talk(chat, count=15, **fields):
    said = [{"role": "user", "content": f"Line {n} of {SECRET}", **fields} for n in range(count)]
    chat.post(*said, history=True)
    chat.command(f"Remember that my depot is in {SECRET}.", **fields)
    chat.context()
    chat.tool("maps", f"Route to {SECRET}")
    chat.reply(f"Off to {SECRET}.")
    return chat


ERASURES = {
    "end user": lambda api, chat: api.delete("users/ann/"),
    "agent": lambda api, chat: Api(api.owner).post("agents/scout/retire/"),
    "channel": lambda api, chat: Api(api.owner).delete(f"channels/{chat.channel}/"),
    "account": lambda api, chat: delete_owner(actor=OPERATOR, owner=api.owner),
}


@pytest.mark.parametrize("what", ERASURES)
def test_it_is_unreadable_at_once_and_the_worker_finishes_what_a_crash_left(api, stranger, what):
    chat = talk(api.for_user("ann").chat("help"))
    bystander = talk(Api(stranger, "other").chat("help"), 2)
    ERASURES[what](api, chat)

    left = Message.objects.filter(channel=chat.channel)
    assert left.count() > batches.ROWS
    assert {message.content for message in left} == {"[redacted]"}
    with pytest.raises(Unreadable):
        Channel.with_erased.get(pk=chat.channel).data_key  # noqa: B018
    assert chat.api.send("GET", chat.path).status_code in (401, 404)
    assert master_ids_in_use() == {keyring()[0].id}
    assert "open." in str(*check_records())
    run_worker()

    next(purging.purge_in_batches())  # And there it is killed.
    assert left.exists()
    tasks.purge_erased()
    for model in (Message, Session):
        assert {str(pk) for pk in model.objects.values_list("channel", flat=True)} == {
            bystander.channel
        }
    assert Trace.objects.count() == Channel.with_erased.count() == 1
    assert Notebook.with_erased.count() == Notebook.objects.count()
    assert Account.objects.filter(user_id="ann").exists() == (what == "channel")
    assert Owner.objects.count() == (1 if what == "account" else 2)
    assert len(bystander.history()) == 4


def test_an_end_user_who_returns_meanwhile_starts_empty_and_loses_nothing(api, owner, settings):
    settings.MEMORY_CAP = 2
    ann = api.for_user("ann")
    talk(ann.chat("help"))
    ann.save(f"Pinned in {SECRET}", pinned=True)
    api.delete("users/ann/")
    assert Memory.objects.count() == 2
    assert not memories_of(owner).exists()
    assert api.get("users/")["results"] == []
    for path in ("/knowledge/", "/knowledge/?state=archived", "/activity/", "/chat/"):
        assert SECRET not in Visitor(owner).get(path).text

    assert [ann.save(text)["evicted"] for text in ("Apples", "Bridges")] == [[], []]
    again = ann.chat("help")
    again.say("Hello again")
    purging.purge()
    assert (ann.texts(), ann.texts(state="archived")) == (["Apples", "Bridges"], [])
    assert again.history() == ["Hello again"]


def test_words_in_a_shared_room_read_as_redacted_before_the_batches_reach_them(api):
    ann, bo = api.for_user("ann"), api.for_user("bo")
    talk(ann.chat("lobby", shared=True), speaker="ann")
    lobby = bo.chat("lobby", shared=True)
    lobby.say("Is the lift working?", speaker="bo")
    run_worker()
    api.delete("users/ann/")
    assert Message.objects.filter(speaker="ann", redacted=False).count() > batches.ROWS
    ann.chat("lobby", shared=True).say("I am back.", speaker="ann")

    for finish in (run_worker, purging.purge, run_worker):
        assert lobby.history() == ["[redacted]"] * 17 + ["Is the lift working?", "I am back."]
        found = bo.post("messages/search/", {"query": SECRET})
        assert SECRET not in f"{found} {lobby.prompt()} {lobby.state()}"
        finish()
    assert Message.objects.filter(speaker="ann").count() == 1
    assert Channel.objects.get().blanking == ""


def test_a_retired_agents_shared_history_stays_without_its_workings(api, room, owner_api, owner):
    talk(room, speaker="owner")
    said = room.history()
    owner_api.post("agents/scout/retire/")
    fresh = Api(owner, "scout")
    owner_api.put(f"channels/{room.channel}/agents/scout/")
    again = Chat(fresh, room.channel)
    purging.purge()
    assert again.history() == said
    assert (Message.objects.count(), Session.objects.count()) == (len(said), 1)


@pytest.mark.django_db(transaction=True)
def test_another_account_saves_between_the_batches(api, stranger, monkeypatch):
    other = Api(stranger, "other")
    talk(api.for_user("ann").chat("help"))
    monkeypatch.setattr("memories.actions.erasure.destroying.queue_on_commit", lambda task: None)
    api.delete("users/ann/")

    def save(text):
        other.save(text)
        connection.close()

    left = [Message.objects.count()]
    for number, _ in enumerate(purging.purge_in_batches()):
        writer = threading.Thread(target=save, args=[f"Note {number}"])
        writer.start()
        writer.join()
        left.append(Message.objects.count())
    assert len(other.texts()) == len(left) - 1
    assert max(before - after for before, after in pairwise(left)) == batches.ROWS
    assert left[-1] == 0
