import base64
import gzip
import json
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pytest
from django.apps import apps
from django.contrib.auth.models import Permission
from django.core.management import CommandError
from django.db import connection

from buzzsite.operations.backups.saving import back_up
from buzzsite.operations.backups.schema import applied_migrations
from memories.models import Owner
from memories.sealing.master import keyring
from tests.memories.admin.staff import SECRET, Staff, fill

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "buzzsite.backup"


def everything():
    models = apps.get_models(include_auto_created=True)
    return {
        model: list(model._base_manager.order_by("pk").values_list())
        for model in models
        if model._meta.app_label not in ("sessions", "axes")
        and not model.__name__.startswith(("Heartbeat", "Snapshot"))
    }


def rewritten(file, change):
    lines = [json.loads(line) for line in gzip.decompress(file.read_bytes()).splitlines()]
    change(lines)
    return gzip.compress("".join(f"{json.dumps(line)}\n" for line in lines).encode())


def test_every_row_comes_back_and_new_ones_can_follow(api, room, owner, run, file):
    fill(api)
    owner.groups.create(name="desk").permissions.set(Permission.objects.all()[:2])
    before = everything()
    run("backup", file)
    api.save("Saved after the backup.")

    with pytest.raises(CommandError, match="--replace"):
        run("restore", file)
    assert "Saved after the backup." in api.texts()

    run("restore", file, "--replace")
    assert everything() == before
    api.save("Saved after the restore.")
    assert api.search("restore")[0] == "Saved after the restore."


def test_the_file_is_private_and_holds_no_text_key_or_sign_in(api, run, file, settings):
    fill(api)
    session = Staff(api.owner).client.session.session_key

    assert keyring()[0].id in run("backup", file)

    content = gzip.decompress(file.read_bytes())
    assert file.stat().st_mode & 0o777 == 0o600
    assert base64.b64encode(api.notebook.wrapped_key) in content
    for secret in (SECRET, settings.MASTER_KEY, session, api.secret):
        assert secret.encode() not in content


def test_a_backup_is_one_moment_and_makes_no_writer_wait(api, run, file):
    api.save("Before the backup.")

    def write():
        api.for_user("ada").save("During the backup.")
        connection.close()

    class Interleaved(BytesIO):
        def write(self, data):
            if not self.tell():
                with ThreadPoolExecutor(1) as pool:
                    pool.submit(write).result()
            return super().write(data)

    before, stream = everything(), Interleaved()
    back_up(stream)
    assert everything() != before
    file.write_bytes(stream.getvalue())
    run("restore", file, "--replace")
    assert everything() == before


def test_a_bad_file_or_key_changes_nothing(api, run, file, settings):
    api.save("In the backup.")
    run("backup", file)
    api.save("Only in the database.")
    whole, before = file.read_bytes(), everything()

    def orphan(lines):
        table = next(n for n, line in enumerate(lines) if "memories.memory" in str(line)[:30])
        lines[table + 1][lines[table]["columns"].index("notebook_id")] = "0" * 32

    bad = [
        (b"", "not a Buzzsite backup"),
        (b'{"memories": []}', "not a Buzzsite backup"),
        (whole[: len(whole) // 2], "cut off"),
        (whole[:-4], "cut off"),
        (rewritten(file, lambda lines: lines.pop()), "cut off"),
        (rewritten(file, orphan), "refused a row"),
        (rewritten(file, lambda lines: lines[0].update(version=2)), "later release"),
        (rewritten(file, lambda x: x[0]["migrations"].append("memories.9999")), "later release"),
    ]
    for content, reason in bad:
        file.write_bytes(content)
        with pytest.raises(CommandError, match=reason):
            run("restore", file, "--replace")
        assert everything() == before

    file.write_bytes(whole)
    needed, settings.MASTER_KEY = keyring()[0].id, "some other installation's key"
    with pytest.raises(CommandError, match=f"Wrong master key.*needs the master key {needed}"):
        run("restore", file, "--replace")
    assert everything() == before


def test_a_backup_replaces_only_a_backup(api, run, file, key_file):
    key = key_file.read_text()
    with pytest.raises(CommandError, match="not a backup"):
        run("backup", key_file)
    run("backup", file)
    run("backup", file)
    assert key_file.read_text() == key
    assert set(file.parent.iterdir()) == {file, key_file}


def test_an_empty_or_another_installation_does_not_replace_a_good_backup(api, run, file):
    run("backup", file)
    good = file.read_bytes()
    Owner.objects.all().delete()  # As a command leaves a mistyped data folder.
    for path in (file, file.with_name("new")):
        with pytest.raises(CommandError, match="database is empty"):
            run("backup", path)
    Owner.objects.create_user("owner")
    with pytest.raises(CommandError, match="another installation"):
        run("backup", file)
    assert file.read_bytes() == good


def test_a_backup_from_before_a_migration_and_a_rotation_is_brought_forward(
    api, run, file, key_file
):
    api.save("From an earlier release.")
    latest = applied_migrations()
    try:
        run("migrate", "admin", "0001")
        run("migrate", "axes", "0002")
        run("backup", file)
    finally:
        run("migrate")
    run("rotate_key", "--shared-file")
    Owner.objects.update(is_active=False)

    run("restore", file, "--replace")

    assert applied_migrations() == latest
    assert api.texts() == ["From an earlier release."]
