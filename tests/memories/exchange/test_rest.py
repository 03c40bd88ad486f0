import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.memories.exchange.moving import held, stored
from tests.memories.exchange.reading import zip_of
from tests.support.api import Api

TABLE = b"text,user_id\nMine,\nHers,ana\nHis,ben\n"


def users_in(export):
    return [notebook["user_id"] for notebook in export["notebooks"]]


def test_the_body_is_the_file_and_the_reply_is_the_report(api):
    source = b"- Rows\n- [2025-13-45] - Sings\n"
    assert api.post("import/", source, dry_run="true")["added"] == 1
    assert api.texts() == []
    report = api.post("import/", source)
    assert (report["format"], report["added"], report["skipped"][0]["line"]) == ("list", 1, 2)
    assert api.texts() == ["Rows"]


def test_an_imported_ban_reaches_the_prompt_as_a_ban(api, chat):
    api.post("import/", b"## Never\n- Push to main\n\n- **API key:** Zt4hWq8sNv2KdY6p\n")
    chat.say("What is for lunch?")
    assert api.texts() == ["Never: Push to main"]
    assert "Never: Push to main" in chat.prompt()


def test_a_form_may_carry_the_file_but_no_option(api, client):
    def upload(**more):
        file = SimpleUploadedFile("a.zip", zip_of({"memories.json": '[{"memory": "Rows"}]'}))
        headers = {"Authorization": f"Bearer {api.secret}"}
        return client.post("/api/v1/import/", {"file": file, **more}, headers=headers).json()

    assert upload(user_id="ana")["error"]["field"] == "user_id"
    many = [SimpleUploadedFile(f"{number}.md", b"x") for number in range(101)]
    assert upload(file=many)["error"]["code"] == "too_large"
    assert upload()["added"] == 1


@pytest.mark.parametrize(
    ("source", "status", "code"),
    [(b'{"results": [', 400, "invalid"), (b"", 400, "invalid"), (b"a\nb", 409, "over_cap")],
)
def test_a_refusal_has_the_usual_shape(api, settings, source, status, code):
    settings.MEMORY_CAP = 1
    assert api.call("POST", "import/", source, expect=status)["error"]["code"] == code


def test_a_path_or_url_in_the_body_is_only_text(api, tmp_path):
    (tmp_path / "private.txt").write_text("The server's own")
    api.post("import/", f"{tmp_path}/private.txt".encode())
    assert api.texts() == [f"{tmp_path}/private.txt"]


def test_a_bound_token_imports_and_exports_its_own_notebook_alone(api, owner):
    ana = Api(owner, "scout", bound="ana")
    assert len(ana.post("import/", TABLE)["skipped"]) == 2
    assert held(api.agent) == {"ana": {"Hers"}}
    api.post("import/", TABLE)
    assert users_in(ana.get("export/")) == ["ana"]
    ana.get("export/", user_id="ben", expect=404)
    ana.post("import/", TABLE, user_id="ben", expect=404)


def test_only_the_owners_token_exports_every_notebook_at_once(api, owner_api, stranger):
    api.post("import/", TABLE)
    assert users_in(api.get("export/")) == [None]
    assert users_in(owner_api.get("export/", agent="scout")) == [None, "ana", "ben"]
    Api(stranger).get("export/", agent="scout", expect=404)


def test_export_is_not_use_and_has_nothing_that_was_forgotten(api):
    api.save("Rows")
    api.delete(f"memories/{api.save('Sings')['id']}/")
    before = stored(api.agent)[0].last_used_at
    response = api.send("GET", "export/", format="csv")
    assert (b"Rows" in response.content, b"Sings" in response.content) == (True, False)
    assert response["Cache-Control"] == "no-store"
    assert stored(api.agent)[0].last_used_at == before
