import pytest

from sessions_app.language.commands.parsing import parse_commands
from sessions_app.language.second_person import to_second_person
from sessions_app.language.targets import Fit, fit
from sessions_app.language.updates import apply_update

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
    assert [at for at, text in enumerate(NOTEBOOK) if fit(target, text)] == indexes


FITS = {
    Fit.NONE: [
        ("my allergy", "My son is allergic to peanuts."),
        ("my allergy", "Dana is allergic to peanuts."),
        ("my phone number", "My wife's phone number is 555 0142."),
        ("my phone number", "Priya's phone number is 555 0142."),
        ("my phone number", "The phone number of my wife is 555 0142."),
        ("my birthday", "My mother's birthday is on 3 May."),
        ("my name", "My dog is called Rex."),
        ("where I live", "Tom lives in Oslo."),
        ("that I live in Porto", "My brother lives in Porto."),
        ("my son's allergy", "I'm allergic to peanuts."),
        ("my sister's address", "My brother lives in Porto."),
    ],
    Fit.LOOSE: [
        ("my car", "My car insurance is with Aviva."),
        ("my address", "My email address is sam@acme.com."),
        ("my phone", "I dropped my phone in the lake at Windermere."),
        ("the tests", "The tests run on Buildkite."),
        ("the clarinet", "I play clarinet"),
        ("the budget", "Our Q1 budget is 40k."),
        ("the allergy", "My son is allergic to peanuts."),
        ("that I use Python", "I don't use Python."),
        ("where I live", "I live in Ghent with my wife Ana."),
        ("my job", "I work at Acme but I have applied to Vantor."),
        ("my sister", "My sister's dog is called Rex."),
    ],
    Fit.SURE: [
        ("my allergy", "I'm allergic to peanuts."),
        ("my son's allergy", "My son is allergic to peanuts."),
        ("my manager", "Dana is my manager."),
        ("my dentist", "My dentist is Dr Vos."),
        ("my gym", "My gym is Halvorsen."),
        ("my gym", "I go to the Halvorsen gym."),
        ("my address", "I live in Ghent."),
        ("my email address", "My email is sam@acme.com."),
        ("my salary", "I earn 71000 euros."),
        ("my employer", "I work at Acme."),
        ("the budget", "The budget is 40k."),
        ("the staging URL", "staging is at staging.acme.com"),
        ("the bullet preference", "I prefer bullet points"),
        ("that I drive a Skoda", "I drive a Skoda"),
        ("Fang", "My dog is called Fang."),
        ("my age", "I'm 34"),
        ("the typescript thing", "I prefer TypeScript for code examples"),
        ("I ever told you about Henrik", "My boss is Henrik"),
        ("how old I am", "I am 41 years old."),
        ("my locker code", "The user's locker code is 4417."),
        ("everything about my sister", "My sister lives in Porto."),
    ],
}


@pytest.mark.parametrize(
    ("target", "fact", "expected"), [(*pair, key) for key in FITS for pair in FITS[key]]
)
def test_a_fit_is_sure_only_for_the_same_person_and_thing(target, fact, expected):
    assert fit(target, fact) == expected


@pytest.mark.parametrize(
    ("old", "said", "new"),
    [
        (
            "staging is at staging.acme.com",
            "Update the staging URL — it's now staging2.acme.com.",
            "staging is at staging2.acme.com",
        ),
        (
            "Standup is at 9 am daily.",
            "Change the standup time to 10:30",
            "Standup is at 10:30 daily.",
        ),
        ("QA is at qa.acme.com", "Update the QA URL to localhost:3000", "QA is at localhost:3000"),
        ("My number is 555 0142.", "Update my number to 555 0199", "My number is 555 0199."),
        ("Dana is my manager", "Update my manager to Tom", "my manager is Tom"),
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
    assert apply_update(old, *parse_commands(said)) == new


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
