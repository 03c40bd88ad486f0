import json
import os

import pytest
from playwright.sync_api import expect

from tests.memories.exchange.chat_exports import bio, chatgpt
from tests.memories.exchange.reading import zip_of

pytestmark = pytest.mark.browser


def test_an_upload_is_chosen_once_previewed_and_imported(page, new_agent):
    api = new_agent("importer")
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


def test_import_shows_progress_and_is_offered_only_for_what_was_previewed(
    page, new_agent, tmp_path
):
    new_agent("importer")
    (source := tmp_path / "notes.txt").write_text("Sings")
    os.utime(source, (1e9, 1e9))  # Chromium overlooks a change within the same second.
    page.goto("/knowledge/import/?agent=importer")
    page.get_by_label("Upload a file").set_input_files(source)
    preview, confirm = (page.get_by_role("button", name=name) for name in ("Preview", "Import"))
    preview.click()
    expect(confirm).to_be_visible()

    source.write_text("Sings, and paints")
    confirm.click()
    expect(page.get_by_text("The file has changed since you chose it")).to_be_visible()

    held = []
    page.route("**/import/", lambda route: held.append(route), times=1)
    page.get_by_label("Or paste").fill("Paints")
    with page.expect_request("**/import/"):
        preview.click()
    expect(page.get_by_role("progressbar", name="Reading it…")).to_be_visible()
    held[0].continue_()
    expect(confirm).to_be_visible()
    expect(page.get_by_role("progressbar")).to_be_hidden()

    page.get_by_label("Or paste").fill("Something else")
    expect(confirm).to_be_hidden()


def test_a_chat_export_is_previewed_and_a_memory_of_it_unticked(page, new_agent):
    api = new_agent("chat-importer")
    chats = [chatgpt("Any tips?", "Proof it.", bio("Rows."), bio("Sings."), title="Sourdough")]
    export = zip_of({"conversations.json": json.dumps(chats)})
    page.goto("/knowledge/import/?agent=chat-importer")
    page.get_by_label("Upload a file").set_input_files(
        {"name": "export.zip", "mimeType": "application/zip", "buffer": export}
    )
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("table", name="Conversations")).to_contain_text("Sourdough")
    page.get_by_label("Sings.").uncheck()
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="See the conversations").click()
    page.get_by_role("link", name="Sourdough").click()
    expect(page.get_by_text("Proof it.")).to_be_visible()
    assert [memory["text"] for memory in api.get("memories/").json()["results"]] == ["Rows."]
