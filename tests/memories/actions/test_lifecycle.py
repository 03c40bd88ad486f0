from memories.models import Account, Channel, Memory, Notebook
from sessions_app.models import Message, Session, WorkspaceFile
from tests.support.api import Api, Chat, run_worker


def test_an_agent_is_made_with_the_default_settings(owner_api):
    agent = owner_api.post("agents/", {"name": "scout"}, expect=201)
    assert (agent["num_history_runs"], agent["owner_speaker"]) == (3, "owner")
    assert not agent["thread_scoped_sessions"]
    assert owner_api.post("agents/", {"name": "scout"}, expect=200) == agent
    owner_api.post("agents/", {"name": "scout", "model": "other"}, expect=409)
    for field, value in [("name", "a/b"), ("num_history_runs", -1), ("owner", "stranger")]:
        assert (
            owner_api.patch("agents/scout/", {field: value}, expect=400)["error"]["field"] == field
        )


def test_changing_the_model_and_instructions_keeps_memory_and_the_session(api, chat):
    chat.command("Remember that I prefer tea.")
    api.configure(model="another-model", instructions="Be brief.")
    context = chat.context()
    assert "Be brief." in context["system"]
    assert "I prefer tea" in context["system"]
    assert len(context["history"]) == 1


def test_retiring_is_a_real_reset_and_shared_history_stays(api, room, owner, owner_api):
    api.put("core/", {"text": "Old core"})
    api.put("workspace/a", {"text": "Old file"})
    room.command("Remember that I prefer tea.", speaker="owner")
    room.tool("calendar", "Private result")
    api.chat("me", kind="dm").say("In the DM")
    api.for_user("ann").chat("help").command("Remember that I love chess.")

    owner_api.post("agents/scout/retire/")
    api.get("memories/", expect=401)
    owner_api.get("agents/scout/", expect=404)
    assert not any(model.objects.exists() for model in (Notebook, Memory, WorkspaceFile, Session))
    assert not Channel.objects.get().agents.exists()
    assert Message.objects.count() == 1

    fresh = Api(owner, "scout")
    assert (fresh.texts(), fresh.get("core/")["text"]) == ([], "")
    fresh.post("channels/", {"name": "team"}, expect=404)
    owner_api.put(f"channels/{room.channel}/agents/scout/")
    again = Chat(fresh, room.channel)
    run_worker()
    assert again.history() == ["Remember that I prefer tea."]
    assert "prefer tea" not in again.prompt()


def test_deleting_a_channel_erases_its_memories_and_none_turns_global(api, chat, owner_api):
    api.save("The client is Acme.", channel=chat.channel)
    api.save("I prefer tea.")
    chat.say("Hello")
    owner_api.delete(f"channels/{chat.channel}/")
    assert api.texts() == api.search("client") == ["I prefer tea."]
    assert not Message.objects.exists()


def test_erasing_an_end_user_takes_all_that_is_theirs_and_nothing_else(api):
    ann, bo = api.for_user("ann"), api.for_user("bo")
    ann.chat("help").command("Remember that I love chess.")
    ann.chat("lobby", shared=True).say("My number is 555 0100", speaker="ann")
    lobby = bo.chat("lobby", shared=True)
    lobby.command("Remember that I love jazz.", speaker="bo")
    run_worker()

    api.delete("users/ann/")
    run_worker()
    assert ann.texts() == []
    assert [user["user_id"] for user in api.get("users/")["results"]] == ["bo"]
    assert not Account.objects.filter(user_id="ann").exists()
    assert lobby.history() == ["[redacted]", "Remember that I love jazz."]
    assert "555" not in lobby.state()["summary"]
    assert len(bo.texts()) == 1
    api.delete("users/ann/", expect=204)
