import pytest

from memories.models import Activity
from tests.support.api import Api


def test_same_text_in_another_case_and_spacing_is_the_same_memory(api):
    first = api.post("memories/", {"text": "Invoices go out on the 3rd."}, expect=201)
    again = api.post("memories/", {"text": "  invoices GO out\non the 3rd. "}, expect=200)
    assert (again["id"], again["version"], again["text"]) == (first["id"], 1, first["text"])
    assert again["last_used_at"] > first["last_used_at"]


def test_similar_texts_are_never_merged(api):
    texts = ["Staging is at staging.acme.com", "Staging is at staging2.acme.com"]
    for text in texts:
        api.save(text)
    assert api.texts() == texts


def test_same_text_in_another_scope_or_under_another_key_is_another_memory(api, chat):
    saves = [{"key": "a"}, {"key": "b"}, {"scope": "channel", "channel": chat.channel}]
    assert len({api.save("The client is Acme.", **fields)["id"] for fields in saves}) == 3


def test_a_memory_without_a_key_takes_the_one_it_is_saved_under(api):
    plain = api.save("Standup is at 09:15.")
    assert api.save("Standup is at 09:15.", key="standup")["id"] == plain["id"]
    assert api.save("Standup is at 10:30.", key="standup")["id"] == plain["id"]


def test_saving_to_a_key_revises_and_recall_gives_only_the_current_text(api):
    first = api.save("Standup is at 09:15.", key="standup", pinned=True)
    second = api.post("memories/", {"text": "Standup is at 10:30.", "key": "standup"}, expect=200)
    assert (second["id"], second["version"], second["pinned"]) == (first["id"], 2, True)
    assert api.search("standup") == ["Standup is at 10:30."]
    history = api.get(f"memories/{first['id']}/history/")["results"]
    assert [version["text"] for version in history] == [first["text"], second["text"]]


def test_an_earlier_version_can_be_restored(api):
    path = f"memories/{api.save('Standup is at 09:15.')['id']}/"
    api.patch(path, {"text": "Standup is at 10:30."})
    restored = api.post(f"{path}restore/", {"version": 1})
    assert (restored["text"], restored["version"]) == ("Standup is at 09:15.", 3)
    api.post(f"{path}restore/", {"version": 9}, expect=404)


def test_changing_only_the_text_keeps_every_other_field(api, chat):
    fields = {
        "key": "client",
        "kind": "mapping",
        "scope": "channel",
        "channel": chat.channel,
        "app": "crm",
        "topics": ["sales"],
        "metadata": {"row": 7},
        "pinned": True,
        "shareable": True,
    }
    saved = api.save("The client is Acme.", **fields)
    edited = api.patch(f"memories/{saved['id']}/", {"text": "The client is Initech."})
    assert {name: edited[name] for name in fields} == fields


def test_a_record_can_be_sent_back_whole_with_one_change(api):
    path = f"memories/{api.save('Tea, not coffee.')['id']}/"
    assert api.patch(path, api.get(path) | {"pinned": True})["pinned"]


@pytest.mark.parametrize("method", ["PATCH", "DELETE"])
def test_a_stale_version_is_refused(api, method):
    path = f"memories/{api.save('One')['id']}/"
    api.patch(path, {"text": "Two"}, headers={"If-Match": '"1"'})
    api.call(method, path, {"text": "Three"}, headers={"If-Match": '"1"'}, expect=412)
    assert api.texts() == ["Two"]


def test_a_key_that_is_taken_cannot_be_moved_onto_another_memory(api):
    api.save("One", key="taken")
    error = api.patch(f"memories/{api.save('Two')['id']}/", {"key": "taken"}, expect=409)
    assert error["error"]["field"] == "key"


@pytest.mark.parametrize("field", ["text", "metadata"])
def test_a_credential_is_refused_with_the_reason_and_is_not_echoed(api, field):
    secret = "ghp_" + "a1B2" * 9
    value = {"text": f"My token is {secret}", "metadata": {"login": {"with": secret}}}[field]
    error = api.post("memories/", {"text": "I use GitHub.", field: value}, expect=400)["error"]
    assert (error["code"], error["field"]) == ("credential", field)
    assert secret not in error["message"]
    assert api.texts() == []


def test_lists_filter_and_page_without_skipping_or_repeating(api, chat):
    texts = [api.save(f"Note {n}", app="slack" if n % 2 else "")["text"] for n in range(5)]
    api.save("Here only", channel=chat.channel, kind="mapping", key="here")
    page = api.get("memories/", scope="global", limit=2)
    seen = page["results"]
    while page["next"]:
        page = api.get(page["next"].split("/api/v1/")[1])
        seen += page["results"]
    assert [memory["text"] for memory in seen] == texts
    assert api.texts(app="slack") == ["Note 1", "Note 3"]
    for only in ({"kind": "mapping"}, {"key": "here"}, {"channel": chat.channel}):
        assert api.texts(**only) == ["Here only"]


def test_an_owners_token_reaches_an_agent_by_name(api, owner):
    api.save("Scout's own")
    assert Api(owner).texts(agent="scout") == ["Scout's own"]
    assert Api(owner).get("memories/", expect=400)["error"]["field"] == "agent"


def test_each_write_is_logged_by_id(api):
    path = f"memories/{(saved := api.save('One'))['id']}/"
    api.patch(path, {"text": "Two"})
    api.delete(path)
    logged = Activity.objects.filter(subject=saved["id"]).order_by("id")
    assert [entry.verb for entry in logged] == ["saved", "revised", "forgot"]
