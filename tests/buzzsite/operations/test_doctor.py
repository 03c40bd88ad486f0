from io import StringIO

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.db.migrations.recorder import MigrationRecorder

from memories.models import Heartbeat, Notebook
from memories.sealing.fields import sealed_attributes
from memories.sealing.master import keyring
from tests.memories.admin.staff import SECRET, fill
from tests.support.scripted_model import Reply


def faults():
    """What it printed, having failed."""
    output = StringIO()
    with pytest.raises(CommandError, match="Faults found") as failure:
        call_command("doctor", stdout=output)
    assert failure.value.returncode == 1
    assert "To mend it" in output.getvalue()
    return output.getvalue()


def test_a_sound_installation_has_no_finding(api, model, run, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 51, 3))
    fill(api)
    Heartbeat.beat("worker")
    report = run("doctor")
    assert {line.split()[0] for line in report.splitlines()} == {"ok"}
    assert "The language model answers" in report
    assert SECRET not in report


def test_an_old_sqlite_is_a_warning(api, run, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 51, 2))
    assert ("WAL-reset" in run("doctor")) == (connection.vendor == "sqlite")


def test_a_bad_setting_is_a_fault(db, settings):
    settings.TRACE_DAYS = -1
    assert "BUZZSITE_TRACE_DAYS cannot be -1" in faults()


def test_damage_to_any_sealed_column_is_named(api):
    fill(api)
    columns = [(model, a.column) for model in apps.get_models() for a in sealed_attributes(model)]
    for model, column in [*columns, (Notebook, "wrapped_key")]:
        with transaction.atomic():
            pk = model.objects.first().pk
            model.objects.filter(pk=pk).update(**{column: b"\x01" + bytes(60)})
            assert f"{model._meta.verbose_name} {pk}" in faults(), column
            transaction.set_rollback(True)


def test_a_wrong_or_missing_key_is_a_fault(api, key_file):
    needed = keyring()[0].id
    key_file.write_text("some other installation's key")
    assert f"need the master key {needed}" in faults()
    key_file.unlink()
    assert "cannot be read" in faults()
    assert not key_file.exists()


def test_a_key_file_that_anybody_can_read_is_a_warning(api, key_file, run):
    key_file.chmod(0o644)
    assert "readable by every user" in run("doctor")


def test_migrations_behind_or_ahead_are_a_fault(db):
    applied = MigrationRecorder.Migration.objects
    applied.filter(app="sessions").delete()
    assert "not yet applied: 1" in faults()
    applied.create(app="memories", name="9999_later")
    assert "later release" in faults()


def test_a_missing_worker_is_a_fault_once_work_waits(chat, run):
    assert "No worker is running" in run("doctor")
    chat.say("I work from Ghent on Fridays.")
    assert "wait to be learned from: 1" in faults()


def test_models_that_do_not_work_are_faults(db, model, settings, tmp_path):
    settings.EMBEDDING_MODEL = str(tmp_path)
    model.says(Reply(status=401))
    report = faults()
    assert "BUZZSITE_EMBEDDING_MODEL" in report
    assert "BUZZSITE_MODEL_API_KEY" in report
