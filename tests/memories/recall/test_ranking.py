"""Guards the ranking with invented data. benchmarks/recall_quality.py measures it."""

import random
from datetime import timedelta

import pytest

from tests.memories.recall.indexed import NOW, Indexed

# No question shares a keyword with its answer.
PARAPHRASES = {
    "Where should I go for dinner?": "I am vegetarian",
    "Book me a flight to Rome": "I prefer aisle seats on planes",
    "What pet do I have?": "My beagle is called Biscuit",
    "What's my job?": "I work as a nurse at the county hospital",
    "Recommend a film": "I can't stand horror movies",
    "What should I drink?": "I gave up caffeine",
    "Which database do we use?": "The service runs on PostgreSQL 16",
    "How old is my kid?": "My daughter was born in 2019",
    "What music should I put on?": "Big fan of jazz, above all Miles Davis",
    "Suggest a snack": "I'm allergic to peanuts",
}
OFF_TOPIC = [
    "What is the capital of Mongolia?",
    "Explain how photosynthesis works.",
    "Prove that the square root of two is irrational.",
    "Who won the battle of Hastings?",
    "How do volcanoes form?",
    "Is Pluto a planet?",
    "What is the boiling point of mercury?",
    "ok thanks",
]
PEOPLE = ["Ines", "Tomasz", "Keiko", "Femi", "Ravi", "Greta"]
DEEDS = ["ordered", "repaired", "returned", "insured", "borrowed", "labelled"]
THINGS = ["projector", "stapler", "van", "whiteboard", "ladder", "printer", "filing cabinet"]


def office(embedder):
    """A hundred memories, over a month, that answer none of the questions."""
    chance, notebook = random.Random(11), Indexed(embedder=embedder)
    for _ in range(100):
        text = f"{chance.choice(PEOPLE)} {chance.choice(DEEDS)} the {chance.choice(THINGS)}"
        notebook.add(text, NOW - timedelta(days=chance.randrange(30)))
    return notebook


@pytest.fixture(scope="module")
def notebook(embedder):
    notebook = office(embedder)
    for days, text in enumerate(PARAPHRASES.values()):
        notebook.add(text, NOW - timedelta(days=3 * days))
    return notebook


@pytest.fixture(params=["hybrid", "keywords"])
def any_embedder(request):
    return request.getfixturevalue("embedder") if request.param == "hybrid" else None


def test_paraphrases_are_found_among_a_hundred_other_memories(notebook):
    found = [text in notebook.search(query, limit=3) for query, text in PARAPHRASES.items()]
    assert sum(found) >= 9


def test_off_topic_questions_recall_almost_nothing(notebook):
    assert all(len(notebook.search(query)) == 10 for query in OFF_TOPIC)
    assert sum(len(notebook.relevant(query)) for query in OFF_TOPIC) <= 2


@pytest.mark.parametrize("others", [0, 1, 4])
@pytest.mark.parametrize(("query", "text"), PARAPHRASES.items())
def test_a_paraphrase_is_relevant_in_a_tiny_notebook(embedder, query, text, others):
    notebook = Indexed(
        [text, *(f"Ines ordered the {thing}" for thing in THINGS[:others])], embedder
    )
    assert text in notebook.relevant(query)


def test_the_only_memory_is_not_relevant_to_everything(embedder):
    notebook = Indexed(["The spare key is under the flowerpot"], embedder)
    assert sum(len(notebook.relevant(query)) for query in OFF_TOPIC) <= 1


@pytest.mark.parametrize(
    "twins",
    [
        ("TICKET-4821", "TICKET-4822"),
        ("staging2.acme.com", "staging.acme.com"),
        ("/srv/app/config.yml", "/srv/config/app.yml"),
        ("10.0.1.12", "10.0.12.1"),
        ("v2.3.1", "v2.1.3"),
    ],
)
def test_an_exact_identifier_beats_a_near_miss_that_matches_more_words(any_embedder, twins):
    for wanted, near in (twins, twins[::-1]):
        texts = [f"Greta looks after {wanted}", f"The current status of {near} is blocked"]
        notebook = Indexed(texts, any_embedder)
        assert notebook.relevant(f"What is the current status of {wanted}?")[0] == texts[0]


@pytest.mark.parametrize(
    ("query", "text"),
    [("我喜欢喝什么咖啡？", "我每天早上喝黑咖啡"), ("zoe cafe", "Zoë runs the CAFÉ downstairs")],
)
def test_other_scripts_and_accents_are_recalled(any_embedder, query, text):
    notebook = Indexed(
        [text, "我的猫叫小白", "会議は月曜日です", "Femi sold the van"], any_embedder
    )
    assert notebook.relevant(query)[0] == text


def test_a_memory_that_awaits_its_vector_is_not_buried(embedder):
    notebook = office(embedder)
    notebook.add("Keiko sold the trombone", embedded=False)
    assert notebook.relevant("Who has Keiko's trombone?")[0] == "Keiko sold the trombone"


def test_what_was_said_on_the_day_of_the_best_match_comes_before_its_equal():
    notebook, earlier = Indexed(), NOW - timedelta(days=40)
    notebook.add("The Lisbon hotel is by the river", earlier)
    notebook.add("The hotel has a pool", earlier)
    notebook.add("The hotel has a gym")
    assert notebook.search("Lisbon hotel")[1] == "The hotel has a pool"


def test_of_equal_matches_the_newer_comes_first():
    notebook = Indexed(["Standup is in room Oak"])
    notebook.add("Standup is in room Elm", NOW - timedelta(days=9))
    assert notebook.search("standup room")[0] == "Standup is in room Oak"
