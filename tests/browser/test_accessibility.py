"""Follows links through the example account, and has axe look at one page of each kind."""

import re
from collections import deque
from urllib.parse import urlsplit

import pytest

from tests.browser.axe import faults_of
from tests.browser.steps import OWNER

pytestmark = pytest.mark.browser

ID = re.compile(r"[0-9a-f-]{36}")
# Swagger UI is not ours, an export is a download, and the admin has a test of its own.
SKIPPED = ("/api/", "/knowledge/export/", "/admin/")


@pytest.fixture(scope="module")
def examples(server, signed_in):
    server.run("demo", f"--owner={OWNER}", timeout=600)


def test_no_page_has_a_serious_fault(page, server, examples):
    page.goto("/agents/tokens/")
    page.get_by_role("button", name="Make a token").click()
    page.wait_for_selector("#secret")
    page.goto("/agents/")
    agent = page.get_by_role("link", name="demo", exact=True).get_attribute("href")
    page.goto("/chat/")
    room = page.get_by_role("link", name="#demo-releases").get_attribute("href")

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
    deepest = {
        "/replies/ID/why/",
        "/agents/tokens/ID/revoke/",
        "/chat/ID/delete/",
        "/try/",
        "/find/",
    }
    assert deepest <= set(faults)


def test_admin_has_no_serious_fault(page, examples):
    # Django labels its search box with a picture's alt text, which this rule does not count.
    rules = {"label-title-only": {"enabled": False}}
    faults = []
    for address in ("/admin/", "/admin/memories/memory/"):
        page.goto(address)
        faults += faults_of(page, rules=rules)
    page.goto(page.locator("#result_list tbody a").first.get_attribute("href"))
    assert faults + faults_of(page, rules=rules) == []


def test_sign_in_has_no_serious_fault(chromium, server, signed_in):
    page = chromium.new_page()
    page.goto(f"{server.url}/accounts/login/")
    assert faults_of(page) == []
    page.close()
