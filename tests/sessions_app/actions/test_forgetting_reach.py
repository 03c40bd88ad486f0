"""Forgetting reaches far enough, and no further."""

import json
from datetime import timedelta
from uuid import UUID

import pytest
from django.utils import timezone

from memories.access import OPERATOR
from memories.actions.attributes import Citation
from memories.actions.forget import forget_texts
from memories.actions.housekeeping import housekeep
from memories.actions.remember import remember
from sessions_app.models import Message
from tests.support.api import Api, run_worker


def forget(api, text, **query):
    run_worker()
    known = [memory for memory in api.memories() if text in memory["text"]]
    for memory in known or [api.save(text)]:
        api.delete(f"memories/{memory['id']}/", **query)


def shown(chat, query):
    """All that the agent can be given, at once and after the worker has run."""
    chat.api.configure(num_history_runs=50)
    seen = []
    for _ in range(2):
        found = chat.api.post("messages/search/", {"query": query})
        seen += [found, chat.api.texts(), chat.state(), chat.context()]
        run_worker()
    return json.dumps(seen, ensure_ascii=False)


def withheld():
    messages = Message.objects.filter(withheld=True).order_by("received_at")
    return [message.content for message in messages]


@pytest.mark.parametrize(
    ("fact", "other"),
    [
        ("I like tea", "It looks like the tea supplier is late with order 7731"),
        ("I use Python", "How do I use the Python module argparse?"),
        ("I play chess", "Kids play at the chess club until five"),
        ("I live in Porto", "My brother lives in Porto"),
    ],
)
def test_what_only_shares_its_words_stays(api, chat, fact, other):
    chat.say(fact)
    chat.say(other)
    api.put(f"{chat.path}task/", {"text": f"{other}\n{fact}"})
    forget(api, fact)
    assert withheld() == [fact]
    assert other in chat.prompt()
    assert chat.state()["task"] == other


def test_clear_old_hides_only_what_states_it(api, chat, time_machine):
    api.save("I use Python")
    chat.post({"role": "user", "content": "I use Python modules like json"}, history=True)
    time_machine.move_to(timezone.now() + timedelta(days=91))
    assert api.post("memories/clear-old/") == {"erased": 1}
    assert withheld() == []


@pytest.mark.parametrize("redact", ["true", "false"])
def test_unrelated_tool_results_and_requests_are_never_blanked(api, chat, redact):
    chat.say("I'm vegan.")
    chat.tool("book", "Booking 5521 confirmed at Olmo, vegan menu available")
    chat.say("Book a team dinner with vegan options")
    forget(api, "Vegan", redact=redact)
    assert withheld() == ["[redacted]" if redact == "true" else "I'm vegan."]


@pytest.mark.parametrize(
    ("fact", "waiting", "learned"),
    [
        ("I live in Porto", "My brother lives in Porto", "brother"),
        ("I work at Brandvold Marine", "My sister works at Brandvold Marine.", "sister"),
        ("I drive a Skoda", "I am allergic to penicillin and I drive a Skoda", "penicillin"),
    ],
)
def test_an_unrelated_waiting_fact_is_still_learned(api, chat, fact, waiting, learned):
    saved = api.save(fact)
    chat.say(waiting)
    api.delete(f"memories/{saved['id']}/")
    run_worker()
    [text] = api.texts()
    assert learned in text
    assert fact not in text


@pytest.mark.parametrize(
    ("fact", "mention", "value"),
    [
        ("My employer is Brandvold Marine", "Kind regards, Ines, Brandvold Marine", "Brandvold"),
        ("My salary is 71000 euros", "is 71000 a lot for Belgium?", "71000"),
        ("My cat is called Pickle", "Give Pickle her tablet at six", "Pickle"),
    ],
)
def test_a_value_that_only_it_explains_goes(api, chat, fact, mention, value):
    chat.say(fact)
    chat.say("Write a short note")
    chat.reply(mention)
    chat.post({"role": "user", "content": mention}, history=True)
    forget(api, fact)
    assert value not in shown(chat, value)
    assert "Write a short note" in chat.prompt()


def test_a_value_that_another_memory_explains_stays_until_that_goes_too(api, chat):
    api.save("The ferry leaves from Tromsvik")
    chat.say("Is it raining in Tromsvik?")
    forget(api, "My sister lives in Tromsvik")
    assert withheld() == []
    forget(api, "The ferry")
    assert withheld() == ["Is it raining in Tromsvik?"]


@pytest.mark.parametrize(
    "fact", ["My therapist is Dr Zoë Märklin in Köln", "Мой врач Ольга Шевчук"]
)
def test_a_recall_result_with_json_escapes_is_blanked(api, chat, fact):
    chat.say("Who is it?")
    chat.tool("my_own_search", json.dumps({"results": [{"memory": fact}]}))
    forget(api, fact)
    assert withheld() == ["[redacted]"]


def test_a_message_goes_however_many_followed_it(api, chat):
    chat.post({"role": "user", "content": "My cardiologist is Dr Oyelaran"}, history=True)
    busy = api.chat("busy")
    for _ in range(3):
        busy.post(*[{"role": "user", "content": "ok"}] * 700, history=True)
    saved = api.save("My cardiologist is Dr Oyelaran")
    api.delete(f"memories/{saved['id']}/")
    assert withheld() == ["My cardiologist is Dr Oyelaran"]


