import pytest

from buzzsite.pages.knowledge import searching
from memories.access import OPERATOR
from memories.actions.housekeeping import housekeep
from memories.actions.remember import remember
from memories.models import Memory, State
from tests.buzzsite.pages.visitor import leave_unused
from tests.support.api import Api


def test_empty_pages_say_what_to_do_next(visitor, owner):
    assert "Create an agent" in visitor.get("/knowledge/").text
    Api(owner, "scout")
    assert "Open Chat" in visitor.get("/knowledge/").text
    assert "No drift" in visitor.get("/drift/").text


def test_memories_are_grouped_by_app(visitor, api):
    api.save("Releases go to C123.", app="slack")
    api.save("The project is DOCK.", app="jira")
    api.save("Support is C456.", app="slack")
    page = visitor.get("/knowledge/")
    assert page.listed == ["The project is DOCK.", "Support is C456.", "Releases go to C123."]
    assert "slack 2" in page.text


def test_each_filter_narrows_the_list(visitor, owner, api, chat):
    api.save("Mine.", kind="preference")
    api.save("Local.", scope="channel", channel=chat.channel)
    api.for_user("ana").save("Ana's.")
    Api(owner, "clerk").save("Clerk's.")
    for query, expected in [
        ({"agent": "clerk"}, {"Clerk's."}),
        ({"agent": "scout", "user_id": "", "channel": ""}, {"Mine.", "Local.", "Ana's."}),
        ({"user_id": "ana"}, {"Ana's."}),
        ({"user_id": " "}, {"Mine.", "Local.", "Clerk's."}),
        ({"channel": chat.channel}, {"Local."}),
        ({"scope": "channel"}, {"Local."}),
        ({"kind": "preference", "scope": "global"}, {"Mine."}),
        ({"state": "archived"}, set()),
    ]:
        assert set(visitor.get("/knowledge/", **query).listed) == expected, query


def test_pages_hold_each_memory_once_and_keep_the_filters(visitor, api):
    notebook = api.notebook
    for number in range(53):
        remember(actor=OPERATOR, notebook=notebook, text=f"Ticket {number} is open.")
    first = visitor.post("/knowledge/", {"kind": "fact"}, htmx=True)
    assert "?kind=fact&page=2" in first.attribute("href")
    listed = first.listed + visitor.get("/knowledge/?kind=fact&page=2").listed
    assert sorted(listed) == sorted(api.texts())


@pytest.mark.parametrize("words", ["invoi", "INVOICES the 3rd", "invoicing", "when do we bill?"])
def test_search_finds_half_words_other_forms_and_meanings(visitor, api, words):
    api.save("Invoices go out on the 3rd.")
    api.save("The cat is called Miso.")
    assert visitor.search(words) == ["Invoices go out on the 3rd."]


def test_search_reaches_the_archive_and_every_end_user(visitor, api):
    leave_unused(api.save("The café opens at nine."), days=91)
    housekeep()
    assert visitor.search("cafe") == []
    assert visitor.search("cafe", state="archived") == ["The café opens at nine."]
    for number in range(6):
        api.for_user(f"user{number}").save(f"Locker {number} is mine.")
    assert len(visitor.search("locker")) == 6
    assert visitor.search("locker", user_id="user5") == ["Locker 5 is mine."]


def test_search_finds_whole_words_past_those_that_it_reads_through(visitor, api, monkeypatch):
    monkeypatch.setitem(searching.MOST_READ, State.ACTIVE, 2)
    for text in ("The vault is in Ghent.", "The cat is called Miso.", "Invoices go out monthly."):
        api.save(text)
    assert visitor.search("ghent") == ["The vault is in Ghent."]


def test_search_is_not_use_and_stays_out_of_addresses(visitor, api):
    api.save("The vault is in Ghent.")
    before = api.memories()
    page = visitor.post("/knowledge/", {"q": "ghent", "kind": "fact"}, htmx=True)
    assert page.listed == ["The vault is in Ghent."]
    assert page.response["HX-Replace-Url"].startswith("/knowledge/?kind=fact&q=sealed.")
    assert not any("ghent" in href for href in page.attribute("href"))
    assert api.memories() == before


def test_meter_chart_and_eviction_order_follow_use(visitor, api):
    for text, days in [("Fresh.", 0), ("Oldest.", 95), ("Older.", 40), ("Old.", 35)]:
        leave_unused(api.save(text), days=days)
    leave_unused(api.save("Kept.", pinned=True), days=200)
    api.for_user("ana").save("Ana's.")
    text = visitor.get("/knowledge/").text
    assert "5 of 200" in text
    assert "once it is full Oldest.Older.Old. " in text
    assert "Under a day 2 1–7 days 0 7–30 days 0 30–60 days 2 60–90 days 0 Over 90 days 2" in text
    assert "1 of 200" in visitor.get("/knowledge/", user_id="ana").text


def test_a_damaged_memory_says_so_and_can_be_forgotten(visitor, api):
    damaged = api.save("Soon damaged.")["id"]
    api.save("Sound.")
    Memory.objects.filter(pk=damaged).update(sealed_text=b"x" * 60)
    text = visitor.get("/knowledge/").text
    assert "Sound." in text and "cannot be read" in text
    assert "cannot be read" in visitor.get(f"/knowledge/{damaged}/").text
    assert "cannot be read" in visitor.get("/knowledge/forget/", id=damaged).text
    visitor.post("/knowledge/forget/", {"id": damaged, "confirmed": "yes"})
    assert api.texts() == ["Sound."]
