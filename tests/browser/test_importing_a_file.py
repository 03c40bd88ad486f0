import pytest
from playwright.sync_api import expect

from tests.browser.steps import OWNER

pytestmark = pytest.mark.browser


def test_an_upload_is_chosen_once_previewed_and_imported(page, server):
    api = server.client(server.token(OWNER, "importer"))
    # Past the size at which Django would ordinarily spill an upload to disk.
    table = "Memory;Date\r\nZoë rows;19/01/2025\r\n".encode("cp1252") + b" " * 3_000_000
    page.goto("/knowledge/import/?agent=importer")
    page.get_by_label("Upload a file").set_input_files(
        {"name": "notes.csv", "mimeType": "text/csv", "buffer": table}
    )
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("list", name="Memories")).to_contain_text("Zoë rows")
    assert api.get("memories/").json()["results"] == []

    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="See them in Knowledge").click()
    expect(page.get_by_text("Zoë rows").first).to_be_visible()
