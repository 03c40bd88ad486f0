"""An index starts from its snapshot, which must never outlive what it holds."""

import gzip
import hashlib
import json
import random
import sys
from datetime import UTC, datetime, timedelta
from io import StringIO
from pathlib import Path
from uuid import UUID

import numpy as np
import pytest
from django.core.management import call_command

from memories.embedding.vectors import by_keyword
from memories.models import Channel
from memories.recall.postings import fingerprint
from sessions_app import tasks
from sessions_app.actions import snapshots as saving
from sessions_app.actions.forgetting.withhold import withhold
from sessions_app.models import Message, Snapshot, SnapshotPart
from sessions_app.recall import cache, snapshots
from sessions_app.recall.index import PassageIndex, Said, Source
from tests.sessions_app.recall.conftest import bury, recalled, tell
from tests.support.api import run_worker

SECRET = "The Wexford merger closes in October."
ASKED = "When does the merger close?"


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setattr(snapshots, "FEWEST_MESSAGES", 4)
    monkeypatch.setattr(snapshots, "PART_BYTES", 1000)
    monkeypatch.setattr(saving, "PAUSE", timedelta(0))


@pytest.fixture
def restart(monkeypatch):
    """Empty the process's indexes. Returns what they read from rows, and ask for, from then on."""

    def restart():
        seen = {"read": [], "asked": []}

        def counting(index, said):
            if said.id not in seen["read"]:
                seen["read"].append(said.id)
            put(index, said)

        cache.indexes.__init__()
        monkeypatch.setattr(PassageIndex, "put", counting)
        monkeypatch.setattr(cache, "queue_on_commit", lambda _, pk: seen["asked"].append(pk))
        return seen

    put = PassageIndex.put
    return restart


@pytest.fixture
def told(api):
    return saved_chat(api, "private", kind="dm")


def saved_chat(api, name, **fields):
    chat = api.chat(name, **fields)
    speaker = {"speaker": api.user_id} if api.user_id else {}
    chat.secret = UUID(tell(chat, SECRET, **speaker))
    bury(chat, **speaker)
    run_worker()
    return chat


def load(pk):
    return snapshots.load(saving._holder(pk), model=by_keyword("").model).passages


def holders_of(message):
    """Those whose snapshots open, and hold it."""
    pks = Snapshot.objects.values_list("pk", flat=True)
    return {str(pk) for pk in pks if saving._holder(pk) and load(pk).holds(message)}


def found(api, query=ASKED, **fields):
    return api.post("messages/search/", {"query": query, **fields})["results"]


@pytest.mark.parametrize("model", [None, "none"])
def test_a_restart_reads_no_old_message_and_finds_the_same(api, restart, settings, model):
    settings.EMBEDDING_MODEL = model or settings.EMBEDDING_MODEL
    told = saved_chat(api, "private", kind="dm")
    saved_chat(api, "other")
    seen = restart()
    from_snapshots = found(api), recalled(told, ASKED), recalled(told, ASKED, budget_tokens=900)
    assert seen == {"read": [], "asked": []}
    assert from_snapshots[1] == SECRET

    Snapshot.objects.all().delete()
    seen = restart()
    assert found(api)[0]["content"] == SECRET
    assert [m["score"] for m in found(api)] == [m["score"] for m in from_snapshots[0]]
    assert recalled(told, ASKED) == SECRET
    assert len(seen["read"]) == Message.objects.count()


def test_a_restored_index_grows_as_the_original_does():
    chance, when = random.Random(7), datetime(2025, 6, 18, tzinfo=UTC)
    sentences = ["We sail on 3 May 2024. ", "Is the kiln hot? ", "Amber birch cedar. " * 20, " "]
    said = [
        Said(
            UUID(int=chance.getrandbits(120) << 8),  # numpy would trim these zeros from text.
            "".join(chance.sample(sentences, chance.randint(1, 3))),
            when + timedelta(hours=7 * number),
            Source(UUID(int=chance.randint(1, 3)), chance.choice(["", "é"]), UUID(int=9)),
            number,
            chance.choice(["", "Femi"]),
            vectors=np.random.default_rng(number).normal(size=6 * 16).astype(np.float32),
        )
        for number in range(60)
    ]
    original = PassageIndex()
    for each in said[:40]:
        original.put(each)
    arrays = [array.copy() for array in original.arrays()]

    def fill(blanks):
        for blank, array in zip(blanks, arrays, strict=True):
            blank[:] = array

    restored = PassageIndex.restored(json.loads(json.dumps(original.labels(), default=str)), fill)
    for index in (original, restored):
        for each in said[30:]:
            index.put(each)
        index.remove(said[5].id)
    assert restored.labels() == original.labels()
    assert restored.message_count == original.message_count
    assert all(map(np.array_equal, restored.arrays(), original.arrays()))


