"""Use an installed `buzzsite` away from the source: save, recall, and load a styled page."""

import re
import sys
import tempfile
from pathlib import Path

import httpx

from tests.support.server import Server

FACT = "Invoices go out on the 3rd."

with (
    tempfile.TemporaryDirectory() as folder,
    Server(Path(folder, "data"), command=[sys.argv[1]], cwd=folder) as server,
    httpx.Client(base_url=server.url, trust_env=False, follow_redirects=True) as browser,
):
    api = server.client(server.token("owner", "assistant"))
    api.post("memories/", json={"text": FACT}).raise_for_status()
    server.settle()
    found = api.post("memories/search/", json={"query": "When do invoices go out?"})
    assert [memory["text"] for memory in found.raise_for_status().json()["results"]] == [FACT]

    page = browser.get("/accounts/login/").raise_for_status().text
    stylesheets = re.findall(r'href="([^"]+\.css[^"]*)"', page)
    assert stylesheets, "The sign-in page links to no stylesheet."
    for address in stylesheets:
        stylesheet = browser.get(address).raise_for_status()
        assert stylesheet.headers["content-type"].startswith("text/css"), address
    assert "Traceback" not in server.log, server.log

print("The installed command saves, recalls and serves a styled page.")
