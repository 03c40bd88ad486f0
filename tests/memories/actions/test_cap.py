import pytest

from memories.access import SERVICE
from memories.actions.housekeeping import Tidied, housekeep
from memories.actions.remember import remember
from memories.models import Origin, Reason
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


def test_a_busy_agent_never_erases_anothers_memory(api, owner):
    precious = api.save("My daughter's blood group is O negative.")
    builder = Api(owner, "builder")
    for number in range(25):
        builder.save(f"Build {number} passed")
    assert housekeep() == Tidied()
    assert len(builder.texts(state="archived")) == 22
    assert api.post(f"memories/{precious['id']}/restore/")["text"] == precious["text"]


def hold(api, text, origin=Origin.LEARNED, **attributes):
    return remember(
        actor=SERVICE,
        notebook=api.notebook,
        text=text,
        origin=origin,
        hold=Reason.REVIEW,
        **attributes,
    ).memory


def test_a_full_review_queue_drops_its_oldest_guesses_and_nothing_of_a_persons(api, settings):
    settings.MEMORY_CAP = 1
    hold(api, "Imported", Origin.IMPORT)
    api.patch(f"memories/{hold(api, 'Misheard').pk}/", {"text": "Edited"})
    hold(api, "Pinned", pinned=True)
    for number in range(4):
        hold(api, f"Guess {number}")
    assert api.texts(state="pending") == ["Imported", "Edited", "Pinned", "Guess 2", "Guess 3"]


def test_a_lower_cap_empties_neither_the_archive_nor_the_review_queue(api, settings):
    for number in range(12):
        api.save(f"Note {number}")
        hold(api, f"Guess {number}")
    settings.MEMORY_CAP = 1
    assert housekeep() == Tidied(evicted=2)
    api.save("One more")
    assert len(api.texts(state="archived")) == len(api.texts(state="pending")) == 12
    hold(api, "Another guess")
    assert len(api.texts(state="pending")) == 12
