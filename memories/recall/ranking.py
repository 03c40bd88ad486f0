"""Turn evidence about entries into scores. docs/recall.md explains each signal.

Every array has one value for each entry that the searcher may see, in conversation order. Weights
are on the scale of cosine similarity.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memories.recall.query import is_identifier

Scores = NDArray[np.floating]
Flags = NDArray[np.bool_]
Places = NDArray[np.intp]

KEYWORDS = 0.35
IDENTIFIER = 0.7
DATE = 0.3
EPISODE = 0.4  # The share of a score that comes from the best entry of the same day and thread.
COMMON_DIRECTION = 0.7  # How much of what all entries share is taken out of the query.
# Statistics are taken as if this many unrelated entries were there too, which steadies them in a
# small notebook.
PRIOR_ENTRIES = 20

# What a term is worth to a message this many places after the one that holds it, lowest first.
NEIGHBOURS = {-2: 0.6, -1: 0.6, 2: 0.6, 1: 0.85}
CONTEXT = 0.6
REPLY = 0.5
SPEAKER = 0.25

# The best few entries show what the query's topic looks like in this notebook's words.
TOPIC = 0.15
LEADERS = 3
SHORTLIST = 40

MAX_CONTEXT_TERMS = 32
NEAR_A_DATE = 0.8  # Within the period, or on the day after it.


@dataclass(frozen=True, slots=True)
class Keywords:
    """How each entry matches the query's terms."""

    holders: list[Places]  # For each term, the entries that hold it.
    shares: Scores  # For each term, its part of the query, by rarity.
    coverage: Scores  # The part of the query that the entry holds.
    strength: Scores  # The same, counted in terms that only one entry holds.
    identifiers: Scores  # The part of the query's identifiers that it holds, by rarity.
    among: int  # How many entries the searcher may see.

    @classmethod
    def weigh(cls, terms: list[str], holders: list[Places], count: int) -> "Keywords":
        return cls.of(terms, holders, count, rarity=rarity_of(holders, count), among=count)

    @classmethod
    def of(
        cls, terms: list[str], holders: list[Places], count: int, *, rarity: Scores, among: int
    ) -> "Keywords":
        """For a shortlist of `count` entries, with the terms' rarity among all."""
        if not terms:
            return cls([], np.zeros(0), np.zeros(count), np.zeros(count), np.zeros(count), among)
        held_by = np.array([len(places) for places in holders])
        unique = math.log((among + PRIOR_ENTRIES) / 1.5)
        mass = np.bincount(np.concatenate(holders), rarity.repeat(held_by), count)
        identifiers = np.zeros(count)
        exact = [at for at, term in enumerate(terms) if held_by[at] and is_identifier(term)]
        for at in exact:
            identifiers[holders[at]] += rarity[at] / unique / len(exact)
        total = rarity.sum()
        return cls(holders, rarity / total, mass / total, mass / unique, identifiers, among)


def rarity_of(holders: list[Places], count: int) -> Scores:
    return np.log((count + PRIOR_ENTRIES) / (np.array([len(places) for places in holders]) + 0.5))


def distinctive(
    query: NDArray[np.float32], total: NDArray[np.float32], count: int
) -> tuple[NDArray[np.float32], float]:
    """The query without most of the entries' common direction, and the mean similarity so lost.

    In a notebook about Ana, every entry is near any question that names her. Adding the loss back
    to every score keeps scores comparable between indexes.
    """
    along = float(query @ total) * COMMON_DIRECTION * count / (count + PRIOR_ENTRIES)
    return query - along / max(float(total @ total), 1e-9) * total, along / count


def likely_similarity(keywords: Keywords) -> Scores:
    """Stands in for a missing vector, so that an entry is not buried until it is embedded."""
    return 0.7 * np.sqrt(keywords.coverage)


def merit(similarity: Scores, keywords: Keywords, dated: Scores, lengths: Scores) -> Scores:
    """What each entry earns by itself."""
    # As in BM25, a long text holds more terms by chance.
    brevity = 1 / (0.85 + 0.15 * lengths / max(lengths.mean(), 1))
    return (
        similarity
        + KEYWORDS * keywords.coverage * brevity
        + IDENTIFIER * keywords.identifiers
        + DATE * dated
    )


def context(
    similarity: Scores,
    keywords: Keywords,
    *,
    threads: NDArray[np.integer],
    questions: Flags,
    by_named_speaker: Flags,
) -> Scores:
    """What each message earns from its place in a conversation."""
    count = len(threads)
    nearby = np.zeros(count)
    telling = [at for at in np.argsort(-keywords.shares) if len(keywords.holders[at])]
    for at in telling[:MAX_CONTEXT_TERMS]:
        holders, worth = keywords.holders[at], np.zeros(count, np.float32)
        for step, value in NEIGHBOURS.items():
            lenders = holders[(holders >= -step) & (holders < count - step)]
            worth[lenders[threads[lenders + step] == threads[lenders]] + step] = value
        worth[holders] = 1
        nearby += keywords.shares[at] * worth

    # An answer is about whatever its question was about, though it may not say so.
    asked = np.zeros(count)
    asked[1:] = similarity[:-1] * (questions[:-1] & (threads[1:] == threads[:-1]))
    return CONTEXT * nearby + REPLY * np.maximum(asked - similarity, 0) + SPEAKER * by_named_speaker


def with_episodes(scores: Scores, episodes: NDArray[np.integer]) -> Scores:
    """Draw entries towards the best one of their episode, which stays ahead of them."""
    best = np.full(episodes.max() + 1, -np.inf)
    np.maximum.at(best, episodes, scores)
    return scores + EPISODE * (best[episodes] - scores)


def off_topic(likeness: Scores) -> Scores:
    """What each shortlisted entry loses for being less like the leaders than the first one is."""
    return TOPIC * np.fmax(likeness[:1] - likeness, 0)  # Nothing, where either is NaN.


def best_first(scores: Scores, limit: int) -> Places:
    """The places of the highest scores. Of equal ones, the later comes first."""
    floor = np.partition(scores, -limit)[-limit] if limit < len(scores) else -np.inf
    places = np.flatnonzero(scores >= floor)[::-1]
    return places[np.argsort(-scores[places], kind="stable")[:limit]]


def relevant(cosines: Scores, keywords: Keywords, places: Places) -> Flags:
    """Whether each of these entries, by itself, matches better than chance would.

    A cosine is NaN where there are no vectors to compare.
    """
    coverage, strength = keywords.coverage[places], keywords.strength[places]
    # The more entries there are, the nearer the nearest unrelated one comes.
    chance = min(0.14 + 0.02 * math.log(keywords.among), 0.3)
    by_meaning = cosines + KEYWORDS * coverage >= chance
    by_words = np.where(np.isnan(cosines), strength >= 0.6, strength >= 2.5) | (coverage >= 0.5)
    return by_meaning | by_words | (keywords.identifiers[places] > 0)
