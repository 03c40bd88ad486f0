import pytest

from tests.support.api import Api, Chat, run_worker

PRIVATE = "My salary review is on 9 March."
ASK = "When is the salary review?"


@pytest.fixture
def filed(api, room):
    api.put("core/", {"text": "I help the platform team."})
    api.save(PRIVATE, pinned=True)
    api.save("Salary reviews are run by the people team.", shareable=True)
    api.save("This room tracks the review tooling.", channel=room.channel)
    elsewhere = api.chat("hr-secrets")
    api.save("The review bonus is 9 March too.", channel=elsewhere.channel, shareable=True)
    elsewhere.say(PRIVATE)


def test_teammate_turn_gets_no_private_memory(api, room, filed):
    turn = room.say(ASK, speaker="teammate")
    prompt = room.prompt()
    assert "9 March" not in prompt
    assert "hr-secrets" not in prompt
    assert "platform team" in prompt
    assert sorted(api.search("review", message=turn)) == [
        "Salary reviews are run by the people team.",
        "This room tracks the review tooling.",
    ]
    assert "9 March" not in str(api.post("messages/search/", {"query": ASK, "message": turn}))


def test_with_no_turn_to_go_by_a_room_gets_the_narrow_set(room, filed):
    assert "9 March" not in room.prompt(query=ASK)


def test_speaking_freely_gives_private_memories_unless_only_marked_ones_are_shared(
    api, room, filed
):
    api.configure(speak_freely=True)
    room.say(ASK, speaker="owner")
    assert PRIVATE in room.prompt()
    api.configure(share_only_marked=True)
    assert "9 March" not in room.prompt()
    assert PRIVATE in api.chat("alone").prompt()


def test_tool_results_and_the_task_note_do_not_leak_sideways(api, room):
    room.say(ASK, speaker="owner")
    call = {"id": "c1", "type": "function", "function": {"name": "calendar", "arguments": PRIVATE}}
    room.post(
        {"role": "assistant", "content": "Looking.", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": PRIVATE},
        {"role": "assistant", "content": "I sent it to you directly."},
    )
    api.put(f"{room.path}task/", {"text": PRIVATE})
    room.say("What was that about?", speaker="teammate")
    room.tool("weather", "Rain in Ghent")
    run_worker()
    assert "9 March" not in room.prompt() + room.state()["summary"] + str(room.history())
    assert "Rain in Ghent" in room.prompt()
    room.say("And for me?", speaker="owner")
    assert "9 March" in str(room.context()["history"])
    assert "Rain in Ghent" not in room.prompt()


def test_a_result_that_arrives_after_somebody_else_spoke_is_not_taken_for_theirs(room):
    asked = room.say(ASK, speaker="owner")
    room.context()
    room.say("Morning all", speaker="teammate")
    room.tool("calendar", PRIVATE)
    room.post({"role": "tool", "name": "calendar", "content": "Room 4B"}, reply_to=asked)
    assert "9 March" not in room.prompt()
    assert "Room 4B" not in room.prompt()
    room.say("So?", speaker="owner")
    assert "Room 4B" in room.prompt()


def test_a_teammate_teaches_nothing_and_changes_nothing(api, room, filed):
    before = api.texts()
    room.say("I prefer answers in French.", speaker="teammate")
    room.tool("slack_list_channels", '[{"name": "ops", "id": "C024BE91L"}]')
    for said in ("Remember that I love jazz.", "Forget the salary review.", "Forget everything"):
        assert room.command(said, speaker="teammate")["action"] == "refused"
    run_worker()
    assert api.texts() == before


@pytest.mark.parametrize("speaker", ["owner", "teammate"])
def test_what_do_you_remember_lists_only_the_narrow_set_in_a_room(room, filed, speaker):
    listed = room.command("What do you remember?", speaker=speaker)
    assert len(listed["memories"]) == 2
    assert "9 March" not in str(listed)


def test_candidates_for_an_ambiguous_command_are_not_read_out_to_the_room(api, room):
    api.save("The staging database is on host alpha.")
    api.save("The staging cache is on host beta.")
    outcome = room.command("Forget the staging host.", speaker="owner")
    assert outcome["action"] == "clarify"
    assert "alpha" not in str(outcome)


def test_a_speaker_is_needed_once_another_belongs_or_has_spoken(api, room, chat):
    error = room.post({"role": "user", "content": "Hi"}, expect=400)["error"]
    assert error["field"] == "messages[0].speaker"
    chat.say("Hi")
    api.configure(owner_speaker="U123")
    chat.say("Still me")
    chat.say("Hi", speaker="guest")
    chat.post({"role": "user", "content": "Hi"}, expect=400)


def test_another_owners_application_cannot_speak_as_the_owner(api, room, filed, teammate):
    theirs = Api(teammate, "aide")
    Api(teammate).put(f"channels/{room.channel}/agents/aide/")
    forged = Chat(theirs, room.channel).say(ASK, speaker="owner")
    assert "9 March" not in room.prompt(message=forged)


def test_one_room_holds_many_end_users_each_with_their_own_notebook(api):
    ann, bo = (api.for_user(name).chat("lobby", shared=True) for name in ("ann", "bo"))
    assert (ann.channel, ann.id) == (bo.channel, bo.id)
    assert ann.api.chat("lobby").channel != ann.channel
    ann.api.save(PRIVATE, pinned=True)
    ann.say("I love hiking.", speaker="ann")
    trace = ann.context()["trace"]
    ann.tool("calendar", PRIVATE)
    bo.say("I love chess.", speaker="bo")
    run_worker()
    assert bo.api.texts() == ["I love chess."]
    assert "I love chess." not in ann.api.texts()
    assert "9 March" not in bo.prompt() + ann.prompt() + str(bo.api.get(f"{bo.path}messages/"))
    bo.api.get(f"traces/{trace}/", expect=404)
