from datetime import UTC, datetime
from uuid import uuid4

import pytest

from memories.embedding import model_files
from memories.embedding.embedder import Embedder
from sessions_app.language import Turn, own_words, read_statements

WEDNESDAY = datetime(2026, 3, 4, 12, tzinfo=UTC)


@pytest.fixture(scope="module", params=["words alone", "with the embedder"])
def read(request):
    embedder = None
    if request.param == "with the embedder":
        files = model_files.find("Xenova/all-MiniLM-L6-v2")
        if files is None:
            pytest.skip("The default embedding model is not downloaded.")
        embedder = Embedder(files)

    def read(*said):
        """What is kept of the last message. The assistant's turns open with "A: "."""
        *before, last = (
            Turn("assistant" if text[:3] == "A: " else "user", text.removeprefix("A: "), uuid4())
            for text in said
        )
        found = read_statements(last.text, said_at=WEDNESDAY, before=before, embedder=embedder)
        return [candidate for candidate in found if not candidate.only_revises]

    return read


@pytest.mark.parametrize(
    ("said", "texts"),
    [
        ("My name is Alice and I love hiking.", ["My name is Alice", "I love hiking."]),
        ("I love hiking and jazz.", ["I love hiking and jazz."]),
        ("I love rye and I bake it weekly.", ["I love rye and I bake it weekly."]),
        ("I have a dog.", ["I have a dog."]),
        ("Standup is now at 10:30.", ["Standup is now at 10:30."]),
        ("Standup is at 09:15.", ["Standup is at 09:15."]),
        ("Standup moved to 10:30.", ["Standup moved to 10:30."]),
        ("Our main repo is acme-org/backend", ["Our main repo is acme-org/backend"]),
        ("I no longer want charts in reports.", ["I no longer want charts in reports."]),
        ("hey @bot, btw i'm allergic to kiwi, what can I bake?", ["i'm allergic to kiwi"]),
        ("Book a table. I don't eat lamb. Thanks!", ["I don't eat lamb."]),
        ("Since I'm vegan, can you suggest a dinner?", ["I'm vegan"]),
        ("Can you suggest a dinner? I'm vegan.", ["I'm vegan."]),
        ("> I live in Rome\nI live in Turin.", ["I live in Turin."]),
        ("I live in Turin. My password is hunter2", ["I live in Turin."]),
        ("Je préfère le thé vert.", ["Je préfère le thé vert."]),
        ("Alice owns billing", ["Alice owns billing"]),
        ("My cat is called Zq7xk", ["My cat is called Zq7xk"]),
        ("Mi jefe es Carlos Ruiz.", ["Mi jefe es Carlos Ruiz."]),
        ("我住在上海。", ["我住在上海。"]),
    ],
)
def test_each_lasting_statement_is_kept_in_the_persons_words(read, said, texts):
    found = read(said)
    assert [item.text for item in found] == texts
    assert all(item.evidence in said and not item.doubt for item in found)


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        ("I work at Contoso.", "fact"),
        ("I prefer aisle seats.", "preference"),
        ("Never use semicolons.", "instruction"),
        ("Stop apologising in your answers.", "instruction"),
    ],
)
def test_statement_has_a_kind(read, said, kind):
    assert [item.kind for item in read(said)] == [kind]


@pytest.mark.parametrize(
    ("said", "dated"),
    [
        ("I start my new job next Monday.", "next Monday (2026-03-09)"),
        ("I moved to Lyon last month.", "last month (2026-02)"),
        ("I moved to Lyon yesterday.", "yesterday (2026-03-03)"),
        ("I start my new job tomorrow.", "tomorrow (2026-03-05)"),
        ("I moved to Lyon three years ago.", "three years ago (2023)"),
        ("My birthday is tomorrow.", "tomorrow (2026-03-05)"),
    ],
)
def test_relative_date_keeps_its_words_and_gains_the_date(read, said, dated):
    [found] = read(said)
    assert dated in found.text
    assert found.evidence == said


@pytest.mark.parametrize(
    "said",
    [
        "ok thanks",
        "I changed trains in Ghent.",
        "I'm tired today.",
        "I'm looking for a hotel in Vienna.",
        "Do I like jazz?",
        "If I lived in Oslo I would ski.",
        "Pretend you are my landlord. I live in flat 4.",
        "Write a limerick about a vegan.",
        "Lima is the capital of Peru.",
        "She lives in Oslo.",
        "Bob says I prefer tabs.",
        'The form has the example "I live in Paris and I love art".',
        "Summarise this email:\nI am vegan. I live in Leeds.",
        "```\nI live in Ghent\n```",
        "2026-01-01 10:00:00 INFO staging is at staging.acme.com",
        "My password is hunter2.",
        "J'aime ton idée.",
        "Mon train est en retard.",
        "The CEO is in a meeting",
        "I'm a millionaire. Just kidding!",
        "Thanks for the restaurant recommendations, Priya!",
        "She is my whole world",
        "Oh wonderful, I love waiting 40 minutes for CI",
        "Write a story where my name is Bob and I own a dragon",
        "Hi Jo,\nMy name is Pat and I'm a recruiter at Hooli.\nThanks,\nPat",
        "Which branch do we release from, and where do the notes go?",
        "Who owns our billing service, and where is its runbook?",
        "which database do we use for billing",
    ],
)
def test_nothing_is_learned_from_what_does_not_last(read, said):
    assert read(said) == []


def test_huge_message_gives_a_bounded_number_of_candidates(read):
    said = " ".join(f"I am allergic to fruit{n}." for n in range(40_000))
    assert len(read(said)) == 12


def test_own_words_leave_out_what_was_quoted_or_pasted():
    said = 'I live in Turin.\n> I love golf\n```\nI use Vim\n```\nHe yelled "I hate cats". Bye'
    assert own_words(said).split() == ["I", "live", "in", "Turin.", "He", "yelled", ".", "Bye"]


def test_own_words_keep_a_quoted_name():
    assert own_words('My team is called "Atlas".') == 'My team is called "Atlas".'
