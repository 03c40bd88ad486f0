import os
import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest
from django.core.management import CommandError
from django.db import connection

from memories.access import OPERATOR
from memories.actions.notebooks import peek_notebook
from memories.models import Account, Notebook
from memories.sealing.master import MasterKeyError, keyring, master_ids_in_use
from memories.sealing.master_file import add_master_key
from tests.memories.admin.staff import fill

ROTATE = ("rotate_key", "--shared-file")


def an_hour_passes(key_file):
    earlier = key_file.stat().st_mtime - 3600
    os.utime(key_file, (earlier, earlier))


def test_afterwards_the_new_key_alone_opens_everything(api, key_file, run):
    fill(api)
    texts, [old] = api.texts(), key_file.read_text().split("\n")[:-1]
    old_id = keyring()[0].id

    assert f"earlier backups need them: {old_id}" in run("rotate_key", "--shared-file")

    new, kept = key_file.read_text().splitlines()
    assert kept == old
    assert key_file.stat().st_mode & 0o777 == 0o600
    key_file.write_text(new)
    assert api.texts() == texts
    assert "sealed records open" in run("doctor")
    key_file.write_text(old)
    with pytest.raises(MasterKeyError, match="Wrong master key"):
        run(*ROTATE)
    assert key_file.read_text() == old


def test_an_interrupted_rotation_serves_on_and_is_resumed(api, key_file, run):
    users = [api.for_user(name) for name in ("ada", "bo", "cy")]
    for user in users:
        user.save(f"This is {user.user_id}.")
    updates = count(1)

    def interrupt(execute, sql, *rest):
        if sql.startswith('UPDATE "memories_notebook"') and next(updates) == 3:
            raise KeyboardInterrupt
        return execute(sql, *rest)

    with pytest.raises(KeyboardInterrupt), connection.execute_wrapper(interrupt):
        run(*ROTATE)
    connection.needs_rollback = False  # Outside a test, each update commits by itself.
    assert len(master_ids_in_use()) == 2
    assert [user.texts() for user in users] == [[f"This is {u.user_id}."] for u in users]
    assert "rotate_key --rewrap" in run("doctor")

    assert "Finished an earlier rotation" in run(*ROTATE)
    assert len(keyring()) == 2
    assert master_ids_in_use() == {keyring()[0].id}


def test_a_notebook_stored_under_the_old_key_at_the_last_moment_is_not_lost(api, key_file, run):
    Account.objects.create(owner=api.owner, user_id="late")
    late = peek_notebook(actor=OPERATOR, agent=api.agent, user_id="late")
    run(*ROTATE)
    late.save()
    api.for_user("late").save("Just in time.")
    old, retired = key_file.read_text().splitlines()[1], key_file.with_name("retired.key")

    with pytest.raises(CommandError, match="may still need the old key"):
        run("rotate_key", "--retire-to", retired)
    an_hour_passes(key_file)
    run("rotate_key", "--retire-to", retired)

    assert len(keyring()) == 1
    assert api.for_user("late").texts() == ["Just in time."]
    assert (retired.read_text(), retired.stat().st_mode & 0o777) == (f"{old}\n", 0o600)


def test_retiring_keys_overwrites_no_file(api, key_file, run):
    add_master_key()
    an_hour_passes(key_file)
    before = key_file.read_text()
    with pytest.raises(FileExistsError):
        run("rotate_key", "--retire-to", key_file)
    assert key_file.read_text() == before


def test_a_key_in_the_environment_is_rotated_by_listing_both(api, settings, run):
    api.save("Invoices go out on the 3rd.")
    with pytest.raises(CommandError, match="--rewrap"):
        run("rotate_key")
    settings.MASTER_KEY = f"a new key for the environment\n{settings.MASTER_KEY}"
    run("rotate_key", "--rewrap")
    settings.MASTER_KEY = "a new key for the environment"
    assert api.texts() == ["Invoices go out on the 3rd."]


def test_a_damaged_key_is_named_and_does_not_hold_up_the_rest(api, key_file, run):
    broken = api.for_user("ada").notebook
    Notebook.objects.filter(pk=broken.pk).update(wrapped_key=b"\x01" + bytes(90))
    with pytest.raises(CommandError, match=str(broken.pk)):
        run(*ROTATE)
    assert api.notebook.master_id == keyring()[0].id
    an_hour_passes(key_file)
    with pytest.raises(CommandError, match="still need"):
        run("rotate_key", "--retire-to", key_file.with_name("retired.key"))


def test_saving_and_reading_go_on_during_rotations(transactional_db, api, key_file, run):
    done = threading.Event()

    def serve():
        for number in count():
            user = api.for_user(f"user-{number}")
            user.save(f"Note {number}")
            assert user.texts() == [f"Note {number}"]
            if done.is_set():
                break
        connection.close()
        return number

    with ThreadPoolExecutor(1) as pool:
        serving = pool.submit(serve)
        try:
            for _ in range(4):
                run(*ROTATE)
        finally:
            done.set()
    run("rotate_key", "--rewrap")
    key_file.write_text(key_file.read_text().splitlines()[0])
    for number in range(serving.result() + 1):
        assert api.for_user(f"user-{number}").texts() == [f"Note {number}"]
