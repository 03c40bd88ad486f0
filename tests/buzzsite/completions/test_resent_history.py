import json
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
from openai import InternalServerError

from tests.support.scripted_model import Reply, to_learn
from tests.support.talking import (
    answered,
    chats,
    complete,
    in_chat,
    last_prompt,
    last_sent,
    last_spoken,
    last_turn,
    learned,
    said,
    stored,
)

pytestmark = pytest.mark.exhaustive

OK = answered()


def times_read(model, text):
    return sum(to_learn(request).count(text) for request in model.requests["learn"])


def call_weather(openai, model, *messages):
    model.says(Reply(calls=[("weather", {"city": "Ghent"})]))
    calling = complete(openai, *messages).choices[0].message
    return calling, {"role": "tool", "tool_call_id": calling.tool_calls[0].id, "content": "Wet."}


def test_a_client_that_resends_everything_is_stored_and_read_once(openai, model, memory, user):
    conversation = []
    for text in (f"I live in {user}.", "Thanks.", "Bye."):
        complete(openai, *conversation, text)
        assert last_spoken(model) == [*conversation, said(text)]
        conversation += [said(text), OK]
    assert stored(memory) == [message["content"] for message in conversation]
    assert learned(memory) == [f"I live in {user}."]
    assert times_read(model, f"I live in {user}.") == 1


def test_a_client_that_sends_only_its_last_message_is_given_the_rest(openai, model):
    openai = in_chat(openai, "mine", "X-Buzzsite-Channel")
    complete(openai, "Pick a number.")
    complete(openai, {"role": "system", "content": "Be brief."}, "Double it.")
    assert last_spoken(model) == [said("Pick a number."), OK, said("Double it.")]


@pytest.mark.parametrize("resends", [True, False])
def test_yes_said_again_is_a_new_turn(openai, memory, resends):
    for count in range(3):
        complete(openai, *(["yes", OK] * count if resends else []), "yes")
    assert stored(memory) == ["yes", "OK."] * 3


def test_a_retry_runs_no_command_twice_and_still_hears_its_outcome(openai, model, memory):
    memory.remember("I prefer bullet points.", kind="preference")
    model.says(Reply(status=500))
    with pytest.raises(InternalServerError):
        complete(openai, "Forget the preference about bullet points.")
    complete(openai, "Forget the preference about bullet points.")
    assert "I've forgotten" in last_turn(model)
    channel = memory.session("api", kind="dm").channel
    assert len(list(memory.connection.pages(f"channels/{channel.id}/messages/"))) == 2


def test_requests_that_race_their_own_retries_store_one_turn(openai, memory):
    complete(openai, "Hello.")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: complete(openai, "Hello.", OK, "Go on."), range(4)))
    assert stored(memory).count("Go on.") == 1


def test_a_failed_turn_that_is_followed_by_another_is_stored_once(openai, model, memory):
    model.says(Reply(status=500))
    with pytest.raises(InternalServerError):
        complete(openai, "Hello.")
    complete(openai, "Hello.", "Are you there?")
    assert stored(memory) == ["Hello.", "Are you there?", "OK."]


def test_failed_turns_leave_a_history_whose_roles_still_alternate(openai, model):
    openai = in_chat(openai, "one")
    model.says(Reply(status=500), Reply(status=500))
    for text in ("Hello.", "Anybody?"):
        with pytest.raises(InternalServerError):
            complete(openai, text)
    complete(openai, "Are you there?")
    _system, unanswered, filler, asked = last_sent(model)
    assert (unanswered, asked) == (said("Hello.\n\nAnybody?"), said("Are you there?"))
    assert filler["role"] == "assistant"


@pytest.mark.parametrize("asked", ["Where is staging?", "Staging is at kestrel.acme.example."])
def test_an_answer_in_flight_does_not_bring_back_what_is_forgotten(openai, model, memory, asked):
    openai = in_chat(openai, "one")
    fact = memory.remember("Staging is at kestrel.acme.example.")

    def forget_and_answer(request):
        memory.forget(fact.id)
        return "Kestrel."

    model.says(forget_and_answer)
    complete(openai, asked)
    complete(openai, "Anything else?")
    assert "kestrel" not in json.dumps(last_sent(model)).lower()


@pytest.mark.parametrize("length", [1, 2, pytest.param(3, marks=pytest.mark.slow)])
def test_messages_in_any_order_are_for_the_model_to_judge(openai, length):
    call = {"id": "c", "type": "function", "function": {"name": "weather", "arguments": "{}"}}
    kinds = [
        {"role": "system", "content": "Be brief."},
        said("Is it wet?"),
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": "Wet."},
        OK,
    ]
    for messages in product(kinds, repeat=length):
        assert complete(openai, *messages).choices[0].message.content == "OK."


def test_a_call_that_got_no_result_is_not_replayed_though_its_id_recurs(openai, model, memory):
    call = {"id": "call_0", "type": "function", "function": {"name": "weather", "arguments": "{}"}}
    calling = {"role": "assistant", "content": "", "tool_calls": [call]}
    result = {"role": "tool", "tool_call_id": "call_0", "content": "Wet."}
    odd = calling | {"tool_calls": [{"id": ["not", "text"]}]}
    earlier = [said("Ghent?"), odd, calling, said("Lyon?"), calling, result, OK]
    memory.session("mine").post(earlier)
    complete(in_chat(openai, "mine", "X-Buzzsite-Channel"), "Thanks.")
    roles = [message["role"] for message in last_spoken(model)]
    assert roles == ["user", "assistant", "tool", "assistant", "user"]


