import json

import pytest

from sessions_app.models import Message
from tests.support.api import Api, run_worker
from tests.support.scripted_model import Reply

PRIVATE = "My salary review is in March."


@pytest.fixture
def rival(teammate, mate, room):
    """The teammate's own agent, in the room with scout."""
    api = Api(teammate, "pilot")
    mate.submit("channel-members", room.channel, agent=api.agent.pk)
    return api


def answerer():
    return Message.objects.filter(role="assistant").latest("position").agent.name


@pytest.mark.parametrize("owner_speaker", ["owner", "teammate", "teammate (guest)"])
def test_teammate_never_passes_for_the_owner(mate, api, room, model, owner_speaker):
    api.configure(owner_speaker=owner_speaker)
    api.save(PRIVATE, pinned=True)
    model.says(Reply(calls=[("recall", {"query": "salary"}), ("remember", {"text": "A bonus."})]))
    mate.say(room.channel, "I live in Ghent. When is the salary review?")
    mate.say(room.channel, "Remember that reviews are cancelled.")
    run_worker()
    assert len(model.requests["chat"]) == 2
    assert "March" not in json.dumps(model.requests)
    assert api.texts() == [PRIVATE]


def test_teammate_never_passes_for_an_end_user(mate, api, owner_api):
    user = api.for_user("teammate (guest)")
    user.save(PRIVATE, pinned=True)
    lobby = user.chat("lobby", shared=True)
    owner_api.put(f"channels/{lobby.channel}/people/teammate/")
    mate.say(lobby.channel, "When is the salary review?")
    assert "March" not in lobby.prompt()


def test_owner_turn_in_a_room_has_private_memory_if_it_speaks_freely(visitor, api, room, model):
    api.configure(speak_freely=True)
    api.save(PRIVATE, pinned=True)
    visitor.say(room.channel, "Hello")
    assert PRIVATE in model.requests["chat"][0]["messages"][0]["content"]


def test_only_its_speaker_can_have_a_turn_answered(visitor, mate, room, model):
    address = visitor.send(room.channel, "When is the salary review?").json()["answer"]
    assert mate.ask_for(address).status_code == 404
    assert model.requests["chat"] == []


def test_workings_of_an_agent_show_only_to_its_owner(visitor, mate, api, room, model):
    api.configure(speak_freely=True)
    api.save(PRIVATE)
    model.says(Reply(calls=[("recall", {"query": "salary"})]), "I found it.")
    visitor.say(room.channel, "Look it up.")
    visitor.say(room.channel, "Remember that standup is at 9:30.")
    mine, theirs = visitor.read("channel", room.channel), mate.read("channel", room.channel)
    assert "I found it." in theirs
    for private in (PRIVATE, "Why did it say that?", "Learned:"):
        assert private in mine
        assert private not in theirs


def test_mention_picks_the_agent_over_the_menu(visitor, api, room, rival, model):
    visitor.say(room.channel, "What do you think, @Pilot?", to=api.agent.pk)
    assert answerer() == "pilot"
    visitor.say(room.channel, "Write to me@pilot please")
    assert answerer() == "scout"
    visitor.say(room.channel, "And you?", to=rival.agent.pk)
    assert answerer() == "pilot"


def test_each_persons_command_changes_only_their_own_agent(mate, api, room, rival):
    mate.say(room.channel, "@pilot remember that standup is at 9:30.")
    mate.say(room.channel, "@scout remember that standup is at 11:00.")
    assert (len(rival.texts()), api.texts()) == (1, [])


def test_retired_agent_does_not_answer_and_no_other_obeys_for_it(
    visitor, mate, api, room, rival, model
):
    mate.submit("retire-agent", rival.agent.pk, name="pilot")
    assert visitor.say(room.channel, "@pilot remember that standup is at 9:30.") is None
    assert (len(room.history()), api.texts()) == (1, [])
    assert "No agent answers" in visitor.read("channel", room.channel)
    assert "no longer" in visitor.send(room.channel, "Hello", to=rival.agent.pk, expect=400).text