def test_what_an_index_holds_changes_only_with_the_version():
    index, text = PassageIndex(), "Did Femi's db2.acme.com fail on 3 May 2024? " * 9
    vectors = np.arange(-64, 64, dtype=np.float32)
    when = datetime(2025, 6, 18, tzinfo=UTC)
    index.put(Said(UUID(int=1), text, when, Source(UUID(int=2)), 3, "Ines", vectors=vectors))
    held = repr(
        [index.labels(), *((array.dtype.itemsize, array.tolist()) for array in index.arrays())]
    )
    assert (snapshots.VERSION, hashlib.sha256(held.encode()).hexdigest()[:12]) == (
        1,
        "25fbab7fe7a9",
    )


def test_an_old_snapshot_catches_up_and_is_written_again_when_far_behind(api, told, restart):
    later = UUID(tell(told, "The kiln is fired on Fridays."))
    run_worker()
    seen = restart()
    assert found(api, "kiln")[0]["id"] == str(later)
    assert seen == {"read": [later], "asked": []}

    bury(told)
    run_worker()
    assert holders_of(later) == {told.channel, str(api.notebook.pk)}
    assert SnapshotPart.objects.values("edition").distinct().count() == 2


def flip_a_bit(parts, api):
    part = parts.get(number=9)
    *same, last = bytes(part.sealed_bytes)
    parts.filter(pk=part.pk).update(sealed_bytes=bytes([*same, last ^ 1]))


def swap_two_parts(parts, api):
    for old, new in ((7, 999), (8, 7), (999, 8)):
        parts.filter(number=old).update(number=new)


def take_anothers(parts, api):
    own, other = parts[0].snapshot_id, Snapshot.objects.get(notebook=api.notebook)
    Snapshot.objects.filter(pk=own).update(sealed_key=other.sealed_key)


SPOILERS = {
    "a flipped bit": flip_a_bit,
    "swapped parts": swap_two_parts,
    "a part missing": lambda parts, api: parts.get(number=3).delete(),
    "cut short": lambda parts, api: parts.order_by("number").last().delete(),
    "an empty part": lambda parts, api: parts.filter(number=0).update(sealed_bytes=b""),
    "a damaged key": lambda parts, api: Snapshot.objects.update(sealed_key=b"\x01junk"),
    "another's": take_anothers,
}


@pytest.mark.parametrize("fault", [*SPOILERS, "another version", "another model"])
def test_a_snapshot_that_does_not_fit_is_rebuilt(api, told, restart, monkeypatch, settings, fault):
    if fault == "another version":
        monkeypatch.setattr(snapshots, "VERSION", snapshots.VERSION + 1)
    elif fault == "another model":
        settings.EMBEDDING_MODEL = "none"
    else:
        SPOILERS[fault](SnapshotPart.objects.filter(snapshot=told.channel), api)
    seen = restart()
    assert recalled(told, ASKED) == SECRET
    assert len(seen["read"]) == Message.objects.count()
    assert seen["asked"] == [UUID(told.channel)]

    tasks.want_snapshot(told.channel)
    run_worker()
    seen = restart()
    assert recalled(told, ASKED) == SECRET
    assert seen == {"read": [], "asked": []}


def test_a_snapshot_from_ahead_of_the_database_is_not_believed(api, told, restart):
    Message.objects.filter(pk=told.secret).delete()
    Message.objects.update(changed=0)
    Channel.objects.update(revision=0)
    seen = restart()
    assert found(api, "egg")[0]["content"] == "How long should an egg boil?"
    assert seen["asked"] == [api.notebook.pk]
    tasks.want_snapshot(str(api.notebook.pk))
    run_worker()
    assert load(api.notebook.pk).message_count == Message.objects.count()


def test_forgetting_destroys_snapshots_at_once_and_the_next_are_without_it(api, told, restart):
    assert len(holders_of(told.secret)) == 2
    editions = set(SnapshotPart.objects.values_list("edition", flat=True))
    api.delete(f"memories/{api.save(SECRET)['id']}/")
    assert not Snapshot.objects.exclude(sealed_key=b"").exists()

    run_worker()
    assert not SnapshotPart.objects.filter(edition__in=editions).exists()
    for pk in (told.channel, api.notebook.pk):
        assert len(load(pk)) == Message.objects.count() - 1
        assert not len(load(pk).postings.find(["wexford"])[0])
    restart()
    assert "Wexford" not in told.prompt(query=ASKED) + str(found(api))


def test_only_a_snapshot_that_may_hold_a_withheld_message_is_destroyed(told):
    last, later = Message.objects.latest("position"), tell(told, "The kiln is fired on Fridays.")
    withhold(Message.objects.filter(pk=later))
    assert len(holders_of(last.pk)) == 2
    withhold([last])
    assert not holders_of(last.pk)


