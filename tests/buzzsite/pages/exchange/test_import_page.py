import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from sessions_app.models import Learning, Message
from tests.buzzsite.pages.visitor import Page
from tests.memories.exchange.chat_exports import chatgpt
from tests.memories.exchange.moving import bring, held


@pytest.fixture
def agent(api):
    return api.agent


@pytest.fixture
def submit(client, agent):
    client.force_login(agent.owner)

    def send(step, **fields):
        return client.post(reverse("import"), {"agent": agent.name, "step": step, **fields})

    return send


def test_a_preview_shows_text_as_text_and_keeps_nothing(submit, agent, client):
    before = dict(client.session)
    response = submit("preview", text="- <img src=x> kayak\r\n- [2025-13-45] - Sings")
    assert 'class="text clamp">&lt;img src=x&gt; kayak' in response.text
    assert "line 2" in response.text
    assert "no-store" in response["Cache-Control"]
    assert "kayak" not in str(response.cookies)
    assert (held(agent), dict(client.session)) == ({}, before)


def boxes(response):
    page = Page(response, 200)
    found = [each for _, each in page.tags if each.get("name") == "keep"]
    return {"shown": page.fields["shown"], "keep": [b["value"] for b in found if "checked" in b]}


def test_a_preview_lists_what_is_new_however_much_is_known(submit, agent, settings):
    settings.MEMORY_CAP, known = 500, "".join(f"Note {number}\n" for number in range(201))
    bring(agent, known)
    page = Page(submit("preview", text=f"{known}Rows"), 200)
    assert "1 new, 201 already known" in page.text
    assert len(page.fields["shown"].split()) == 1


def test_an_unticked_memory_stays_out_through_a_second_preview(submit, agent, settings):
    settings.MEMORY_CAP, text = 2, "Rows\nSings\nPaints"
    ticked = boxes(submit("preview", text=text))
    del ticked["keep"][1]
    submit("import", text=text, **boxes(submit("preview", text=text, **ticked)))
    assert held(agent) == {"": {"Rows", "Paints"}}


def test_chats_are_previewed_by_title_and_learned_from_on_request(submit):
    text = json.dumps([chatgpt("I row.", "Good.", title="<b>Boats")])
    preview = Page(submit("preview", text=text), 200)
    assert "1 conversation, with 2 new messages" in preview.text
    assert "<b>Boats4 Mar 2025" in preview.text
    assert ("import" in preview.attribute("value"), Message.objects.count()) == (True, 0)
    assert "recall_history" in submit("import", text=text).text
    assert "nothing new" in submit("preview", text=text).text
    assert "import" in Page(submit("preview", text=text, learn="on"), 200).attribute("value")
    submit("import", text=text, learn="on")
    assert Message.objects.get(learning=Learning.LATER).content == "I row."


def test_several_files_import_as_a_folder(submit, agent):
    files = {"MEMORY.md": b"- [Tea](tea.md)\n- Rows", "tea.md": b"---\nname: Tea\n---\nGreen"}
    submit("import", file=[SimpleUploadedFile(name, data) for name, data in files.items()])
    assert held(agent) == {"": {"Rows", "Green"}}


@pytest.mark.parametrize("is_admin", [False, True])
def test_only_an_admin_is_offered_and_given_a_higher_cap(submit, agent, settings, is_admin):
    settings.MEMORY_CAP, agent.owner.is_staff = 1, True
    agent.owner.is_superuser = is_admin
    agent.owner.save()
    preview = submit("preview", text="Rows\nSings").text
    assert "cap of 1 active memories by 1" in preview
    assert ("Raise my cap" in preview) == is_admin
    submit("raise-cap", text="Rows\nSings")
    assert bool(held(agent)) == is_admin


def test_a_refusal_keeps_what_was_pasted(submit):
    page = submit("import", text="text,date\nRows daily,03/04/2025").text
    assert "is ambiguous" in page
    assert ("date order under Options" in page, "--date-order" in page) == (True, False)
    assert "Rows daily,03/04/2025</textarea>" in page


def test_the_download_is_an_attachment_for_the_owner_alone(client, agent, stranger):
    bring(agent, "text,user_id\nMine,\nHers,ana\n")
    asked = {"agent": agent.name, "user_id": "ana", "format": "markdown"}
    assert client.get(reverse("export"), asked).status_code == 302
    client.force_login(stranger)
    assert client.get(reverse("export"), asked).status_code == 404
    client.force_login(agent.owner)
    response = client.get(reverse("export"), asked)
    assert response["Content-Disposition"].startswith('attachment; filename="scout-ana-')
    assert ("Hers" in response.text, "Mine" in response.text) == (True, False)


def test_nobody_imports_into_another_owners_agent(submit, client, agent, stranger):
    client.force_login(stranger)
    submit("import", text="Planted")
    assert not held(agent)


@pytest.mark.parametrize(
    "text",
    [
        r'{"format": "buzzsite-export", "version": "\ud800"}',
        r'[{"text": "Rows", "created_at": "03/04/2025 \ud800"}]',
    ],
)
def test_a_refusal_that_quotes_a_lone_surrogate_is_still_shown(submit, text):
    assert "\ufffd" in submit("preview", text=text).text


def test_too_many_files_get_a_page_that_says_so(submit, settings):
    settings.DATA_UPLOAD_MAX_NUMBER_FILES = 1
    response = submit("preview", file=[SimpleUploadedFile(name, b"Rows") for name in "ab"])
    assert (response.status_code, "more files" in response.text) == (400, True)


def test_imported_chats_come_last_in_the_menu_of_channels_and_by_title(visitor, api, chat):
    bring(api.agent, [chatgpt("I row.", title="Boats")])
    page = visitor.get("/knowledge/").text
    assert page.index("#general") < page.index("DM Boats with scout")
