import pytest


def test_files_are_written_listed_and_deleted_within_one_notebook(api):
    api.put("workspace/notes/plan.md", {"text": "Ship it"}, expect=201)
    assert [file["path"] for file in api.get("workspace/")["results"]] == ["notes/plan.md"]
    api.for_user("ann").get("workspace/notes/plan.md", expect=404)
    api.delete("workspace/notes/plan.md")
    api.get("workspace/notes/plan.md", expect=404)


@pytest.mark.parametrize("path", ["../x", "a/%2e%2e/b", "a//b", "a/", "a%5Cb", "a%00b", "x" * 1025])
def test_a_path_that_could_escape_is_refused(api, path):
    assert api.put(f"workspace/{path}", {"text": "x"}, expect=400)["error"]["field"] == "path"
    assert api.get("workspace/")["results"] == []
