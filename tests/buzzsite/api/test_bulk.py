from django.db import transaction

from memories import tasks
from memories.models import Memory
from tests.support.api import run_worker

MIXED = [
    {"text": "The printer is on floor 2.", "key": "printer"},
    {"text": "I like  TEA."},
    {"text": "Lunch is at noon.", "topics": ["food"]},
    {"text": "The printer is on floor 3.", "key": "printer"},
    {"text": "lunch is at noon.", "pinned": True},
    {"text": "The door is green.", "key": "door"},
    {"text": "The door is blue."},
    {"text": "Lunch is at noon.", "key": "lunch"},
]


def batch(api, memories, **options):
    return api.post("memories/batch/", {"memories": memories}, **options)


def contents(api):
    return [(m["text"], m["key"], m["version"], m["topics"], m["pinned"]) for m in api.memories()]


def test_a_batch_leaves_what_single_saves_would(api):
    api.save("I like tea.")
    api.save("The door is blue.", key="door")
    with transaction.atomic():
        for memory in MIXED:
            api.save(**memory)
        one_by_one = contents(api)
        transaction.set_rollback(True)
    results = batch(api, MIXED, expect=201)["results"]
    assert contents(api) == one_by_one
    assert results[0]["id"] == results[3]["id"]
    assert results[0]["text"] == "The printer is on floor 3."
    assert results[5]["replaced"] == {"version": 1, "text": "The door is blue.", "app": None}
    batch(api, MIXED[1:2], expect=200)


def test_a_save_says_what_it_replaced(api):
    assert api.save("It is Postgres.", key="db", app="shop")["replaced"] is None
    assert api.save("It is Postgres.", key="db", app="shop")["replaced"] is None
    assert api.save("It is Postgres.", app="blog")["replaced"]["app"] == "shop"
    assert api.save("It is MySQL.", key="db")["replaced"]["text"] == "It is Postgres."


def test_a_batch_past_the_cap_says_what_it_evicted(api, settings):
    settings.MEMORY_CAP = 3
    old = api.save("An old note.")["id"]
    saved = batch(api, [{"text": f"Note {n}."} for n in range(4)])
    assert saved["evicted"] == [old, saved["results"][0]["id"]]
    assert [m["state"] for m in saved["results"]] == ["archived", "active", "active", "active"]
    assert api.texts() == ["Note 1.", "Note 2.", "Note 3."]
    pinned = [{"text": f"Rule {n}.", "pinned": True} for n in range(4)]
    assert batch(api, pinned, expect=409)["error"]["code"] == "all_pinned"
    assert api.texts() == ["Note 1.", "Note 2.", "Note 3."]


def test_a_small_batch_is_found_by_meaning_at_once_and_a_large_one_once_embedded(api):
    batch(api, [{"text": "I have a poodle."}], headers={"Idempotency-Key": "one"})
    assert api.search("dog") == ["I have a poodle."]
    batch(api, [{"text": "I play the cello."}] + [{"text": f"Box {n}."} for n in range(100)])
    assert api.search("cello", limit=1) == ["I play the cello."]
    tasks.embed_memories()
    assert api.search("musical instrument", limit=1) == ["I play the cello."]


def test_one_bad_item_is_named_and_nothing_is_saved(api):
    for bad, field in [
        ({"text": " "}, "memories[1].text"),
        ({}, "memories[1].text"),
        ("A bare text.", "memories[1]"),
        ({"text": "Fine.", "kind": "rumour"}, "memories[1].kind"),
        ({"text": "Fine.", "user_id": "bo"}, "memories[1].user_id"),
        ({"text": "Fine.", "scope": "channel"}, "memories[1].channel"),
        ({"text": "My password is hunter2!x9"}, "memories[1].text"),
    ]:
        assert batch(api, [{"text": "Good."}, bad], expect=400)["error"]["field"] == field
    for count in (0, 1001):
        refusal = batch(api, [{"text": "Good."}] * count, expect=400)["error"]
        assert (refusal["field"], "1000" in refusal["message"]) == ("memories", True)
    assert not Memory.objects.exists()


def test_an_empty_selection_forgets_nothing(api):
    api.save("I like tea.")
    for selection, field in [
        ({}, "ids"),
        ({"redact": True}, "ids"),
        ({"ids": []}, "ids"),
        ({"ids": ["tea"]}, "ids[0]"),
        ({"kind": "fact", "topics": []}, "topics"),
        ({"kind": "fact", "metadata": {}}, "metadata"),
        ({"kind": "fact", "app": None}, "app"),
        ({"kind": "fact", "app": ""}, "app"),
    ]:
        assert api.post("memories/forget/", selection, expect=400)["error"]["field"] == field
    assert api.texts() == ["I like tea."]


def test_bulk_forgetting_stays_in_its_notebook_and_reaches_every_state(api):
    ann = api.for_user("ann")
    theirs = api.save("Refunds take five days.", for_end_users=True)["id"]
    lapsed = ann.save("I was in Rome.", expires_at="2020-01-01T00:00:00Z")["id"]
    kept = ann.save("I like tea.", kind="preference")["id"]
    selection = {"ids": [theirs, lapsed, kept], "kind": "fact"}
    assert ann.post("memories/forget/", selection) == {"erased": 1}
    assert api.for_user("nobody").post("memories/forget/", selection) == {"erased": 0}
    assert {str(pk) for pk in Memory.objects.values_list("pk", flat=True)} == {theirs, kept}
    assert [user["user_id"] for user in api.get("users/")["results"]] == ["ann"]


def test_bulk_forgetting_reaches_the_conversation(api, chat):
    chat.command("Remember that my locker is number 4471.")
    run_worker()
    assert api.post("memories/forget/", {"kind": "fact", "redact": True}) == {"erased": 1}
    assert "4471" not in chat.prompt(query="locker") + "".join(chat.history())
