"""Follows links through the example account, and has axe look at one page of each kind."""

import re
from collections import deque
from urllib.parse import urlsplit

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.browser.steps import OWNER

pytestmark = pytest.mark.browser

ID = re.compile(r"[0-9a-f-]{36}")
# Swagger UI is not ours, and an export is a download. The admin's pages are all of three kinds.
SKIPPED = re.compile(r"/api/|/knowledge/export/|/admin/(?!$|memories/memory/($|ID/change/))")
PHONE, DESK = {"width": 360, "height": 740}, {"width": 1280, "height": 800}
SERIOUS = """async (options) => (await axe.run({...options, resultTypes: ["violations"]})).violations
  .filter(({impact}) => ["serious", "critical"].includes(impact))
  .map(({id, nodes}) => `${id}: ${nodes[0].html.slice(0, 120)}`)"""


def faults_of(page, axe):
    page.evaluate(axe.axe_script)
    page.set_viewport_size(DESK)
    page.emulate_media(color_scheme="light")
    faults = page.evaluate(SERIOUS, {})
    # The rest of the rules do not depend on colour or width.
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    varying = ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]
    faults += [f"dark: {fault}" for fault in page.evaluate(SERIOUS, {"runOnly": varying})]
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        faults.append("wider than a phone")
    return faults


def test_no_page_has_a_serious_fault(page, server):
    server.run("demo", f"--owner={OWNER}")
    server.token(OWNER)
    page.goto("/agents/")
    agent = page.get_by_role("link", name="demo", exact=True).get_attribute("href")
    page.goto("/chat/")
    room = page.get_by_role("link", name="#demo-releases").get_attribute("href")

    axe, waiting, faults = Axe(), deque([room, agent, "/knowledge/?agent=demo"]), {}
    while waiting:
        address = waiting.popleft()
        kind = ID.sub("ID", urlsplit(address).path)
        if kind in faults or SKIPPED.match(kind):
            continue
        assert page.goto(address).ok, address
        faults[kind] = faults_of(page, axe)
        links = page.evaluate("[...document.links].map((link) => link.href)")
        waiting.extend(link for link in links if link.startswith(server.url))

    assert {kind: found for kind, found in faults.items() if found} == {}
    deepest = {"/replies/ID/why/", "/admin/memories/memory/ID/change/", "/chat/ID/delete/"}
    assert deepest <= set(faults)


def test_sign_in_has_no_serious_fault(chromium, server, signed_in):
    page = chromium.new_page()
    page.goto(f"{server.url}/accounts/login/")
    assert faults_of(page, Axe()) == []
    page.close()