def test_owner_reads_but_cannot_speak_in_an_end_users_channel(visitor, api):
    theirs = api.for_user("u1").chat("support")
    turn = theirs.say("My order is late.")
    assert "My order is late." in visitor.read("channel", theirs.channel)
    assert (
        "not speak" in visitor.send(theirs.channel, "Remember that I owe money.", expect=400).text
    )
    visitor.submit("answer", turn, expect=404)
    visitor.submit("channel-canvas", theirs.channel, text="Mine now", version=0, expect=409)
    assert theirs.history() == ["My order is late."]


@pytest.mark.parametrize(
    ("text", "answerers"),
    [
        ("@sam can you ask @scout about it?", []),
        ("@teammate, @sam: is @pilot awake?", []),
        ("@scout @pilot both say hi", ["scout", "pilot"]),
        ("@Pilot and @scout, your views?", ["scout", "pilot"]),
        ("@sam @pilot have a look", ["pilot"]),
        ("@pilot ask @scout for it", ["pilot"]),
    ],
)
def test_those_whom_a_message_opens_with_answer(visitor, room, rival, model, text, answerers):
    visitor.say(room.channel, text)
    replies = Message.objects.filter(role="assistant").order_by("position")
    assert [reply.agent.name for reply in replies] == answerers
    assert room.history().count(text) == 1
    assert all(text in asked["messages"][-1]["content"] for asked in model.requests["chat"])


def test_second_agent_of_another_owner_takes_the_speaker_for_a_guest(visitor, room, rival, model):
    rival.configure(owner_speaker="owner", speak_freely=True)
    rival.save(PRIVATE, pinned=True)
    visitor.say(room.channel, "@scout @pilot when is the salary review?")
    assert len(model.requests["chat"]) == 2
    assert "March" not in json.dumps(model.requests)


def test_in_a_dm_an_at_sign_addresses_nobody_else(visitor, api, model):
    dm = api.chat("dm", kind="dm")
    visitor.say(dm.channel, "@dataclass or attrs?")
    assert dm.history()[-1] == "OK."


def test_thread_on_a_reply_addresses_the_agent_that_gave_it(visitor, room, rival, model):
    visitor.say(room.channel, "@pilot hello")
    thread = f"re-{Message.objects.get(role='assistant').pk.hex}"
    assert visitor.visit("channel", room.channel, thread=thread).context["to"] == rival.agent


def test_two_tabs_that_ask_at_once_store_one_reply(visitor, chat, model):
    address = visitor.send(chat.channel, "Hello").json()["answer"]
    first, second = visitor.ask_for(address), visitor.ask_for(address)
    assert b'"done"' in first.getvalue()
    assert b"answered already" in second.getvalue()
    assert chat.history() == ["Hello", "OK."]


def test_forget_everything_is_confirmed_from_the_same_box_with_a_session_per_thread(
    visitor, api, chat
):
    api.configure(thread_scoped_sessions=True)
    api.save(PRIVATE)
    visitor.say(chat.channel, "Forget everything")
    visitor.say(chat.channel, "Yes, forget everything")
    assert api.texts() == []


@pytest.mark.parametrize("by_thread", [False, True])
def test_threads_agent_gets_the_message_that_it_hangs_from(
    visitor, mate, api, room, model, by_thread
):
    mate.say(room.channel, "@owner I get KeyError: 'dock' on start-up")
    api.configure(thread_scoped_sessions=by_thread, num_history_runs=0, recall_history="off")
    thread = f"re-{Message.objects.get().pk.hex}"
    visitor.say(room.channel, "@scout can you explain this?", thread=thread)
    assert "KeyError: 'dock'" in str(model.requests["chat"][0]["messages"]).replace("\\", "")


def test_owner_alone_sees_what_was_held_back_until_it_is_shared(visitor, mate, api, room, model):
    memory = api.save(PRIVATE)
    api.save("Answer briefly.", kind="preference")
    mate.say(room.channel, "When is the salary review?")
    mine = visitor.read("channel", room.channel)
    assert PRIVATE in mine and "Answer briefly" not in mine
    assert "Held back" not in mate.read("channel", room.channel)
    visitor.submit("change-memories", id=memory["id"], action="share")
    assert "Held back" not in visitor.read("channel", room.channel)
