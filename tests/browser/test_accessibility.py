"""Follows links through the example account, and has axe look at one page of each kind."""

import re
from collections import deque
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.browser.steps import OWNER

pytestmark = pytest.mark.browser

ID = re.compile(r"[0-9a-f-]{36}")
# Swagger UI is not ours, an export is a download, and the admin has a test of its own.
SKIPPED = ("/api/", "/knowledge/export/", "/admin/")
PHONE, DESK = {"width": 360, "height": 740}, {"width": 1280, "height": 800}
SERIOUS = """async (options) => {
  // A colour that is still fading to the other scheme's would be judged halfway.
  for (const fade of document.getAnimations()) if (fade instanceof CSSTransition) fade.finish();
  const {violations} = await axe.run({...options, resultTypes: ["violations"], preload: false});
  return violations
    .filter(({impact}) => ["serious", "critical"].includes(impact))
    .map(({id, nodes}) => `${id}: ${nodes[0].html.slice(0, 120)} ${nodes[0].failureSummary}`);
}"""


@pytest.fixture(scope="module")
def examples(server, signed_in):
    server.run("demo", f"--owner={OWNER}")


def faults_of(page, **options):
    page.set_viewport_size(DESK)
    page.emulate_media(color_scheme="light")
    faults = page.evaluate(SERIOUS, options)
    # The rest of the rules do not depend on colour or width.
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    varying = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]
    faults += [f"dark: {fault}" for fault in page.evaluate(SERIOUS, {"runOnly": varying})]
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        faults.append("wider than a phone")
    return faults


def test_no_page_has_a_serious_fault(page, server, examples):
    page.goto("/agents/tokens/")
    page.get_by_role("button", name="Make a token").click()
    page.wait_for_selector("#secret")
    page.goto("/agents/")
    agent = page.get_by_role("link", name="demo", exact=True).get_attribute("href")
    page.goto("/chat/")
    room = page.get_by_role("link", name="#demo-releases").get_attribute("href")

    page.add_init_script(Axe().axe_script)
    waiting, faults = deque([room, agent, "/knowledge/?agent=demo"]), {}
    while waiting:
        address = waiting.popleft()
        kind = ID.sub("ID", urlsplit(address).path)
        if kind in faults or kind.startswith(SKIPPED):
            continue
        assert page.goto(address).ok, address
        faults[kind] = faults_of(page)
        links = page.evaluate("[...document.links].map((link) => link.href)")
        waiting.extend(link for link in links if link.startswith(server.url))

    assert {kind: found for kind, found in faults.items() if found} == {}
    deepest = {"/replies/ID/why/", "/agents/tokens/ID/revoke/", "/chat/ID/delete/"}
    assert deepest <= set(faults)


def test_admin_has_no_serious_fault(page, examples):
    # Django labels its search box with a picture's alt text, which this rule does not count.
    rules = {"label-title-only": {"enabled": False}}
    page.add_init_script(Axe().axe_script)
    faults = []
    for address in ("/admin/", "/admin/memories/memory/"):
        page.goto(address)
        faults += faults_of(page, rules=rules)
    page.goto(page.locator("#result_list tbody a").first.get_attribute("href"))
    assert faults + faults_of(page, rules=rules) == []


def test_sign_in_has_no_serious_fault(chromium, server, signed_in):
    page = chromium.new_page()
    page.add_init_script(Axe().axe_script)
    page.goto(f"{server.url}/accounts/login/")
    assert faults_of(page) == []
    page.close()
