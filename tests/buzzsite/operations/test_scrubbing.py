from pathlib import Path

import pytest
from django.db import connection

from memories.access import OPERATOR, Actor
from memories.actions.channels import delete_channel
from memories.actions.erasure.scrubbing import scrub
from memories.actions.manage_owners import delete_owner
from memories.models import Channel, Memory, Owner, Via
from tests.support.api import Api

pytestmark = [
    pytest.mark.django_db(transaction=True),
    pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite is scrubbed"),
]


def on_disk(wrapped_key):
    database = Path(connection.settings_dict["NAME"])
    files = (database, database.with_name(f"{database.name}-wal"))
    return any(bytes(wrapped_key) in file.read_bytes() for file in files)


DESTRUCTIONS = {
    "retirement": lambda api: Api(api.owner).post("agents/scout/retire/"),
    "end user": lambda api: api.delete("users/ada/"),
    "channel": lambda api: delete_channel(actor=OPERATOR, channel=Channel.objects.get()),
    "owner": lambda api: delete_owner(
        actor=Actor(Via.ADMIN, Owner.objects.create_superuser("root")), owner=api.owner
    ),
}


@pytest.mark.parametrize("what", DESTRUCTIONS)
def test_a_destroyed_key_leaves_the_files(api, teammate, what):
    ada = api.for_user("ada")
    ada.chat("help")
    doomed = [Channel.objects.get().wrapped_key]
    if what != "channel":
        doomed.append(ada.notebook.wrapped_key)
    kept = Api(teammate, "other").notebook.wrapped_key

    DESTRUCTIONS[what](api)
    assert all(map(on_disk, doomed))
    assert scrub()

    assert not any(map(on_disk, doomed))
    assert on_disk(kept)


def test_housekeeping_takes_a_forgotten_memory_out_of_the_log(api, run):
    saved = api.save("My parrot is called Quill.")
    sealed = Memory.objects.get().sealed_text
    api.delete(f"memories/{saved['id']}/")
    assert on_disk(sealed)
    run("housekeep")
    assert not on_disk(sealed)


def test_it_runs_only_after_something_was_destroyed(api):
    for name in ("ada", "bo"):
        api.for_user(name).save("A note.")
        assert not scrub()
        api.delete(f"users/{name}/")
        assert scrub()


def test_a_rotation_leaves_nothing_that_the_old_key_opens(api, key_file, run):
    old = api.notebook.wrapped_key
    assert on_disk(old)
    run("rotate_key")
    assert not on_disk(old)
