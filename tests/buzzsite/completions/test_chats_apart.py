import pytest
from openai import BadRequestError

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
    said_in,
)

pytestmark = pytest.mark.exhaustive

OK = answered()
LETTER = "Help me word a resignation letter."
EX = "Remember that my ex is called Dorian Pell."
PLACES = {
    "no id": lambda openai: openai,
    "an id": lambda openai: in_chat(openai, "0b1f", "X-OpenWebUI-Chat-Id"),
    "a channel": lambda openai: in_chat(openai, "mine", "X-Buzzsite-Channel"),
}


def named(name, text):
    return said(text) | {"name": name}


def thread_of(openai, *messages, **options):
    return complete(openai.with_raw_response, *messages, **options).headers["X-Buzzsite-Thread"]


def test_a_new_chat_starts_clean_and_keeps_the_memory(openai, model, memory):
    complete(openai, LETTER)
    complete(openai, LETTER, OK, "Remember that I am allergic to celery.")
    complete(openai, {"role": "system", "content": "You cook."}, "Any soup? Mind my allergy.")
    assert len(last_sent(model)) == 2
    assert "celery" in last_prompt(model)
    complete(openai, "What was my resignation letter about?")
    assert LETTER not in last_prompt(model)
    assert [len(said_in(chat)) for chat in chats(memory)] == [4, 2, 2]
    assert "resignation" not in chats(memory)[1].state().summary


@pytest.mark.parametrize("answers", [("Hello!", "Hi there!"), ("OK.", "OK.")])
def test_chats_that_begin_alike_go_on_apart(openai, model, memory, answers):
    model.says(*answers)
    complete(openai, "Hi.")
    complete(openai, "Hi.")
    topics = ("Soup.", "Taxes.")
    for ending in ([], [OK, "Go on."], [OK, "Go on.", OK, "Thanks."]):
        for answer, topic in zip(answers, topics, strict=True):
            complete(openai, "Hi.", answered(answer), topic, *ending)
    assert sorted(said_in(chat) for chat in chats(memory)) == [
        ["Hi.", answer, topic, "OK.", "Go on.", "OK.", "Thanks.", "OK."]
        for answer, topic in zip(answers, topics, strict=True)
    ]


def test_a_chat_is_found_from_its_last_exchanges_after_many_others(openai):
    first = thread_of(openai, "One.")
    complete(openai, "One.", OK, "Two.")
    others = {thread_of(openai, f"Question {number}.") for number in range(22)}
    cited = answered("<details>Hm.</details> OK. [1]")
    assert thread_of(openai, "Two.", cited, "Three.") == first
    assert thread_of(openai, "Two.", OK, "Three.", OK, "Four.") == first
    assert len(others - {first}) == 22


def test_shared_examples_and_foreign_history_join_no_chats(openai):
    examples = ["2 + 2?", answered("4")]
    threads = [
        thread_of(openai, *examples, "3 + 3?"),
        thread_of(openai, *examples, "5 + 5?"),
        thread_of(openai, "Hello."),
        thread_of(openai, "Hello.", answered("Ahoy."), "Who are you?"),
    ]
    assert len(set(threads)) == 4
    assert thread_of(openai, *examples, "3 + 3?") == threads[0]


@pytest.mark.parametrize(
    "naming",
    [
        lambda chat: {"extra_headers": {"X-Buzzsite-Thread": chat}},
        lambda chat: {"metadata": {"thread_id": chat}},
        lambda chat: {"extra_body": {"conversation_id": chat}},
    ],
)
def test_an_id_keeps_a_chats_history_and_no_others(openai, model, naming):
    complete(openai, LETTER, **naming("a"))
    complete(openai, "Plan a party.", **naming("b"))
    assert "resignation" not in last_prompt(model)
    complete(openai, "Shorter.", **naming("a"))
    assert last_spoken(model) == [said(LETTER), OK, said("Shorter.")]


def test_the_id_in_a_reply_continues_its_chat(openai, model):
    complete(in_chat(openai, thread_of(openai, LETTER)), "Shorter.")
    assert last_spoken(model) == [said(LETTER), OK, said("Shorter.")]


