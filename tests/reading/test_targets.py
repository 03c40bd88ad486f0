import pytest

from sessions_app.learning.reading import (
    apply_update,
    choose_target,
    parse_command,
    to_second_person,
)

NOTEBOOK = [
    "I prefer responses in bullet points",
    "staging is at staging.acme.com",
    "I live in Ghent",
    "I'm vegetarian",
    "My name is Alice",
    "My dog's name is Rex",
    "My sister lives in Oslo",
    "The staging database is Postgres",
    "I hate olives",
    "Standup is at 09:15.",
]


@pytest.mark.parametrize(
    ("target", "indexes"),
    [
        ("the preference about bullet points", [0]),
        ("my bullet point preference", [0]),
        ("the staging URL", [1]),
        ("where I live", [2]),
        ("my address", [2]),
        ("that I'm vegetarian", [3]),
        ("my diet", [3]),
        ("my name", [4]),
        ("my dog's name", [5]),
        ("where my sister lives", [6]),
        ("that I don't like olives", [8]),
        ("the standup time", [9]),
        ("staging", [1, 7]),
        ("the production URL", []),
        ("the preference about tables", []),
        ("that I live in Paris", []),
        ("my sister's name", []),
        ("that", []),
        ("", []),
    ],
)
def test_target_is_chosen_only_by_its_own_words(target, indexes):
    assert choose_target(target, NOTEBOOK) == indexes


def test_a_whole_statement_names_the_one_it_corrects():
    assert choose_target(parse_command("Update your memory: I live in Lyon").target, NOTEBOOK) == [
        2
    ]


@pytest.mark.parametrize(
    ("old", "said", "new"),
    [
        (
            "staging is at staging.acme.com",
            "Update the staging URL — it's now staging2.acme.com.",
            "staging is at staging2.acme.com",
        ),
        ("Standup is at 9 am daily.", "Change the standup time to 10:30", "Standup is at 10:30."),
        ("Standup is at 09:15 daily.", "Change standup to 10:30", "Standup is at 10:30 daily."),
        ("I live in Ghent.", "Update where I live to Lyon", "I live in Lyon."),
        ("I moved to Ghent.", "Update my city to Lyon", "my city is Lyon"),
        ("My manager is Dana", "update my manager, it's Tom now", "My manager is Tom"),
        ("I live in Ghent", "Update my city: I live in Lyon", "I live in Lyon"),
        ("I prefer Go for examples", "Replace Go with Rust", "I prefer Rust for examples"),
        ("I prefer bullet points", "Change my bullet point preference to prose", "I prefer prose"),
        ("My cat is called Mo", "Change my cat's name to Pip", "My cat is called Pip"),
        ("Bills go out on the 3rd", "Update the bill date to the 5th", "Bills go out on the 5th"),
    ],
)
def test_update_never_keeps_the_stale_value(old, said, new):
    assert apply_update(old, parse_command(said)) == new


@pytest.mark.parametrize(
    ("text", "turned"),
    [
        ("I prefer bullet points", "you prefer bullet points"),
        ("I’m vegan and my wife is too", "you're vegan and your wife is too"),
        ("I want you to call me Jo", "you want me to call you Jo"),
        ("I am in the US, at my.example.com", "you are in the US, at my.example.com"),
        ("run `ls -i` on my laptop", "run `ls -i` on your laptop"),
    ],
)
def test_reply_turns_the_pronouns_round(text, turned):
    assert to_second_person(text) == turned
