import re

from django.test import Client

from memories.models import Agent, Channel, CoreVersion, Memory, Notebook, Token, Verb
from sessions_app.models import CanvasVersion, Message, Session, TaskNote, WorkspaceFile
from tests.memories.admin.staff import errors, fill, url
from tests.support.api import Api


def test_core_is_written_in_versions_and_not_emptied_by_accident(root, api):
    root.add(CoreVersion, notebook=api.notebook.pk, text="One")
    first = CoreVersion.objects.get()
    assert "notebook" in errors(root.add(CoreVersion, notebook=api.notebook.pk, text="Again"))
    root.edit(first, text="Two")
    assert api.get("core/")["text"] == "Two"
    assert "text" in errors(root.edit(first, text=""))

    root.edit(first)
    assert (api.get("core/")["text"], CoreVersion.objects.count()) == ("One", 3)


def test_a_canvas_that_changed_meanwhile_is_not_overwritten(root, api, chat):
    root.add(CanvasVersion, channel=chat.channel, text="Plan A")
    canvas, path = CanvasVersion.objects.get(), f"channels/{chat.channel}/canvas/"
    form = root.form(canvas)
    api.put(path, {"text": "Plan B"})
    assert errors(root.client.post(url(canvas), form | {"text": "Plan C"}))
    assert api.get(path)["text"] == "Plan B"
    root.edit(canvas, text="Plan C")
    assert api.get(path)["text"] == "Plan C"


def test_a_file_is_added_edited_and_deleted(root, api, owner):
    new = {"notebook": api.notebook.pk, "path": "notes/a.md"}
    root.add(WorkspaceFile, text="One", **new)
    assert "path" in errors(root.add(WorkspaceFile, text="Again", **new))
    root.edit(WorkspaceFile.objects.get(), text="Two\r\nlines", path="elsewhere.md")
    assert api.get("workspace/notes/a.md")["text"] == "Two\nlines"
    root.delete(WorkspaceFile.objects.get())
    api.get("workspace/notes/a.md", expect=404)
    assert owner.activity.filter(verb=Verb.DELETED_FILE, by=root.person).exists()


def test_an_agent_is_made_configured_and_retired(root, owner, stranger):
    root.add(Agent, owner=owner.pk, name="scout")
    assert "name" in errors(root.add(Agent, owner=owner.pk, name="scout"))
    api = Api(owner, "scout")
    api.save("Kept until retirement.")

    root.edit(api.agent, model="large", owner=stranger.pk)
    agent = Agent.objects.get()
    assert (agent.model, agent.owner, agent.version) == ("large", owner, 2)
    assert agent.enable_user_memories

    root.delete(agent)
    api.get("memories/", expect=401)
    assert not Notebook.objects.exists()


def test_staff_without_the_permission_make_agents_only_for_themselves(clerk, owner):
    assert "owner" in errors(clerk.add(Agent, owner=owner.pk, name="planted"))
    assert clerk.add(Agent, name="mine").status_code == 302


def test_a_channel_is_made_given_members_and_deleted_with_its_memories(root, api, teammate):
    root.add(Channel, notebook=api.notebook.pk, name="team", kind="channel")
    channel = Channel.objects.get()
    api.save("Only for the team.", scope="channel", channel=str(channel.pk))

    assert "nobody" in errors(root.edit(channel, people="teammate\nnobody"))["people"][0]
    assert not channel.people.exists()
    root.edit(channel, people="teammate")
    assert (list(channel.people.all()), list(channel.agents.all())) == ([teammate], [api.agent])

    root.delete(channel)
    assert not Memory.objects.exists()


def test_only_an_end_users_notebook_can_be_erased(root, api):
    ada = api.for_user("ada")
    ada.save("Ada likes tea.")
    assert root.delete(api.notebook).status_code == 403
    root.delete(ada.notebook)
    assert api.get("users/")["results"] == []


def test_a_token_is_shown_once_and_can_be_revoked(root, owner):
    response = root.add(Token, label="ci", owner=owner.pk)
    secret = re.search(r"bz_[\w-]{40,}", response.content.decode()).group()
    token, headers = Token.objects.get(), {"Authorization": f"Bearer {secret}"}
    assert token.owner == root.person
    assert secret not in root.page(token)
    assert Client().get("/api/v1/agents/", headers=headers).status_code == 200
    root.act("revoke_selected", [token])
    assert Client().get("/api/v1/agents/", headers=headers).status_code == 401


def test_conversations_are_redacted_and_reset(root, api):
    fill(api)
    chat = api.chat("room-a")
    root.edit(TaskNote.objects.get(), text="Another task")
    assert chat.state()["task"] == "Another task"
    root.act("redact_selected", Message.objects.all())
    assert set(chat.history()) == {"[redacted]"}
    root.act("reset_selected", Session.objects.all())
    assert not chat.state()["task"]