def test_a_snapshot_put_back_after_a_forgetting_serves_nothing_of_it(api, told, restart):
    before = list(Snapshot.objects.all())
    api.delete(f"memories/{api.save(SECRET)['id']}/")
    for row in before:
        row.save()
    seen = restart()
    assert "Wexford" not in told.prompt(query=ASKED) + str(found(api))
    for pk in seen["asked"]:
        tasks.want_snapshot(str(pk))
    run_worker()
    assert not holders_of(told.secret)


def test_a_forgetting_cancels_the_snapshot_that_is_being_written(api, monkeypatch):
    memory, seal = api.save(SECRET)["id"], snapshots.seal

    def forget_meanwhile(*arguments, **options):
        monkeypatch.setattr(snapshots, "seal", seal)
        api.delete(f"memories/{memory}/")
        return seal(*arguments, **options)

    monkeypatch.setattr(snapshots, "seal", forget_meanwhile)
    chat = saved_chat(api, "private", kind="dm")
    assert not holders_of(chat.secret)
    run_worker()
    assert len(load(chat.channel)) == Message.objects.count() - 1
    assert SnapshotPart.objects.values("edition").distinct().count() == 2


def test_a_dead_workers_snapshot_is_finished_when_its_lease_ends(api, monkeypatch):
    monkeypatch.setattr(saving, "LEASE", timedelta(0))
    with monkeypatch.context() as dying, pytest.raises(SystemExit):
        dying.setattr(SnapshotPart, "save", lambda part: sys.exit())
        saved_chat(api, "private", kind="dm")
    run_worker()
    assert len(holders_of(Message.objects.get(position=1).pk)) == 2


def test_deleting_a_channel_reaches_the_notebooks_snapshot(api, owner_api, told):
    stays = saved_chat(api, "other")
    owner_api.delete(f"channels/{told.channel}/")
    assert not holders_of(told.secret)
    run_worker()
    assert not holders_of(told.secret)
    assert len(holders_of(stays.secret)) == 2


def test_erasing_a_user_reaches_their_own_snapshots_and_a_shared_rooms(api):
    ada, bo = api.for_user("ada"), api.for_user("bo")
    own, room = saved_chat(ada, "own", kind="dm"), saved_chat(ada, "lobby", shared=True)
    stays = saved_chat(bo, "lobby", shared=True)
    assert holders_of(room.secret) == {room.channel}
    assert len(holders_of(own.secret)) == 2

    api.delete("users/ada/")
    assert not holders_of(own.secret) | holders_of(room.secret)
    run_worker()
    assert not holders_of(room.secret)
    assert holders_of(stays.secret) == {room.channel}
    assert "ada" not in load(room.channel).speakers
    assert {str(part.snapshot_id) for part in SnapshotPart.objects.all()} == {room.channel}


def test_retiring_leaves_only_the_snapshot_of_the_shared_history(api, owner_api, told):
    stays = saved_chat(api, "general")
    owner_api.post("agents/scout/retire/")
    assert {str(part.snapshot_id) for part in SnapshotPart.objects.all()} == {stays.channel}
    assert not holders_of(told.secret)


def test_after_a_rotation_the_new_key_alone_opens_them(told, restart, settings):
    new = "the next master key of the test suite"
    settings.MASTER_KEY = f"{new}\n{settings.MASTER_KEY}"
    call_command("rotate_key", "--rewrap", stdout=StringIO())
    settings.MASTER_KEY = new
    seen = restart()
    assert recalled(told, ASKED) == SECRET
    assert not seen["read"]


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_a_backup_leaves_them_out_and_a_restore_makes_them_again(api, told, restart, tmp_path):
    file = str(tmp_path / "buzzsite.backup")
    call_command("backup", file, stdout=StringIO())
    assert b'"sessions_app.snapshot' not in gzip.decompress(Path(file).read_bytes())
    call_command("restore", file, "--replace", stdout=StringIO())
    assert not SnapshotPart.objects.exists()

    seen = restart()
    assert recalled(told, ASKED) == SECRET
    tasks.want_snapshot(str(*seen["asked"]))
    run_worker()
    assert holders_of(told.secret) == {told.channel}


def test_nothing_of_an_index_is_stored_in_clear(api):
    chat = api.chat("general")
    tell(chat, SECRET, speaker="Marguerite")
    bury(chat, speaker="Marguerite")
    run_worker()
    stored = b"".join(bytes(part.sealed_bytes) for part in SnapshotPart.objects.all())
    index = load(chat.channel)
    assert index.matrix and "Marguerite" in index.speakers
    assert b"Marguerite" not in stored
    assert fingerprint(SECRET).to_bytes(8, "little", signed=True) not in stored
    for array in (index.matrix.tables[0].rows, index.postings.occurrences()):
        assert array.tobytes()[:16] not in stored
