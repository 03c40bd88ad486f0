"""What was said in private stays out of rooms with other people, on the person's own turns too."""

from importlib import import_module

import pytest
from django.apps import apps

from memories.models import Memory
from sessions_app.models import Message
from tests.support.api import run_worker

DIVORCE = "I prefer not to be reminded of my divorce."


@pytest.fixture
def dm(api):
    return api.chat("dm", kind="dm")


@pytest.fixture
def second_room(api, owner_api, teammate):
    session = api.chat("design")
    owner_api.put(f"channels/{session.channel}/people/teammate/")
    return session


def test_what_was_learned_in_a_dm_is_held_back_and_the_trace_says_so(api, dm, room):
    dm.say(DIVORCE)
    run_worker()
    assert "divorce" in dm.context()["system"]
    assert "Other people are reading" not in dm.prompt()

    turn = room.say("Where shall we have lunch?", speaker="owner")
    context = room.context()
    assert "divorce" not in str(context)
    assert "Other people are reading" in context["system"]
    assert api.search("divorce", message=turn) == []
    assert "divorce" not in str(api.post("messages/search/", {"query": "divorce", "message": turn}))
    trace = api.get(f"traces/{context['trace']}/")["memory"]
    assert [(m["text"], m["why"]) for m in trace["held_back"]] == [(DIVORCE, "held_back")]
    assert trace["memories"] == trace["left_out"] == []


def test_being_held_back_is_not_use_and_a_teammates_trace_names_nothing(api, room):
    before = api.save(DIVORCE, pinned=True)["last_used_at"]
    room.say("Any news?", speaker="teammate")
    assert "divorce" not in str(api.get(f"traces/{room.context()['trace']}/"))
    assert api.memories()[0]["last_used_at"] == before


@pytest.mark.parametrize("said", ["I prefer bullet points.", "Remember that I like bullet points."])
def test_what_was_said_among_others_reaches_the_persons_turns_in_any_room(
    api, room, second_room, said
):
    room.say(said, speaker="owner")
    run_worker()
    turn = second_room.say("Should you use bullet points?", speaker="owner")
    assert len(second_room.context()["memories"]) == 1
    assert len(api.search("bullet points", message=turn)) == 1
    assert said in str(api.post("messages/search/", {"query": "bullet", "message": turn}))

    second_room.say("Should you use bullet points?", speaker="teammate")
    assert second_room.context()["memories"] == []
    api.configure(share_only_marked=True)
    assert second_room.context(message=turn)["memories"] == []


def test_saying_it_openly_opens_it_and_a_private_correction_closes_it_again(api, dm, room):
    dm.say("I live in Ghent.")
    run_worker()
    turn = room.say("Where do I live?", speaker="owner")
    assert api.search("live", message=turn) == []
    room.say("I live in Ghent.", speaker="owner")
    run_worker()
    assert api.search("live", message=turn) == ["I live in Ghent."]
    dm.say("I live in Namur now.")
    run_worker()
    assert "Namur" in api.texts()[0]
    assert "Namur" not in str(api.search("live", message=turn))


def test_a_search_that_names_a_room_and_no_turn_gets_the_narrow_set(api, room):
    api.configure(speak_freely=True)
    api.save(DIVORCE)
    api.save("Divorce law is Priya's field.", shareable=True)
    assert api.search("divorce", channel=room.channel) == ["Divorce law is Priya's field."]
    assert len(api.search("divorce")) == 2


def test_what_was_looked_up_before_somebody_joined_is_not_replayed(api, owner_api, chat, teammate):
    chat.say("What is in my calendar?")
    chat.tool("calendar", "Tuesday: oncology")
    chat.reply("One appointment.")
    assert "oncology" in chat.prompt()
    owner_api.put(f"channels/{chat.channel}/people/teammate/")
    chat.say("Welcome!", speaker="owner")
    assert "oncology" not in chat.prompt()


def test_the_person_can_forget_a_private_memory_from_a_room_without_showing_it(api, room):
    api.save("My salary is 71000 euros.")
    outcome = room.command("Forget my salary.", speaker="owner")
    assert outcome["action"] == "forget"
    assert "71000" not in outcome["reply"]
    assert api.texts() == []


def test_memories_from_before_get_their_origin_from_their_sources(api, owner_api, dm, chat, room):
    dm.say(DIVORCE)
    chat.say("My cat is called Miso.")
    owner_api.put(f"channels/{chat.channel}/people/teammate/")
    chat.say("My dog is called Bruno.", speaker="owner")
    room.say("I live in Ghent.", speaker="owner")
    room.say("My manager is Ana.", speaker="owner")
    run_worker()
    by_text = {memory["text"]: memory["id"] for memory in api.memories()}
    api.patch(f"memories/{by_text['I live in Ghent.']}/", {"pinned": True})
    api.patch(f"memories/{by_text['My manager is Ana.']}/", {"text": "My manager is leaving."})
    Memory.objects.update(said_openly=False)
    Message.objects.update(overheard=False)

    migration = import_module("sessions_app.migrations.0003_find_what_was_said_openly")
    migration.find_what_was_said_openly(apps, None)
    assert {memory.text for memory in Memory.objects.filter(said_openly=True)} == {
        "My dog is called Bruno.",
        "I live in Ghent.",
    }
