import pytest
from playwright.sync_api import expect

from tests.browser.steps import chat_with_new_agent, history, send
from tests.support.scripted_model import proposals

pytestmark = pytest.mark.browser

FACT = "Our warehouse is in Ghent."
QUESTION = "Where is our warehouse?"
AGE_THE_PRINTER = """
from datetime import timedelta
from django.db.models import F
from memories.models import Memory
printer = Memory.objects.filter(notebook__agent__name="scout", origin="command")
printer.update(last_used_at=F("last_used_at") - timedelta(days=100))
"""


def ask(page, model, chat, reply):
    """Ask the question in a new chat, and return the system text that the model was given."""
    page.goto(chat)
    with page.expect_navigation():
        page.get_by_role("button", name="New chat").click()
    model.says(reply)
    send(page, QUESTION)
    expect(history(page)).to_contain_text(reply)
    return model.requests["chat"][-1]["messages"][0]["content"]


def test_owner_teaches_traces_corrects_and_clears(page, server, model):
    chat_with_new_agent(page, "scout")
    chat = page.url
    model.says(proposals((FACT, FACT)), purpose="learn")
    send(page, FACT)
    expect(page.get_by_role("link", name=f"Learned: {FACT}")).to_be_visible()
    send(page, "Remember that the printer needs toner TN-2420.")
    expect(history(page)).to_contain_text("Got it.")

    page.get_by_role("link", name="Knowledge", exact=True).click()
    expect(page.locator("li.memory").first).to_be_visible()
    page.wait_for_load_state()
    with page.expect_response(lambda response: response.request.resource_type == "xhr"):
        page.get_by_role("searchbox").fill("warehouse")
    expect(page.locator("li.memory").first).to_contain_text(FACT)

    assert FACT in ask(page, model, chat, "It is in Ghent.")
    page.get_by_role("link", name="Why did it say that?").last.click()
    given = page.get_by_role("listitem").filter(has=page.get_by_role("link", name=FACT))
    given.get_by_role("link", name="Correct").click()
    given.locator("[name=text]").fill("Our warehouse is in Antwerp.")
    given.get_by_role("button", name="Save").click()
    expect(given).to_contain_text("Now: Our warehouse is in Antwerp.")
    memory = given.get_by_role("link", name=FACT).get_attribute("href").split("/")[-2]

    context = ask(page, model, chat, "It is in Antwerp.")
    assert "Antwerp" in context
    assert "Ghent" not in context

    server.run("shell", "-c", AGE_THE_PRINTER)
    page.goto("/knowledge/?agent=scout")
    page.get_by_role("link", name="Clear old").click()
    expect(page.get_by_role("main")).to_contain_text("TN-2420")
    page.get_by_role("button", name="Erase 1 memory").click()
    expect(page.locator("li.memory")).to_contain_text(["Antwerp"])
    expect(page.get_by_role("main")).not_to_contain_text("TN-2420")

    page.goto(f"/admin/memories/memory/{memory}/change/")
    page.locator("[name=text]").fill("Our warehouse is in Bruges.")
    page.get_by_role("button", name="Save", exact=True).click()
    page.wait_for_url("**/admin/memories/memory/")
    assert "Bruges" in ask(page, model, chat, "It is in Bruges.")