@pytest.mark.parametrize("place", ["no id", "an id"])
def test_regenerating_the_first_answer_sends_the_question_alone(openai, model, place):
    model.says("Zebra.")
    for _ in range(2):
        complete(PLACES[place](openai), "Name an animal.")
    assert last_spoken(model) == [said("Name an animal.")]
    assert "Zebra" not in last_prompt(model)


def test_only_the_last_of_regenerated_answers_is_replayed(openai, model):
    openai = in_chat(openai, "a")
    model.says("OK.", "Zebra.", "Okapi.")
    complete(openai, "Hello.")
    for _ in range(2):
        complete(openai, "Hello.", OK, "Name an animal.")
    complete(openai, "Why?")
    assert last_sent(model)[-2] == answered("Okapi.")
    assert "Zebra" not in last_prompt(model)


@pytest.mark.parametrize("went_on", [False, True])
@pytest.mark.parametrize("place", PLACES)
def test_regenerating_a_first_message_brings_nothing_back(openai, model, memory, place, went_on):
    openai = PLACES[place](openai)
    complete(openai, EX)
    if went_on:
        complete(openai, EX, OK, "Thanks.")
    memory.forget(memory.memories()[0].id, redact=went_on)
    complete(openai, EX)
    assert memory.memories() == []
    assert "I have not saved that" in last_turn(model)
    complete(openai, "Remember that Dorian Pell is my ex.")
    assert len(memory.memories()) == 1


def test_regenerating_a_first_statement_teaches_nothing_again(openai, memory):
    complete(openai, "I live in Ghent.")
    assert learned(memory)
    memory.forget(memory.memories()[0].id)
    complete(openai, "I live in Ghent.")
    assert learned(memory) == memory.search_messages("Ghent") == []


def test_a_new_chat_may_ask_to_forget_the_same_thing_again(openai, memory):
    for _ in range(2):
        memory.remember("I prefer bullet points.", kind="preference")
        complete(openai, "Forget the preference about bullet points.")
        assert memory.memories() == []


@pytest.mark.parametrize("resends", [True, False])
def test_a_second_name_is_a_guest_in_that_chat_alone(openai, model, memory, resends):
    memory.remember("My salary is 90,000.", pinned=True)
    group = openai if resends else in_chat(openai, "a")
    conversation = []
    for message in (named("ada", "Hello."), named("bo", "Remember that I am vegan.")):
        complete(group, *conversation, message)
        assert ("90,000" in last_prompt(model)) == (message["name"] == "ada")
        conversation += [message, OK] if resends else []
    complete(group, *conversation, named("bo", "What is the salary?"))
    assert "90,000" not in last_prompt(model)
    assert len(memory.memories()) == 1

    complete(openai, "What is my salary?")
    assert "90,000" in last_prompt(model)


@pytest.mark.parametrize("place", PLACES)
def test_the_persons_own_turn_before_a_named_guest_shows_nothing_private(
    openai, model, memory, user, place
):
    memory.remember("My salary is 90,000.", pinned=True)
    openai, conversation = PLACES[place](openai), [named("bo", "Hello."), OK]
    complete(openai, *conversation, named(user, "Remember that lunch is at noon."))
    assert "90,000" not in last_prompt(model)
    assert len(memory.memories()) == 2
    with pytest.raises(BadRequestError, match="speaker"):
        complete(openai, *conversation, named(user, "Hm."), OK, "What is my salary?")


def test_a_guests_turn_leaves_the_other_chats_private(openai, model, memory):
    memory.remember("My salary is 90,000.", pinned=True)
    complete(in_chat(openai, "bo", "X-Buzzsite-Speaker"), "What is the salary?")
    assert "90,000" not in last_prompt(model)
    complete(openai, "What is my salary?")
    assert "90,000" in last_prompt(model)


@pytest.mark.parametrize(
    ("first", "then"),
    [
        (EX, "Don't save that."),
        (EX, "Undo that."),
        ("Delete my gym", "yes"),
    ],
)
def test_a_new_chat_erases_nothing_of_another_until_it_says_so(openai, model, memory, first, then):
    memory.remember("My gym is Kestrel Fitness.")
    complete(openai, first)
    known = learned(memory)
    complete(openai, then)
    assert learned(memory) == known
    complete(openai, "Yes, forget it")
    assert len(learned(memory)) == len(known) - 1
