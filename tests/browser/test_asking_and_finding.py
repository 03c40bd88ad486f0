import pytest
from playwright.sync_api import expect

from tests.browser.axe import faults_of
from tests.browser.steps import OWNER

pytestmark = pytest.mark.browser


def agent_with(server, name, *texts):
    api = server.client(server.token(OWNER, name))
    return api, [api.post("memories/", json={"text": text}).json()["id"] for text in texts]


def layer(page, heading):
    return page.locator("section", has=page.get_by_role("heading", name=heading))


def test_a_question_is_tried_and_its_lines_are_shared_corrected_and_forgotten(page, server):
    api, _ = agent_with(server, "oracle", "The regatta starts at ten.", "Lunch is at noon.")
    rooms = [api.post("channels/", json={"name": name}).json()["id"] for name in ("deck", "hold")]
    page.goto("/try/?agent=oracle")
    page.get_by_label("Where").select_option(label="#deck")
    page.get_by_label("Question").fill("When is the regatta?")
    page.keyboard.press("Enter")
    chosen = layer(page, "Memory")
    expect(chosen).to_contain_text("The regatta starts at ten.")
    expect(layer(page, "Just missed")).to_contain_text("Lunch is at noon.")

    chosen.get_by_role("link", name="The regatta").click()
    page.wait_for_url("**/knowledge/*/")
    page.go_back()
    page.get_by_label("Who asks").select_option("teammate")
    expect(chosen).to_contain_text("No memory would be given.")
    assert faults_of(page) == []
    layer(page, "Held back").get_by_role("button", name="Share").click()
    chosen.get_by_role("link", name="Correct").click()
    chosen.locator("[name=text]").fill("The regatta starts at two.")
    chosen.get_by_role("button", name="Save").click()
    expect(page.locator("#system")).to_contain_text("starts at two")
    chosen.get_by_role("link", name="Forget").click()
    chosen.get_by_role("button", name="Forget 1 memory").click()
    expect(chosen).to_contain_text("No memory would be given.")
    assert "regatta" not in page.url
    expect(page.get_by_label("Where")).to_have_value(rooms[0])
    assert api.get("sessions/").json()["results"] == []


def test_words_are_found_everywhere_previewed_and_erased(page, server):
    api, _ = agent_with(server, "archivist", "Quillon audits us.")
    api.put("core/", json={"text": "I keep the books.\nAsk Quillon first."})
    page.goto("/find/")
    page.get_by_role("searchbox").fill("quillon")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Quillon audits us.").click()
    page.wait_for_url("**/knowledge/*/")
    page.go_back()
    page.get_by_label("Select all on this page").check()
    assert faults_of(page) == []
    page.get_by_role("button", name="Erase…").click()
    expect(page.get_by_text("These lines are removed")).to_be_visible()
    assert faults_of(page) == []
    page.get_by_role("button", name="Erase in 2 places").click()
    expect(page.get_by_text("It is kept nowhere")).to_be_visible()
    assert api.get("core/").json()["text"] == "I keep the books."
    assert "quillon" not in (page.url + server.log).lower()


def test_knowledge_keeps_ticks_edits_and_searches_and_settles_what_is_outdated(page, server):
    texts = ("The depot is in Ghent.", "We have a new depot in Bruges.", "Tea is at four.")
    api, (older, newer, _) = agent_with(server, "clerk", *texts)
    api.patch(f"memories/{older}/", json={"outdated_by": newer})
    page.goto("/knowledge/?agent=clerk")
    ghent, tea = (page.locator("li.memory", has_text=word) for word in ("Ghent", "Tea"))
    expect(ghent).to_contain_text("Bruges")
    assert faults_of(page) == []
    ghent.get_by_role("checkbox").check()
    tea.get_by_role("button", name="Pin").click()
    expect(tea).to_contain_text("Pinned")
    expect(ghent.get_by_role("checkbox")).to_be_checked()

    tea.get_by_role("link", name="Edit").click()
    tea.locator("[name=text]").fill("Tea is at five.")
    page.get_by_role("searchbox").fill("depot")
    unsaved = page.get_by_role("region", name="Unsaved edit")
    expect(unsaved.locator("[name=text]")).to_have_value("Tea is at five.")
    unsaved.get_by_role("button", name="Save").click()
    expect(unsaved).to_be_hidden()

    ghent.get_by_role("link", name=texts[0]).click()
    page.get_by_role("button", name="Replace the older").click()
    expect(page.get_by_role("main")).to_contain_text("No longer true")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("depot")
    active = {memory["text"] for memory in api.get("memories/").json()["results"]}
    assert active == {texts[1], "Tea is at five."}


def test_admin_finds_a_memory_by_its_text_and_restores_a_version(page, server):
    api, [memory] = agent_with(server, "porter", "Zebedee has the spare key.")
    api.patch(f"memories/{memory}/", json={"text": "Zebedee has lost the key."})
    page.goto("/admin/memories/memory/")
    page.get_by_role("textbox", name="Search").fill("zebedee")
    page.keyboard.press("Enter")
    expect(page.locator("#result_list tbody tr")).to_have_count(1)
    assert "zebedee" not in page.url
    page.locator("#result_list tbody a").click()
    expect(page.get_by_role("heading", name="Earlier versions")).to_be_visible()
    assert faults_of(page) == []
    page.get_by_role("button", name="Restore version 1").click()
    expect(page.locator("[name=text]")).to_have_value("Zebedee has the spare key.")
