import pytest

from tests.support.api import Api


@pytest.fixture(autouse=True)
def small_cap(settings):
    settings.MEMORY_CAP = 3


def test_a_write_past_the_cap_archives_the_least_recently_used_and_says_which(api):
    first, second, _ = (api.save(text) for text in ("Apples", "Bridges", "Comets"))
    api.post("memories/search/", {"query": "apples", "limit": 1})
    assert api.save("Dunes")["evicted"] == [second["id"]]
    assert api.texts() == [first["text"], "Comets", "Dunes"]
    assert api.texts(state="archived") == ["Bridges"]
    assert "Bridges" not in api.search("bridges")


def test_listing_and_an_owners_search_are_not_use(api, owner_api):
    saved = api.save("Apples")
    owner_api.post("memories/search/", {"query": "apples"}, agent="scout")
    assert api.memories()[0]["last_used_at"] == saved["last_used_at"]
    api.memories(use="true")
    assert api.memories()[0]["last_used_at"] > saved["last_used_at"]


def test_the_cap_spans_an_owners_agents_but_each_end_user_has_their_own(api, owner):
    oldest = api.save("Apples")
    for text in ("Bridges", "Comets", "Dunes"):
        assert api.for_user("ann").save(text)["evicted"] == []
    other = Api(owner, "other")
    evicted = [other.save(text)["evicted"] for text in ("Bridges", "Comets", "Dunes")]
    assert evicted == [[], [], [oldest["id"]]]


def test_pinned_memories_stay_and_a_write_with_all_pinned_is_refused(api):
    for text in ("Apples", "Bridges"):
        api.save(text, pinned=True)
    loose = api.save("Comets")
    assert api.save("Dunes", pinned=True)["evicted"] == [loose["id"]]
    assert api.post("memories/", {"text": "Eels"}, expect=409)["error"]["code"] == "all_pinned"
    api.post(f"memories/{loose['id']}/restore/", expect=409)
    assert api.texts() == ["Apples", "Bridges", "Dunes"]


def test_saving_an_archived_text_again_revives_it(api):
    first = api.save("Apples")
    others = [api.save(text) for text in ("Bridges", "Comets", "Dunes")]
    again = api.post("memories/", {"text": "apples"}, expect=200)
    assert (again["id"], again["state"], again["evicted"]) == (
        first["id"],
        "active",
        [others[0]["id"]],
    )


def test_the_archive_holds_five_times_the_cap_and_then_erases_its_oldest(api, owner):
    owner.memory_cap = 1
    owner.save()
    for number in range(8):
        api.save(f"Note {number}")
    assert api.texts(state="archived") == [f"Note {number}" for number in range(2, 7)]
