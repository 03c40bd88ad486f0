import random
from datetime import UTC, datetime
from uuid import UUID

import numpy as np
import pytest

from sessions_app.recall import ranking
from sessions_app.recall.index import PassageIndex, Said, Source

NOW = datetime(2025, 6, 18, 12, tzinfo=UTC)
HERE, THERE = UUID(int=1), UUID(int=2)
WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heron"]


class Talk:
    """An index that is written and read by text. Without an embedder it has keywords alone."""

    def __init__(self, embedder=None):
        self.index, self.embedder, self.texts = PassageIndex(), embedder, []

    def add(self, speaker, text, thread="", *, channel=HERE, vector=None):
        vector = self.embedder.embed([f"{speaker}: {text}"])[0] if self.embedder else vector
        number, source = len(self.texts), Source(channel, thread)
        self.index.put(Said(UUID(int=number), text, NOW, source, number, speaker, vectors=vector))
        self.texts.append(text)

    def hits(self, query, vector=None):
        vector = self.embedder.embed_query(query) if self.embedder else vector
        visible = self.index.visible(lambda source: source.channel == HERE)
        return ranking.rank(self.index, visible, query, vector, limit=10, today=NOW.date())

    def search(self, query, vector=None):
        places = self.index.places([hit.row for hit in self.hits(query, vector)])
        return [self.texts[message.int] for message, _ in places]


@pytest.fixture(params=["keywords", "vectors"])
def talk(request, embedder):
    return Talk(embedder if request.param == "vectors" else None)


def unit(vector):
    return (vector / np.linalg.norm(vector)).astype(np.float32)


def test_an_answer_is_found_through_its_question_across_another_thread(embedder):
    talk = Talk(embedder)
    talk.add("Ines", "What did you name the kitten?", "pets")
    talk.add("Femi", "Gerald, like my uncle.", "cars")
    talk.add("Femi", "Marmalade, like the jam.", "pets")
    for thing in ("stapler", "toner", "desk", "lamp", "kettle"):
        talk.add("Femi", f"I ordered the {thing}.", "office")
    assert "Marmalade, like the jam." in talk.search("Femi's kitten's name")[:2]


def test_a_message_that_matches_comes_before_its_neighbours(talk):
    talk.add("Ines", "Morning!")
    talk.add("Femi", "Is the wifi down?")
    talk.add("Ines", "No idea, sorry.")
    assert talk.search("wifi")[0] == "Is the wifi down?"


def test_a_question_about_someone_prefers_their_own_words(talk):
    talk.add("Ravi", "I play the cello, Greta.", "one")
    talk.add("Greta", "I play the oboe, Ravi.", "two")
    assert "cello" in talk.search("What does Ravi play?")[0]
    assert "oboe" in talk.search("What does Greta play?")[0]


def test_hidden_channels_leave_no_trace_in_hits_or_scores():
    chance, noise = random.Random(3), np.random.default_rng(3)
    alone, mixed = Talk(), Talk()
    for _ in range(60):
        text, vector = " ".join(chance.sample(WORDS, 3)), unit(noise.normal(size=32))
        channel = chance.choice([HERE, THERE])
        for talk in (alone, mixed) if channel == HERE else (mixed,):
            talk.add("Ines", text, channel=channel, vector=vector)
    scores = [[hit.score for hit in talk.hits("amber heron", vector)] for talk in (alone, mixed)]
    assert scores[0]
    assert scores[0] == pytest.approx(scores[1], abs=1e-5)


def test_a_shortlist_keeps_what_is_near_and_what_holds_a_rare_word():
    noise, talk = np.random.default_rng(5), Talk()
    vectors = [unit(noise.normal(size=384)) for _ in range(ranking.FEW_ROWS + 1000)]
    for number, vector in enumerate(vectors):
        talk.add("Ines", {7: "near", 900: "heron"}.get(number, "amber"), vector=vector)
    asked = unit(vectors[7] + 2 * unit(noise.normal(size=384)))
    assert talk.search("something", asked)[0] == "near"
    assert talk.search("heron", asked)[0] == "heron"
