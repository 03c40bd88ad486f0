"""The mark on a memory that a later one seems to replace, and what its owner can do with it."""

from itertools import pairwise

import pytest


@pytest.fixture
def homes(api):
    """Three ids, oldest first. Each is outdated by the next."""
    ids = [api.save(f"Home is {town}.")["id"] for town in ("Ghent", "Lyon", "Porto")]
    for older, newer in pairwise(ids):
        api.patch(f"memories/{older}/", {"outdated_by": newer})
    return ids


def marks(api):
    return [memory["outdated_by"] for memory in api.memories()]


def test_a_marked_memory_stays_active_and_gains_no_version(api, homes):
    assert marks(api) == [*homes[1:], None]
    assert {memory["version"] for memory in api.memories()} == {1}


def test_clearing_restating_and_rewording_each_lift_the_mark(api, homes):
    path = f"memories/{homes[0]}/"
    for lift in (
        lambda: api.patch(path, {"outdated_by": None}),
        lambda: api.save("home is ghent."),
        lambda: api.patch(path, api.get(path) | {"text": "Home was Ghent."}),
    ):
        api.patch(path, {"outdated_by": homes[1]})
        assert lift()["outdated_by"] is None


def test_confirming_archives_it_and_restoring_lifts_the_mark(api, homes):
    confirmed = api.post(f"memories/{homes[0]}/confirm-outdated/")
    assert (confirmed["state"], confirmed["reason"]) == ("archived", "outdated")
    restored = api.post(f"memories/{homes[0]}/restore/")
    assert (restored["state"], restored["outdated_by"]) == ("active", None)
    api.post(f"memories/{homes[0]}/confirm-outdated/", expect=409)


def test_forgetting_the_newer_one_passes_the_mark_on_or_lifts_it(api, homes):
    api.delete(f"memories/{homes[1]}/")
    assert marks(api) == [homes[2], None]
    api.delete(f"memories/{homes[2]}/")
    assert marks(api) == [None]


def test_marks_form_no_circle_and_leave_no_notebook(api, homes):
    api.patch(f"memories/{homes[2]}/", {"outdated_by": homes[0]})
    assert marks(api) == [None, homes[2], homes[0]]
    path, foreign = f"memories/{homes[0]}/", api.for_user("ada").save("Home is Oslo.")["id"]
    api.patch(path, {"outdated_by": homes[0]}, expect=400)
    api.patch(path, {"outdated_by": foreign, "text": "Changed."}, expect=404)
    assert api.get(path)["text"] == "Home is Ghent."


def test_learning_instructions_are_sealed_beside_the_others(api):
    changed = api.configure(learning_instructions="Keep only orders.", learn_scope="channel")
    assert (changed["learning_instructions"], changed["instructions"]) == ("Keep only orders.", "")
    api.agent.refresh_from_db()
    assert b"orders" not in bytes(api.agent.sealed_learning_instructions)
