import pytest

from sessions_app.language.commands.answers import read_answer

OPTIONS = ["Our Q1 budget is 40k.", "Our Q2 budget is 55k.", "The travel budget is 3k."]


@pytest.mark.parametrize(
    ("said", "answer"),
    [
        *((said, True) for said in ("yes", "Yes please!", "yep, go ahead", "ok do it", "👍")),
        *((said, False) for said in ("no", "No thanks", "neither", "never mind", "no, keep them")),
        *((said, [0]) for said in ("the first one", "1", "first", "Q1", "the 40k one please")),
        *((said, [1]) for said in ("no, the second", "forget the Q2 one", "number 2.")),
        *((said, [2]) for said in ("the last one", "travel", "I meant the travel budget")),
        *((said, [0, 1, 2]) for said in ("all of them", "yes, all three", "everything")),
        ("1 and 3", [0, 2]),
        ("the first two", [0, 1]),
        ("all but the second", [0, 2]),
        ("keep the first", [1, 2]),
        ("The first. Then draft the agenda.", [0]),
    ],
)
def test_an_answer_picks_its_options(said, answer):
    assert read_answer(said, OPTIONS) == answer


@pytest.mark.parametrize(
    "said",
    [
        "What was the Q1 budget?",
        "Our Q1 budget is 40k",
        "the budget",
        "not the first",
        "the fourth",
        "First, draft the agenda",
        "yes we should hire her",
        "yes, but keep the first and tell me more",
        "Yes, forget my address",
        "both teams are late",
        "thanks",
        "",
    ],
)
def test_other_talk_is_no_answer(said):
    assert read_answer(said, OPTIONS) is None


def test_a_word_that_could_be_a_verb_picks_its_option():
    assert read_answer("just work pls", ["My work phone is 0142", "My home phone is 0199"]) == [0]
