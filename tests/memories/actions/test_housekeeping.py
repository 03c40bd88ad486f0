from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.utils import timezone

from memories.actions.housekeeping import Tidied, housekeep


@pytest.fixture
def wait(time_machine):
    return lambda days: time_machine.move_to(timezone.now() + timedelta(days=days))


def test_unpinned_memories_unused_for_90_days_are_archived_and_never_erased_by_age(api, wait):
    old = api.save("Apples")
    api.save("Bridges", pinned=True)
    wait(89)
    api.save("Comets")
    assert housekeep() == Tidied()
    wait(2)
    assert housekeep() == Tidied(archived=1)
    assert housekeep() == Tidied()
    assert api.texts() == ["Bridges", "Comets"]

    wait(3000)
    housekeep()
    assert api.post(f"memories/{old['id']}/restore/")["state"] == "active"
    assert housekeep() == Tidied()


def test_an_owner_can_turn_archiving_off(api, owner, wait):
    api.save("Apples")
    owner.archive_stale = False
    owner.save()
    wait(200)
    assert housekeep() == Tidied()


def test_a_lowered_cap_is_reconciled(api, settings):
    for text in ("Apples", "Bridges", "Comets"):
        api.save(text)
    settings.MEMORY_CAP = 1
    assert housekeep() == Tidied(evicted=2)
    assert api.texts() == ["Comets"]


def test_clear_old_erases_active_and_archived_but_not_pinned_or_anothers(api, wait):
    api.save("Apples")
    wait(91)
    housekeep()
    api.save("Bridges")
    api.save("Comets", pinned=True)
    api.for_user("ann").save("Dunes")
    wait(91)
    api.save("Eels")
    assert api.post("memories/clear-old/") == {"erased": 2}
    assert (api.texts(), api.texts(state="archived")) == (["Comets", "Eels"], [])
    assert api.for_user("ann").texts() == ["Dunes"]


@pytest.mark.django_db(transaction=True)
def test_the_command_reports_and_a_dry_run_changes_nothing(api, chat):
    api.save("Apples")
    trace = f"traces/{chat.context()['trace']}/"
    day = (timezone.localdate() + timedelta(days=90)).isoformat()

    def run(*options):
        call_command("housekeep", "--as-of", day, *options, stdout=(output := StringIO()))
        return output.getvalue()

    assert "Archived as unused: 1" in run("--dry-run")
    assert (api.texts(), api.get(trace)["budget_tokens"]) == (["Apples"], 2000)
    assert "Traces expired: 1" in run()
    assert api.texts() == []
    api.get(trace, expect=404)