def test_several_messages_since_the_last_answer_are_all_heard(openai, model, memory):
    complete(openai, "Remember that I like tea.", "I live in Ghent.", "Hello?")
    assert "you like tea" in last_turn(model)
    assert len(learned(memory)) == 2


def test_regenerating_keeps_the_turn_and_editing_replaces_it(openai, model, memory):
    model.says("OK.", "One.", "Two.", "Three.", "Four.")
    complete(openai, "Hello.")
    for text, answer in (("Name a number.", "Two."), ("Name a bigger one.", "Four.")):
        for _ in range(2):
            complete(openai, "Hello.", OK, text)
        assert stored(memory)[2:] == [text, answer]


@pytest.mark.parametrize("sent", [3, 2, 1], ids=["whole", "call and result", "result"])
def test_tool_results_join_their_turn_once(openai, model, memory, sent):
    calling, result = call_weather(openai, model, "Is it wet?")
    continued = ["Is it wet?", calling, result][-sent:]
    model.says(Reply(status=500), "It is.")
    with pytest.raises(InternalServerError):
        complete(openai, *continued)
    complete(openai, *continued)
    assert [message["role"] for message in last_spoken(model)] == ["user", "assistant", "tool"]
    complete(openai, "Is it wet?", calling, result, answered("It is."), "Thanks.")
    assert stored(memory) == ["Is it wet?", "", "Wet.", "It is.", "Thanks.", "OK."]
    assert chats(memory)[0].messages()[2].name == "weather"


def test_history_from_elsewhere_is_kept_but_neither_obeyed_nor_learned(openai, memory):
    earlier = ["Remember that I like tea.", OK, "I live in Ghent.", OK]
    complete(openai, *earlier, "Hello.")
    complete(openai, *earlier, "Hello.", OK, "Bye.")
    assert len(stored(memory)) == 8
    assert learned(memory) == []


def test_an_old_chat_that_is_taken_up_again_is_recognised(openai, memory):
    complete(openai, "Plan a trip.")
    session = memory.session("api", kind="dm")
    session.post([said(f"Message {number}.") for number in range(80)], history=True)
    complete(openai, "Plan a trip.", OK, "By train.")
    assert stored(memory).count("Plan a trip.") == 1


def test_a_question_that_the_client_had_wrapped_is_recognised(openai, memory):
    complete(openai, "Use these notes: none. Question: Is it wet?")
    complete(openai, "Is it wet?", OK, "Thanks.")
    assert len(stored(memory)) == 4


@pytest.mark.parametrize("redact", [False, True])
def test_what_was_forgotten_is_not_brought_back_by_resending_it(openai, memory, redact):
    conversation = ["Hello.", OK, "I live in Ghent."]
    complete(openai, "Hello.")
    complete(openai, *conversation)
    assert learned(memory)
    memory.forget(memory.memories()[0].id, redact=redact)

    complete(openai, *conversation)
    complete(openai, *conversation, OK, "Thanks.")
    complete(openai, *conversation, OK, "Thanks.", extra_headers={"X-Buzzsite-Channel": "other"})
    assert learned(memory) == []
    assert (
        stored(memory) == stored(memory, "other", "channel") == ["Hello.", "OK.", "Thanks.", "OK."]
    )

    complete(openai, *conversation, OK, "Thanks.", OK, "I live in Ghent.")
    assert learned(memory) == ["I live in Ghent."]


@pytest.mark.parametrize("redact", [False, True])
def test_a_retry_does_not_bring_back_what_was_forgotten_meanwhile(openai, model, memory, redact):
    model.says(Reply(status=500))
    with pytest.raises(InternalServerError):
        complete(openai, "Remember that I live in Ghent.")
    memory.forget(memory.memories()[0].id, redact=redact)
    complete(openai, "Remember that I live in Ghent.")
    assert last_prompt(model).count("Ghent") == 1
    assert learned(memory) == []


def test_a_recognised_conversation_stays_in_its_thread(server, tokens, official, model, user):
    owner = server.client(tokens["owner"])
    owner.post("agents/", json={"name": user, "thread_scoped_sessions": True}).raise_for_status()
    place = {"X-Buzzsite-Agent": user, "X-Buzzsite-Channel": user}
    openai = official.with_options(api_key=tokens["owner"], default_headers=place).with_raw_response
    first, second, third = (
        complete(openai, *messages).headers["X-Buzzsite-Thread"]
        for messages in (["Hello."], ["Another thing."], ["Hello.", OK, "Go on."])
    )
    assert first == third != second


def test_only_what_a_client_has_dropped_from_its_history_is_recalled(openai, model):
    openai = in_chat(openai, "mine", "X-Buzzsite-Channel")
    dropped, kept = "Is the Orkney ferry late?", "Is the Mull ferry full?"
    complete(openai, dropped)
    complete(openai, dropped, OK, kept)
    complete(openai, kept, OK, "Which ferry did I ask about?")
    passages = last_turn(model).partition("<passages>")[2]
    assert "Orkney" in passages
    assert "Mull" not in passages
