"""The pairs of memory and statement that the reader's `change` model is trained on."""

import random
import re
import sys
from collections.abc import Iterator, Sequence, Set
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from benchmarks import lives
from benchmarks.labelled import sections
from memories.embedding.embedder import Embedder
from sessions_app.language.claims import Claim, are_related, pair_features
from sessions_app.language.classifier import pair_vector
from sessions_app.language.clauses import cut
from sessions_app.language.commands.grammar import Said
from sessions_app.language.gates import cannot_last
from sessions_app.language.sentences import trim
from sessions_app.language.statements import stated

EITHER = "likely or sure"
# How many unrelated statements each memory is tried with. Few have a word in common with it.
STRANGERS = 70
# A group gives many pairs, and must not outweigh a pair that was written alone.
REPEATS = 24
# One model serves with embeddings on and off, so it sees this share of pairs by their words alone.
WITHOUT_VECTORS = 0.35
# The topics in which a named person is spoken of, by the part of their life.
LIFE = (
    ("child's activity", "child's team", "child's class", "age"),
    ("school",),
    ("sibling's home",),
    ("spouse's shifts", "job"),
    ("allergy", "pet food"),
)
KIN = "son daughter wife husband sister brother mum dad niece grandson"
ENDS_A_TIE = "died|passed|dumped, is my|our, and i"

Pair = tuple[str, str, str]  # A memory, a later statement, and the label.


class Group(NamedTuple):
    topic: str
    known: list[str]
    outdating: list[str]
    beside: list[str]


def groups() -> list[Group]:
    return [
        Group(topic, *([first[2:], *rest] for first, *rest in rows[at : at + 3]))
        for topic, rows in sections("reader/changes").items()
        for at in range(0, len(rows), 3)
    ]


def grouped(chosen: Sequence[Group], remarks: Sequence[str]) -> Iterator[Pair]:
    for group in chosen:
        yield from product(group.known, group.outdating, [EITHER])
        yield from product(group.known, group.beside, ["beside"])
        yield from ((a, b, "beside") for a, b in product(group.known, repeat=2) if a < b)
        others = [t for g in chosen if g.topic != group.topic for t in g.known + g.outdating]
        for old in group.known + group.outdating[:1]:  # News becomes a memory too.
            chance = random.Random(old)
            strangers = chance.sample(others, 3 * STRANGERS) + chance.sample(remarks, STRANGERS)
            yield from ((old, new, "beside") for new in strangers)


def kinships(chosen: Sequence[Group]) -> Iterator[Pair]:
    """Whatever else changes for Kofi, he is still the son."""
    for group in chosen:
        for new in group.outdating + group.beside:
            name, chance = new.split()[0].removesuffix("'s"), random.Random(new)
            if name.istitle() and len(name) > 3 and not Said.of(new).has(ENDS_A_TIE):
                yield f"{name} is my {chance.choice(KIN.split())}", new, "beside"


def namesakes(chosen: Sequence[Group]) -> Iterator[Pair]:
    """A change in one part of a person's life leaves the other parts as they were."""
    lives = [(part, g) for g in chosen for part, topics in enumerate(LIFE) if g.topic in topics]
    for (part, group), (other_part, other) in product(lives, repeat=2):
        for old, new in product(group.known[::2], other.outdating if part != other_part else ()):
            (name, *_), (other_name, *rest) = (re.split(r"(?=[ '])", text) for text in (old, new))
            if all(len(word) > 3 and word.istitle() for word in (name, other_name)):
                yield old, name + "".join(rest), "beside"


def single() -> Iterator[Pair]:
    for label, rows in sections("reader/pairs").items():
        yield from ((old, new, label.replace("unclear", "beside or likely")) for old, new in rows)
    for name in ("chat_development", "everyday_development"):
        for section, label in (("revise", EITHER), ("beside", "beside")):
            for old, new in sections(name)[section]:
                # Of several clauses, only one would bear on the memory.
                if len(cut(trim(new))) == 1 and ". " not in new and not cannot_last(new):
                    yield old, new, label


def said_again(chats: Sequence[dict[str, Any]]) -> Iterator[Pair]:
    """Nothing changes for a speaker of these chats, who comes back to each fact in other words."""
    for chat, speaker in product(chats, (0, 1)):
        turns = [text for who, text in chat["turns"] if who == speaker]
        said = [found.text for text in turns for found in stated(text, before=[])]
        yield from product(chat["personas"][speaker], said, ["beside"])


def remarked(talks: Sequence[list[str]]) -> Iterator[Pair]:
    """Some remarks get kept, and the next ones on their subject do not outdate them."""
    for talk in talks:
        said = [c.text for line in talk for c in lives.clauses(line) if not c.tag]
        for at in range(0, len(said), 3):
            yield from ((said[at], new, "beside") for new in said[at + 5 : at + 45])


def padded(pairs: Sequence[Pair]) -> Iterator[Pair]:
    """With idle words round them, since people say more than the fact."""
    chance, padding = random.Random(0), sections("reader/padding")

    def pad(text: str, side: str) -> str:
        frame = chance.choice(padding[side][0]) if chance.random() < 0.7 else "*"
        return frame.replace("*", text.rstrip("."))

    for old, new, label in pairs:
        yield pad(old, "memory"), pad(new, "statement"), EITHER if label == "sure" else label


def examples(
    remarks: Sequence[str],
    chats: Sequence[dict[str, Any]],
    common: frozenset[str],
    embedder: Embedder,
) -> tuple[list[tuple[Set[str], str]], np.ndarray]:
    """What the model sees of each pair, and the two vectors."""
    made = [*grouped(groups(), remarks), *kinships(groups()), *namesakes(groups())]
    singles = [*single()]
    pairs = [*made, *padded(made + singles * 2), *REPEATS * singles]
    pairs += [*dict.fromkeys(said_again(chats)), *remarked(lives.lives("long_talks"))]
    for name, repeats in lives.FILES.items():
        pairs += repeats * [pair for life in lives.lives(name) for pair in lives.pairs(life)]
    claim, vector = cache(partial(Claim, common=common)), cache(lambda t: embedder.embed([t])[0])
    chance, found, vectors = random.Random(0), [], []
    for old, new, label in pairs:
        both = np.array([vector(new), vector(old)]) * (chance.random() > WITHOUT_VECTORS)
        seen = claim(new), claim(old), float(both[0] @ both[1])
        if are_related(*seen):
            found.append((set(map(sys.intern, pair_features(*seen))), label))
            vectors.append(pair_vector(*both))
    return found, np.array(vectors)
