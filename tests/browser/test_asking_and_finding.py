import pytest
from playwright.sync_api import expect

from tests.browser.axe import faults_of
from tests.browser.steps import save

pytestmark = pytest.mark.browser


def layer(page, heading):
    return page.locator("section", has=page.get_by_role("heading", name=heading))


def test_a_question_is_tried_and_its_lines_are_shared_corrected_and_forgotten(page, new_agent):
    api = new_agent("oracle")
    save(api, "The regatta starts at ten.")
    rooms = [api.post("channels/", json={"name": name}).json()["id"] for name in ("deck", "hold")]
    elsewhere = {"text": "The regatta needs flags.", "scope": "channel", "channel": rooms[1]}
    api.post("memories/", json=elsewhere)
    page.goto("/try/?agent=oracle")
    page.get_by_label("Where").select_option(label="#deck")
    page.get_by_label("Question").fill("When is the regatta?")
    page.keyboard.press("Enter")
    chosen = layer(page, "Memory")
    expect(chosen).to_contain_text("The regatta starts at ten.")
    expect(layer(page, "Just missed")).to_contain_text("Kept for another channel")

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


def test_words_are_found_everywhere_previewed_and_erased(page, server, new_agent):
    api = new_agent("archivist")
    save(api, "Quillon audits us.")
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


def test_knowledge_keeps_ticks_edits_and_searches_and_settles_what_is_outdated(page, new_agent):
    texts = ("The depot is in Ghent.", "We have a new depot in Bruges.", "Tea is at four.")
    api = new_agent("clerk")
    older, newer, _ = save(api, *texts)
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


def test_expiry_end_users_and_an_agents_settings_are_set_on_the_pages(page, new_agent):
    api = new_agent("greeter")
    [memory] = save(api, "Rides are free on Sundays.")
    page.goto("/knowledge/?agent=greeter")
    row = page.locator("li.memory")
    row.get_by_role("link", name="Edit").click()
    row.get_by_label("Expires").fill("2099-05-04T12:00")
    row.get_by_label("For end users").check()
    assert faults_of(page) == []
    row.get_by_role("button", name="Save").click()
    expect(row).to_contain_text("Until 4 May 2099")
    assert api.get(f"memories/{memory}/").json()["for_end_users"]

    page.goto("/agents/")
    page.get_by_role("link", name="greeter", exact=True).click()
    page.get_by_label("Recall what was said in").select_option("everywhere")
    page.get_by_label("What to learn").fill("Only prices.")
    page.get_by_role("button", name="Save settings").click()
    expect(page.get_by_text("Saved.", exact=True)).to_be_visible()
    agent = api.get("agents/greeter/").json()
    assert (agent["recall_history"], agent["learning_instructions"]) == (
        "everywhere",
        "Only prices.",
    )


def test_back_after_forgetting_a_selection_is_no_error(page, new_agent):
    api = new_agent("tidier")
    save(api, "The gate is blue.", "The van is red.")
    page.goto("/knowledge/?agent=tidier")
    page.get_by_label("Select all on this page").check()
    page.get_by_role("button", name="Forget…").click()
    page.get_by_role("button", name="Forget 2 memories").click()
    expect(page.get_by_text("Forgot 2 memories.")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("Already forgotten.")).to_be_visible()
    assert api.get("memories/").json()["results"] == []


def test_admin_finds_a_memory_by_its_text_and_restores_a_version(page, new_agent):
    save(new_agent("doorman"), "Zebedee is away.")
    api = new_agent("porter")
    [memory] = save(api, "Zebedee has the spare key.")
    api.patch(f"memories/{memory}/", json={"text": "Zebedee has lost the key."})
    page.goto("/admin/memories/memory/")
    page.get_by_role("textbox", name="Search").fill("zebedee")
    page.keyboard.press("Enter")
    expect(page.locator("#result_list tbody tr")).to_have_count(2)
    page.get_by_role("link", name="owner: porter").click()
    expect(page.locator("#result_list tbody tr")).to_have_count(1)
    assert "zebedee" not in page.url
    page.locator("#result_list tbody a").click()
    expect(page.get_by_role("heading", name="Earlier versions")).to_be_visible()
    assert faults_of(page) == []
    page.get_by_role("button", name="Restore version 1").click()
    expect(page.locator("[name=text]")).to_have_value("Zebedee has the spare key.")
