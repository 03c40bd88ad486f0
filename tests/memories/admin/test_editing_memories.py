import pytest
from django.contrib.admin.models import LogEntry

from memories.models import Memory, Revision, State, Verb, Via
from tests.memories.admin.staff import SECRET, FormValues, errors, url
from tests.support.api import Api


@pytest.fixture
def memory(api, chat):
    saved = api.save(
        "Deploys go to staging.\nAsk first. ",
        key="deploys",
        topics=["ops, mostly", "release"],
        pinned=True,
        scope="channel",
        channel=chat.channel,
        metadata={"ticket": 7},
    )
    return Memory.objects.get(pk=saved["id"])


def test_an_edit_is_a_revision_that_recall_finds(root, api, chat, memory, owner):
    before = api.get(f"memories/{memory.pk}/")
    assert root.edit(memory, text=f"Deploys go to {SECRET}.").status_code == 302

    after = api.get(f"memories/{memory.pk}/")
    assert api.search(SECRET, channel=chat.channel) == [f"Deploys go to {SECRET}."]
    assert after["version"] == 2
    for name in ("key", "topics", "pinned", "scope", "channel", "metadata", "kind"):
        assert after[name] == before[name]
    assert Revision.objects.get().text == before["text"]
    entry = owner.activity.get(verb=Verb.REVISED)
    assert (entry.by, entry.via) == (root.person, Via.ADMIN)


def test_saving_an_untouched_form_makes_no_version(root, memory):
    assert root.edit(memory).status_code == 302
    assert not Revision.objects.exists()


def test_scope_topics_and_key_can_be_changed(root, api, memory):
    root.edit(memory, channel="", topics="one\r\ntwo", key="", kind="instruction", metadata="")
    [after] = api.memories()
    assert (after["scope"], after["topics"], after["kind"]) == (
        "global",
        ["one", "two"],
        "instruction",
    )
    assert not after["key"]
    assert not after["metadata"]


def test_expiry_and_end_users_are_set_and_survive_an_untouched_form(root, api, memory):
    root.edit(memory, expires_at="2099-05-04T12:00:30", for_end_users="on")
    [after] = api.memories()
    assert after["for_end_users"] and after["expires_at"].startswith("2099-05-04T12:00:30")
    assert root.edit(memory).status_code == 302
    assert api.memories() == [after]


def test_text_reaches_neither_the_admin_log_nor_a_cookie(root, api, memory):
    responses = [
        root.edit(memory, text=f"About {SECRET}", key=SECRET),
        root.add(Memory, notebook=api.notebook.pk, text=f"More on {SECRET}"),
        root.delete(memory),
    ]
    shown = root.page(Memory, "changelist")
    assert [response.status_code for response in responses] == [302] * 3
    assert "Forgot 1 memory." in shown
    assert LogEntry.objects.count() == 3
    assert SECRET not in shown + str(list(LogEntry.objects.values()))


def test_a_stale_form_keeps_what_was_typed_and_saves_on_the_second_try(root, api, memory):
    form = root.form(memory)
    api.patch(f"memories/{memory.pk}/", {"text": "Deploys go to staging2."})

    refused = root.client.post(url(memory), form | {"text": "Deploys are frozen."})
    assert "now at version 2" in errors(refused)["__all__"][0]
    assert api.texts() == ["Deploys go to staging2."]

    root.client.post(url(memory), FormValues(refused).values)
    assert api.texts() == ["Deploys are frozen."]


@pytest.mark.parametrize(
    ("field", "typed", "reason"),
    [
        ("text", "My password is hunter2!x9", "credentials"),
        ("text", "x" * 70_000, "64 KiB"),
        ("text", "  ", "empty"),
        ("text", "a\x00b", "Null"),
        ("app", "two\tparts", "control"),
        ("metadata", "[1]", "object"),
    ],
    ids=["credential", "long", "blank", "nul", "control", "list"],
)
def test_a_refusal_is_shown_at_its_field(root, memory, field, typed, reason):
    response = root.edit(memory, **{field: typed})
    assert reason in errors(response)[field][0]
    assert FormValues(response).values[field] == typed
    assert not Revision.objects.exists()
    assert not LogEntry.objects.exists()


def test_a_memory_cannot_be_moved(root, memory, stranger):
    elsewhere = Api(stranger, "spy")
    notebook = elsewhere.notebook
    root.edit(memory, text="Moved?", notebook=notebook.pk, account=notebook.account_id)
    assert "channel" in errors(root.edit(memory, channel=elsewhere.chat().channel))
    assert elsewhere.texts() == []


def test_adding_past_the_cap_evicts(root, api, settings):
    settings.MEMORY_CAP = 1
    api.save("The first thing.")
    root.add(Memory, notebook=api.notebook.pk, text="The second thing.")
    assert api.texts() == ["The second thing."]
    assert api.texts(state="archived") == ["The first thing."]

    root.act("restore_selected", Memory.objects.filter(state=State.ARCHIVED))
    assert api.texts() == ["The first thing."]


def test_adding_to_anothers_notebook_takes_the_permission(clerk, api):
    assert "notebook" in errors(clerk.add(Memory, notebook=api.notebook.pk, text="Planted."))


def test_bulk_delete_forgets(root, api, owner):
    for text in ("Lunch is at noon.", "Lunch is in the yard."):
        api.save(text)
    assert len(api.search("lunch")) == 2
    root.act("delete_selected", Memory.objects.all())
    assert api.search("lunch") == []
    assert api.notebook.tombstones.count() == 2
    assert owner.activity.filter(verb=Verb.FORGOT, by=root.person).count() == 2


@pytest.mark.parametrize("action", ["delete_selected", "pin_selected"])
def test_a_bulk_action_that_includes_anothers_memory_changes_nothing(clerk, api, action):
    api.save("Theirs.")
    Api(clerk.person, "scout").save("Mine.")
    clerk.act(action, Memory.objects.all())
    assert Memory.objects.filter(pinned=False).count() == 2
    assert not LogEntry.objects.exists()


def test_an_earlier_version_can_be_made_current(root, api):
    saved = api.save("Standup is at 09:15.")
    api.patch(f"memories/{saved['id']}/", {"text": "Standup is at 10:30."})
    root.act("restore_selected", Revision.objects.all())
    assert api.texts() == ["Standup is at 09:15."]
