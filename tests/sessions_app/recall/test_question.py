"""A turn is read for what it asks, and some memories need no asking."""

import pytest

from sessions_app.context.restating import gist
from sessions_app.context.safety import is_a_constraint
from sessions_app.recall.question import is_about_the_assistant, is_about_the_person, is_vague

OTHERS = ("The stationery order goes out on Fridays.", "Our printer is a Brother.")
TRACEBACK = "\n".join(f'  File "app/views.py", line {n}, in dispatch' for n in range(50))
FACTS = (
    "I work as a surveyor.",
    "I live in Tromsø.",
    "I keep bees.",
    "I play the bassoon in an orchestra.",
    "I have a degree in geology.",
)


def given(chat, **fields):
    return [memory["text"] for memory in chat.context(**fields)["memories"]]


@pytest.fixture
def notebook(api):
    for text in OTHERS:
        api.save(text)


@pytest.mark.parametrize("follow_up", ["So what should I try first?", "Any other ideas?", "Why?"])
def test_a_vague_follow_up_is_read_with_the_turns_before(api, chat, notebook, follow_up):
    api.save("My oven runs on gas, not electricity.")
    chat.say("My oven will not heat up.")
    chat.reply("There are a few possible causes.")
    chat.say("Go on.")
    chat.reply("Some are easy to check.")
    chat.say(follow_up)
    assert given(chat) == ["My oven runs on gas, not electricity."]
    chat.say("Who wrote Middlemarch?")
    assert given(chat) == []


@pytest.mark.parametrize(
    "turn",
    [
        f"{TRACEBACK}\nBy the way, how should I travel to Madrid?",
        f"How should I travel to Madrid?\n{TRACEBACK}",
        f"{TRACEBACK}\nHow should I travel to Madrid?\n{TRACEBACK[:400]}",
        f"{TRACEBACK}\n\nAlso, plan my travel to Madrid.",
    ],
    ids=["after", "before", "within", "no question mark"],
)
def test_a_question_beside_a_long_paste_is_heard(api, chat, notebook, turn):
    api.save("I am afraid of flying.")
    chat.say(turn)
    assert "I am afraid of flying." in given(chat)


@pytest.mark.parametrize("asked", ["Introduce me to the team.", "Draft my conference bio."])
def test_a_request_about_the_person_gets_their_main_facts(api, chat, notebook, asked):
    for text in FACTS:
        api.save(text)
    assert set(FACTS) <= set(given(chat, query=asked))


@pytest.mark.parametrize(
    "text",
    ["I am allergic to sesame.", "We keep kosher.", "I'm on a low-salt diet.", "I don't eat pork."],
)
def test_an_allergy_or_a_diet_stands(api, chat, notebook, text):
    api.save(text, kind="fact")
    api.save("I own a vegan bakery.", kind="fact")
    [memory] = chat.context(query="Who wrote Middlemarch?")["memories"]
    assert (memory["text"], memory["why"]) == (text, "standing")


def test_five_restatements_take_one_line(api, chat):
    restated = (
        "I prefer short answers.",
        "Keep your replies brief.",
        "I like concise responses.",
        "Please be brief.",
        "I want answers to be short.",
    )
    for text in (*restated, "I prefer short meetings."):
        api.save(text, kind="preference")
    assert len(given(chat, query="Do I like short answers?")) == 2


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Answer in French.", "Answer in German."),
        ("I like emoji.", "I don't like emoji."),
        ("I prefer tea to coffee.", "I prefer coffee to tea."),
        ("Meetings before 10.", "Meetings after 10."),
        ("I like Python.", "I like Python for scripts."),
    ],
)
def test_different_preferences_are_no_restatements(one, other):
    assert gist(one) != gist(other)


@pytest.mark.parametrize(
    ("reads", "yes", "no"),
    [
        (is_vague, "How do I clean it?", "When does my first sprint end?"),
        (is_vague, "Yes please", "Thanks!"),
        (is_about_the_person, "Who am I?", "Tell me about Peru."),
        (is_about_the_assistant, "Which hotel did you suggest?", "Can you suggest a hotel?"),
        (is_about_the_assistant, "The film you mentioned?", "Do you need my address?"),
        (is_a_constraint, "My son has coeliac disease.", "I am researching diabetes."),
        (is_a_constraint, "I can't eat shellfish.", "I eat at noon."),
    ],
)
def test_reading(reads, yes, no):
    assert reads(yes)
    assert not reads(no)
