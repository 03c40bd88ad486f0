"""Chooses the memories that a turn could be given: those that stand, and those that bear on it."""

import re
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from uuid import UUID

from django.utils import timezone

from memories.access import Reach
from memories.embedding.vectors import Query, by_keyword, embed_query
from memories.models import Kind, Memory, State
from memories.models.memory import STANDING_KINDS
from memories.recall.published import Published
from memories.recall.search import Found, survey
from sessions_app.context.material import MemoryLine
from sessions_app.context.outdated import newer_first, replacements
from sessions_app.context.restating import gist
from sessions_app.context.returning import room_to_restore, search_aged, standing_aged
from sessions_app.context.safety import SAFETY_WORDS, is_a_constraint
from sessions_app.context.scene import Scene
from sessions_app.models import Why

SEARCHED = 24
MOST_RELEVANT = 10
NEAREST_STANDING = 10
MOST_STANDING = 100
MOST_CONSTRAINTS = 30
# What somebody would want to know of a person whom they had just met.
MAIN_FACTS = (
    "My name is, and I am years old",
    "I work as, my job, employer and profession",
    "I live in, my home town",
    "My wife, husband, children, family and pets",
    "I studied, my degree and university",
    "My hobby, what I do and play in my free time",
)
FACTS_OF_EACH = 3
FIRST_PERSON = re.compile(r"\b(?:i|my|me|we|our|user)\b", re.IGNORECASE)


@dataclass
class Remembered:
    standing: list[MemoryLine] = field(default_factory=list)
    relevant: list[MemoryLine] = field(default_factory=list)
    memories: dict[UUID, Memory] = field(default_factory=dict)


def remember(
    reach: Reach, scene: Scene, queries: Sequence[Query], *, about_the_person: bool
) -> Remembered:
    room = room_to_restore(reach, scene)
    # Constraints are found by keyword, which spares opening every memory on every turn.
    searches = [(by_keyword(SAFETY_WORDS), MOST_CONSTRAINTS)]
    searches += [(query, SEARCHED) for query in queries]
    searches += [(embed_query(facet), MOST_RELEVANT) for facet in MAIN_FACTS if about_the_person]
    active, rows = survey(reach, searches, most_standing=MOST_STANDING)
    shelves = [active]
    if room:
        shelves.append([search_aged(reach, query, limit=limit) for query, limit in searches])
        rows += standing_aged(reach)
    rankings = [shelf[1 + at] for at in range(len(queries)) for shelf in shelves]
    published = Published(reach, may_exist=scene.has_published)
    rankings += [published.search(query, limit=SEARCHED) for query in queries]
    found = _in_turns([m for m in ranking if m.relevant] for ranking in rankings)[:MOST_RELEVANT]
    # If not all that stand can be given, these are the ones that the turn is likeliest to need.
    nearest = [m.memory for m in _in_turns(rankings) if m.memory.kind in STANDING_KINDS]
    if about_the_person:
        found = _in_turns([found, *(_main_facts(shelf[-len(MAIN_FACTS) :]) for shelf in shelves)])
    scores = {match.memory.pk: match.score for match in found}
    relevant = [match.memory for match in found] + nearest[:NEAREST_STANDING]

    risky = (match.memory for shelf in shelves for match in shelf[0])
    constraints = {memory.pk: memory for memory in risky if is_a_constraint(memory.text)}
    rows += published.standing()
    standing = {memory.pk: memory for memory in rows if not memory.expired} | constraints
    # The order owes nothing to the turn, so that this part of the prompt stays the same.
    ordered = sorted(
        standing.values(),
        key=lambda m: (m.pinned, m.pk in constraints, m.kind == Kind.INSTRUCTION, m.updated_at),
        reverse=True,
    )
    newer = replacements([*relevant, *ordered])
    # An outdated wish no longer stands. An allergy or a pin is too weighty for a guess to hide.
    weighty = [m for m in ordered if m.pk in newer and (m.pinned or m.pk in constraints)]
    wanted = [m for m in relevant if m.pk in scores or m.pk not in newer]
    relevant = newer_first(reach, [*weighty, *wanted], newer)
    ordered = [m for m in ordered if m.pk not in newer]
    aged = (m.pk for m in (*constraints.values(), *relevant, *ordered) if m.state != State.ACTIVE)
    no_room = set(list(dict.fromkeys(aged))[room:])
    relevant, ordered = ([m for m in each if m.pk not in no_room] for each in (relevant, ordered))
    firsts: dict[Hashable, Memory] = {}
    return Remembered(
        standing=[
            _line(m, Why.PINNED if m.pinned else Why.STANDING, scores.get(m.pk))
            for m in _without_restatements(ordered, firsts)
        ],
        relevant=[
            _line(m, _why(m, scores), scores.get(m.pk), newer.get(m.pk))
            for m in _without_restatements(relevant, firsts)
        ],
        memories={memory.pk: memory for memory in (*relevant, *ordered)},
    )


def _why(memory: Memory, scores: dict[UUID, float]) -> Why:
    stands = memory.kind in STANDING_KINDS and memory.pk not in scores
    return Why.STANDING if stands else Why.RELEVANT


def _line(memory: Memory, why: Why, score: float | None, newer: Memory | None = None) -> MemoryLine:
    day, after = timezone.localdate(memory.observed_at), newer.pk if newer else None
    return MemoryLine(memory.pk, memory.version, memory.text, day, why, score, after)


def _in_turns(rankings: Iterable[list[Found]]) -> list[Found]:
    """Each ranking's best, then each one's second, since their scores cannot be compared."""
    merged: dict[UUID, Found] = {}
    for match in filter(None, chain.from_iterable(zip_longest(*rankings))):
        merged.setdefault(match.memory.pk, match)
    return list(merged.values())


def _main_facts(rankings: Iterable[list[Found]]) -> list[Found]:
    return _in_turns(
        [match for match in ranking if _is_of_the_person(match.memory)][:FACTS_OF_EACH]
        for ranking in rankings
    )


def _is_of_the_person(memory: Memory) -> bool:
    return memory.kind == Kind.FACT and FIRST_PERSON.search(memory.text) is not None


def _without_restatements(memories: list[Memory], firsts: dict[Hashable, Memory]) -> list[Memory]:
    """The first to state a preference stands for the others."""
    kept = {}
    for memory in memories:
        if memory.kind in STANDING_KINDS and not (memory.pinned or memory.outdated_by_id):
            memory = firsts.setdefault((memory.key, memory.app, gist(memory.text)), memory)
        kept[memory.pk] = memory
    return list(kept.values())
