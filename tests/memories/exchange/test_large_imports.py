"""Large exports are streamed, and staged out of sight. The thresholds here are made small."""

import json
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from memories.actions.erasure.purging import purge
from memories.actions.importing import staging
from memories.errors import Conflict, Invalid, Refusal, TooLarge
from memories.exchange import records
from memories.exchange.files import json_stream
from memories.exchange.importers import read_location
from memories.limits import HISTORY_BYTES
from memories.models import Channel
from sessions_app.models import Message
from tests.memories.exchange.chat_exports import bio, chatgpt, said
from tests.memories.exchange.moving import bring, take
from tests.memories.exchange.reading import read, zip_of
from tests.support.api import Api

CHATS = [chatgpt(f"Is kiln {n} “hot”? 🐝", "It is.", id=f"c{n}", minute=n) for n in range(6)]
EXPORT = json.dumps(CHATS, indent=1, ensure_ascii=False)


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(json_stream, "WHOLE_BYTES", 100)
    monkeypatch.setattr(json_stream, "CHUNK", 37)
    monkeypatch.setattr(staging, "ROWS", 3)


def found(api):
    return len(api.post("messages/search/", {"query": "kiln", "limit": 50})["results"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_streamed_export_reads_as_a_small_one_does(encoding):
    expected = [[("user", f"Is kiln {n} “hot”? 🐝"), ("assistant", "It is.")] for n in range(6)]
    data = EXPORT.encode(encoding)
    assert said(read(data)) == said(read(zip_of({"conversations.json": data}))) == expected


def test_our_own_export_is_streamed_too(agent, stranger):
    bring(agent, [*CHATS, chatgpt(bio("Rows."))])
    report = bring(Api(stranger, "copy").agent, take(agent))
    assert (report.messages, report.totals["added"]) == (12, 1)


def test_a_conversation_of_our_own_export_may_be_larger_than_a_record(agent, monkeypatch):
    bring(agent, [chatgpt(*(f"Kiln {n}" for n in range(40)), id="long"), *CHATS])
    export = take(agent)
    expected = said(read(export))
    monkeypatch.setattr(json_stream, "IMPORT_BYTES", 1000)
    assert said(read(export)) == expected
    assert sorted(map(len, expected)) == [*[2] * 6, 40]


def test_a_bad_message_in_a_streamed_export_skips_its_channel_alone(agent):
    bring(agent, CHATS)
    document = json.loads(take(agent))
    document["channels"][0]["messages"][0]["role"] = "narrator"
    bundle = read(document)
    assert (len(bundle.conversations), ["role" in s.reason for s in bundle.skipped]) == (5, [True])


def test_an_export_that_is_cut_anywhere_is_refused():
    data = EXPORT.encode()
    for cut in [*range(200, len(data), 53), data.rindex(b"]", 0, -1) + 1, len(data) - 1]:
        with pytest.raises(Invalid, match="cut off"):
            read(data[:cut], "conversations.json")


def test_an_export_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "conversations.json").open("wb") as file:
        file.write(EXPORT.encode())
        file.truncate(HISTORY_BYTES + 1)
    for location in (file.name, str(tmp_path)):
        with pytest.raises(TooLarge, match="1 GiB"):
            read_location(location)


def test_too_many_messages_are_refused(monkeypatch):
    monkeypatch.setattr(records, "MOST_MESSAGES", 11)
    with pytest.raises(TooLarge, match="11 messages"):
        read(EXPORT)


@pytest.mark.django_db(transaction=True)
def test_staging_holds_no_lock_shows_nothing_and_reports_progress(api, stranger):
    other, steps = Api(stranger, "other"), []

    def look(done, total):
        steps.append((done, total))
        assert not connection.in_atomic_block
        assert (found(api), Channel.objects.count()) == (0, 0)
        other.save(f"Note {done}")
        purge()

    bring(api.agent, EXPORT, progress=look)
    assert steps == [(done, 12) for done in range(2, 13, 2)]
    assert found(api) >= 6
    assert (Message.objects.count(), len(other.texts())) == (12, 6)


def test_an_interrupted_import_leaves_nothing_and_can_run_again(api):
    def interrupt(done, total):
        if done == 8:
            assert Message.objects.exists()
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        bring(api.agent, EXPORT, progress=interrupt)
    assert found(api) == 0
    purge()
    assert not Channel.with_erased.exists()
    assert bring(api.agent, EXPORT).messages == Message.objects.count() == 12


def test_what_a_dead_import_staged_is_purged_once_its_lease_ends(agent, monkeypatch):
    def stand_still(done, total):
        if done == 8:
            later = timezone.now() + staging.LEASE + timedelta(seconds=1)
            monkeypatch.setattr(timezone, "now", lambda: later)
            purge()
            assert not Message.objects.exists()

    with pytest.raises(Conflict, match="Nothing was imported"):
        bring(agent, EXPORT, progress=stand_still)
    assert not Channel.with_erased.exists()


def test_passing_the_cap_is_found_before_any_chat_is_stored(agent, settings):
    settings.MEMORY_CAP = 1
    with pytest.raises(Conflict, match="cap of 1"):
        bring(agent, [*CHATS, chatgpt(bio("Rows."), bio("Sings."), id="x")])
    assert not Channel.with_erased.exists()


def test_of_two_imports_of_one_file_at_once_one_is_refused(agent):
    def race(done, total):
        if done == 8:
            bring(agent, EXPORT)

    with pytest.raises(Conflict, match="Try again"):
        bring(agent, EXPORT, progress=race)
    purge()
    assert (Channel.with_erased.count(), Message.objects.count()) == (6, 12)


def test_what_is_forgotten_during_an_import_is_withheld_from_it(api):
    memory = api.save("I am allergic to peanuts.")

    def forget(done, total):
        if done == total:
            api.delete(f"memories/{memory['id']}/")

    bring(api.agent, [chatgpt("I am allergic to peanuts.", id="x"), *CHATS], progress=forget)
    results = api.post("messages/search/", {"query": "peanuts"})["results"]
    assert "peanuts" not in str(results)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("when", [8, 12])
def test_an_end_user_who_is_erased_during_their_import_stays_erased(api, when):
    def erase(done, total):
        if done == when:
            api.delete("users/ana/")
            purge()

    with pytest.raises(Refusal):
        bring(api.agent, EXPORT, user_id="ana", progress=erase)
    purge()
    assert (api.get("users/")["results"], Message.objects.count()) == ([], 0)