def test_teammates_repeats_and_other_agents_copies_go(api, owner, owner_api, room):
    fact, repeat = "The merger target is Norrquist", "So the merger target is Norrquist?"
    second = Api(owner, "second")
    owner_api.put(f"channels/{room.channel}/agents/second/")
    room.say(fact, speaker="owner")
    room.say(repeat, speaker="teammate")
    second.chat("team").say(fact, speaker="owner")
    second.chat("own", kind="dm").say(fact)
    forget(api, fact, redact="true")
    assert "Norrquist" not in shown(room, "Norrquist")
    assert withheld() == ["[redacted]", repeat, "[redacted]"]


def test_what_a_teammate_says_of_themselves_stays(api, room):
    room.say("I live in Tromsvik", speaker="teammate")
    room.reply("Since you live in Tromsvik, take the ferry.")
    forget(api, "I live in Tromsvik")
    assert withheld() == []


@pytest.mark.parametrize("redact", ["true", "false"])
@pytest.mark.parametrize("wait", [5, 600])
def test_a_replay_dated_in_the_future_stays_forgotten(api, chat, time_machine, wait, redact):
    said = "Remember that my locker is in the Halvorsen gym"
    ahead = timezone.now() + timedelta(minutes=2)
    chat.say(said, created_at=ahead.isoformat())
    forget(api, "Halvorsen", redact=redact)
    time_machine.move_to(timezone.now() + timedelta(seconds=wait))
    assert chat.command(said, created_at=ahead.isoformat())["action"] == "refused"
    assert "Halvorsen" not in shown(chat, "Halvorsen")
    anew = ahead + timedelta(seconds=wait)
    assert chat.command(said, created_at=anew.isoformat())["action"] == "remember"


OLD_CHAT = (
    {"role": "user", "content": "By the way, my sister lives in Tromsvik."},
    {"role": "assistant", "content": "A lovely town!"},
    {"role": "user", "content": "What is two and two?"},
)


def test_history_without_dates_is_taken_for_old_however_late_it_comes(api, chat, time_machine):
    forget(api, "My sister lives in Tromsvik")
    time_machine.move_to(timezone.now() + timedelta(days=400))
    housekeep()
    chat.post(*OLD_CHAT, history=True)
    assert "Tromsvik" not in shown(chat, "Tromsvik")
    assert withheld() == [message["content"] for message in OLD_CHAT[:2]]


def test_history_without_dates_may_say_what_is_known_again(api, chat):
    forget(api, "My sister lives in Tromsvik")
    api.save("My sister lives in Tromsvik")
    chat.post(*OLD_CHAT, history=True)
    assert withheld() == []


def test_a_late_copy_through_another_agent_is_withheld(api, owner, owner_api, chat):
    second, then = Api(owner, "second"), timezone.now()
    owner_api.put(f"channels/{chat.channel}/agents/second/")
    forget(api, "My sister lives in Tromsvik")
    second.chat("general").say("My sister lives in Tromsvik", created_at=then.isoformat())
    assert withheld() == ["My sister lives in Tromsvik"]


def test_what_was_never_learned_can_be_forgotten(api, chat):
    said = ["I'm seeing a therapist on Thursdays.", "A therapist can help a lot."]
    chat.post({"role": "user", "content": said[0]}, {"role": "assistant", "content": said[1]})
    chat.say("What does a therapist earn?")
    forget_texts(actor=OPERATOR, notebook=api.notebook, texts=["I'm seeing a therapist"])
    assert withheld() == said
    assert "Thursdays" not in shown(chat, "Thursdays")


def test_redacting_a_waiting_message_loses_none_of_its_other_facts(api, chat):
    saved = api.save("I live in Ghent.")
    chat.say("I live in Ghent. I love hiking.")
    api.delete(f"memories/{saved['id']}/", redact="true")
    run_worker()
    assert (chat.history(), api.texts()) == (["[redacted]"], ["I love hiking."])


def test_a_bare_answer_that_it_was_learned_from_hides_no_other(api, chat):
    chat.say("yes, sounds good")
    source = chat.say("yes, sounds good")
    citation = Citation(UUID(source), "yes, sounds good")
    remember(actor=OPERATOR, notebook=api.notebook, text="I fly on Fridays", citation=citation)
    forget(api, "Fridays")
    assert len(withheld()) == 1


def test_what_is_said_anew_later_in_the_same_call_stays(api, chat):
    api.save("My cat is called Pickle")
    said = ["Is Pickle too fat?", "Forget that my cat is called Pickle", "My cat is called Pickle"]
    chat.post(*({"role": "user", "content": content} for content in said))
    run_worker()
    assert (withheld(), api.texts()) == (said[:2], said[2:])


@pytest.mark.parametrize(
    ("said", "command", "secret"),
    [
        (
            ["My salary is 71000 euros.", "is 71000 a lot for Belgium?"],
            "Forget my salary.",
            "71000",
        ),
        (["I work at Brandvold.", "Is Brandvold hiring?"], "Forget where I work", "Brandvold"),
    ],
)
def test_a_spoken_forget_reaches_as_far(api, chat, said, command, secret):
    for content in said:
        chat.say(content)
    assert chat.command(command)["action"] == "forget"
    assert secret not in shown(chat, secret)
