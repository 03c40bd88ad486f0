import pytest

from tests.support.api import run_worker


def test_one_name_is_what_the_person_is_called(api, chat):
    chat.say("Hello.", name="Anouk")
    assert chat.command("Remember that I am vegan.", name="anouk")["action"] == "remember"


@pytest.mark.parametrize("kind", ["channel", "dm"])
def test_different_names_are_different_people(api, kind):
    chat = api.chat("house", kind=kind)
    chat.say("I live in Ghent.", name="Anouk")
    run_worker()
    chat.say("I live in Utrecht.", name="Bram")
    assert chat.command("Remember that I am vegan.", name="Anouk")["action"] == "refused"
    run_worker()
    assert api.texts() == ["I live in Ghent."]
    chat.say("Where do I live?", name="Bram")
    assert chat.context()["memories"] == []


def test_two_names_in_one_call_are_both_guests(api, chat):
    remember = {"role": "user", "content": "Remember that I am vegan."}
    chat.post(remember | {"name": "Anouk"}, remember | {"name": "Bram"})
    assert api.texts() == []
    chat.post(remember, expect=400)


def test_the_person_is_known_by_their_speaker_id_among_names(api, chat):
    api.save("My salary is 90,000.", pinned=True)
    chat.say("Hello.", name="bo")
    assert chat.command("Remember that I am vegan.", name="owner")["action"] == "remember"
    assert "90,000" not in chat.prompt()


def test_tools_names_show_nobody(api, chat):
    chat.say("Look it up.", name="Anouk")
    chat.tool("weather", "Wet.")
    chat.reply("It is wet.", name="scout")
    assert chat.command("Remember that I am vegan.")["action"] == "remember"
