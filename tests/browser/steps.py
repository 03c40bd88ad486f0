"""What several of the walks do."""

from playwright.sync_api import expect

OWNER = "owner"


def create_agent(page, name):
    page.goto("/agents/")
    page.get_by_role("link", name="New agent").click()
    page.get_by_label("Name").fill(name)
    page.get_by_role("button", name="Create agent").click()


def chat_with_new_agent(page, name):
    create_agent(page, name)
    page.get_by_role("button", name="Chat").click()
    page.wait_for_url("**/chat/*/")


def save(api, *texts):
    return [api.post("memories/", json={"text": text}).json()["id"] for text in texts]


def send(page, text):
    expect(page.get_by_role("button", name="Send")).to_be_enabled()
    page.get_by_role("textbox", name="Message").fill(text)
    page.keyboard.press("Enter")


def history(page):
    return page.locator("#timeline")
