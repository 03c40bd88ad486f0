"""One real server with a scripted model, and Chromium signed in to it as its first owner."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.steps import OWNER
from tests.conftest import PASSWORD
from tests.support.database import migrated
from tests.support.scripted_model import ScriptedModel
from tests.support.server import Server

PATIENCE_MS = 20_000


# Not for the session: while Playwright's event loop runs, Django refuses other tests' queries.
@pytest.fixture(scope="package")
def chromium():
    if not (path := shutil.which("chromium")):
        pytest.skip("There is no chromium on PATH.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="package")
def model_server():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture
def model(model_server):
    for queue in (*model_server.scripts.values(), *model_server.requests.values()):
        queue.clear()
    model_server.dropped.clear()
    return model_server


@pytest.fixture(scope="package")
def server(chromium, model_server, tmp_path_factory):
    settings = {"BUZZSITE_MODEL_BASE_URL": model_server.url}
    with Server(migrated(tmp_path_factory.mktemp("data")), settings) as running:
        yield running


@pytest.fixture(scope="package")
def signed_in(chromium, server):
    """The first start: the link that `serve` prints makes the owner, and signs them in."""
    window = chromium.new_context(base_url=server.url, reduced_motion="reduce")
    window.set_default_timeout(PATIENCE_MS)
    page = window.new_page()
    page.goto(re.search(r"\S+/accounts/setup/\S+", server.log).group())
    page.get_by_label("Username").fill(OWNER)
    page.get_by_label("Password", exact=True).fill(PASSWORD)
    page.get_by_label("Password again").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()
    expect(page.get_by_role("navigation", name="Main")).to_be_visible()
    page.close()
    return window


@pytest.fixture(scope="package")
def owner_token(server, signed_in):
    return server.token(OWNER)


@pytest.fixture
def new_agent(server, owner_token):
    """Makes one, and gives a client for its routes. A command for each would take seconds."""

    def make(name, **settings):
        api = server.client(owner_token)
        api.post("agents/", json={"name": name, **settings}).raise_for_status()
        api.headers["X-Buzzsite-Agent"] = name
        return api

    return make


@pytest.fixture
def page(signed_in):
    """A tab, which fails its test if a script throws or the content security policy objects."""
    page, complaints = signed_in.new_page(), []
    page.on("pageerror", lambda error: complaints.append(f"{page.url}: {error}"))

    def note(message):
        if "Content Security Policy" in message.text:
            complaints.append(f"{page.url}: {message.text}")

    page.on("console", note)
    yield page
    page.close()
    assert complaints == []
