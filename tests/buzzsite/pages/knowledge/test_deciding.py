"""Reviewing, outdated pairs, expiry, and what the page says came of a change."""

from memories.actions.housekeeping import housekeep
from memories.models import Memory
from tests.buzzsite.pages.visitor import leave_unused
from tests.support.api import run_worker


def outdated_pair(api):
    older, newer = api.save("The office is in Ghent."), api.save("We have moved to Bruges.")
    api.patch(f"memories/{older['id']}/", {"outdated_by": newer["id"]})
    return older, newer


def test_an_outdated_memory_stands_beside_its_successor_until_kept(visitor, api):
    older, newer = outdated_pair(api)
    pages = ["/knowledge/?state=pending", *(f"/knowledge/{m['id']}/" for m in (older, newer))]
    for text in (visitor.get(path).text for path in pages):
        assert older["text"] in text and newer["text"] in text and "Keep both" in text
    visitor.change("keep", older)
    assert [memory["outdated_by"] for memory in api.memories()] == [None, None]


def test_replacing_archives_the_older_and_no_banner_offers_it_back(visitor, api):
    older, newer = outdated_pair(api)
    page = visitor.change("replace", older, newer)
    assert "Archived 1 memory" in page.text and "since you last looked" not in page.text
    assert api.texts() == [newer["text"]]


def test_review_approves_or_rejects_and_a_rejected_ones_message_stays(visitor, api, chat):
    api.configure(review_learned=True)
    chat.say("I live in Ghent.")
    chat.say("I prefer bullet points.")
    run_worker()
    wrong, right = sorted(api.memories(state="pending"), key=lambda memory: memory["text"])
    visitor.change("approve", right)
    assert "Rejected 1 memory" in visitor.change("reject", wrong, right).text
    assert (api.texts(), api.texts(state="pending")) == ([right["text"]], [])
    assert "Ghent" in chat.prompt()
    activity = visitor.get("/activity/").text
    assert "Approved a memory" in activity and "Restored" not in activity


def test_activity_shows_each_revisions_own_text(visitor, api):
    pk = api.save("Standup is at nine.")["id"]
    for hour in ("ten", "eleven"):
        api.patch(f"memories/{pk}/", {"text": f"Standup is at {hour}."})
    text = visitor.get("/activity/").text
    assert [text.count(f"at {hour}.") for hour in ("nine", "ten", "eleven")] == [1, 1, 1]


def test_expiry_and_end_users_are_edited_and_survive_other_edits(visitor, api):
    path = f"/knowledge/{api.save('We close in August.')['id']}/edit/"
    typed = {"expires_at": "2190-09-01T08:30", "for_end_users": "on"}
    assert "All of them recall it" in visitor.post(path, visitor.get(path).fields | typed).text
    Memory.objects.update(expires_at=(exact := Memory.objects.get().expires_at.replace(second=7)))
    visitor.post(path, visitor.get(path).fields | {"text": "We close in July."})
    assert Memory.objects.values_list("expires_at", "for_end_users").get() == (exact, True)
    assert "Until 1 Sep 2190" in visitor.get("/knowledge/").text


def test_no_edit_makes_a_twin_and_adding_a_known_text_says_what_it_did(visitor, api):
    api.save("Be brief.", kind="preference")
    path = f"/knowledge/{api.save('Be kind.')['id']}/edit/"
    refused = visitor.post(path, visitor.get(path).fields | {"text": "be brief."})
    assert "says this already" in refused.text
    known = {"agent": "scout", "text": "Be brief.", "kind": "fact"}
    assert "is updated" in visitor.post("/knowledge/add/", known).text
    assert "none was added" in visitor.post("/knowledge/add/", known).text
    assert [memory["kind"] for memory in api.memories()] == ["fact", "fact"]


def test_restoring_past_the_cap_counts_only_what_is_active(visitor, api, owner):
    old = [api.save(f"Crate {number} is full.") for number in range(3)]
    for memory in old:
        leave_unused(memory, days=91)
    housekeep()
    api.save("Pinned.", pinned=True)
    owner.memory_cap = 2
    owner.save()
    text = visitor.post("/knowledge/archived/", {"action": "restore"}).text
    assert "Restored 1 memory. The cap had no room for 2 more" in text


def test_forgetting_twice_or_going_back_is_no_error(visitor, api):
    ids = [api.save(text)["id"] for text in ("One.", "Two.")]
    [(preview, _)] = visitor.post("/knowledge/forget/", {"id": ids}).response.redirect_chain
    visitor.client.post(preview, {"id": ids, "confirmed": "yes"})
    second = visitor.post(preview, {"id": ids, "confirmed": "yes"}).text
    assert "Forgot 2 memories" in second and "No such" not in second
    assert "Already forgotten" in visitor.client.get(preview, follow=True).text


def test_a_search_ignores_accents_and_its_address_brings_it_back_sealed(visitor, api):
    api.save("Müller audits us.")
    api.save("Lunch is at noon.")
    found = visitor.post("/knowledge/", {"q": "mull"}, htmx=True)
    address = found.response["HX-Replace-Url"]
    assert found.listed == visitor.get(address).listed == ["Müller audits us."]
    assert "mull" not in address
