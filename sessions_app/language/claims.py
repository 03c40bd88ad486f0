"""A statement taken apart, and what the `change` model sees of a new one beside an old one.

The model is shown how their words line up: "We dropped Trello" after "We use Trello" looks as
"I quit pottery" does after "I do pottery". Their vectors show a change that is told in other words.
"""

import re
from collections.abc import Set
from itertools import groupby, pairwise, product

from memories.text.keywords import BASE_FORMS

from .commands.facts import verb_at
from .commands.grammar import LISTS, Said
from .features import role_of
from .kinds import is_order
from .lexicon import DISLIKING, LIGHT, LIKING, MARKS, RELATIVES, TOPICS, VALUES, describes, shape_of
from .sentences import trim
from .targets import SYNONYMS
from .words import ARTICLES, FILLERS, GRAMMAR, LEXICON, stem, stems, words

_DATE_NOTE = re.compile(r" \((?:week(?:end)? of )?\d{4}[\d-]*\)")
_ELIDED = re.compile(r": |['’]s (?=(?:been|not|off|over|no|gone|got|left|\w+ed|\d+)\b)")
_SAME_AS = {key: min(row) for row in SYNONYMS for key in row}
_SAME_AS |= dict.fromkeys(LIKING | DISLIKING, "like")
_IDLE = {"", *stems("always use take like can current year")}
_TELLING = {"relative", "role", "property", "nationality", "abiding", "health", "trouble"}


class Claim:
    def __init__(self, text: str, common: Set[str]) -> None:
        self.text = text = trim(_DATE_NOTE.sub("", text))
        said = _said(words(_ELIDED.sub(" is ", text)))
        for plain, table in LEXICON["idioms"].items():
            left, idiom, right = said.partition(table)
            said = _said([*left.words, *plain.split(), *right.words]) if idiom else said
        self.names = {w.strip(",.:!?").lower() for w in text.split()[1:] if w[:2].istitle()}
        tokens = [word for word in said.words if word not in FILLERS and word not in ARTICLES]
        # Each word, with its stem if it carries meaning.
        self.words = [(w, "" if w in GRAMMAR or w in MARKS else _key(w)) for w in tokens]
        self.sorts = {key: _sort(word, self.names, common) for word, key in self.words if key}
        self.gist = self.sorts.keys() - LIGHT
        self.marks = {MARKS[word] for word in tokens if word in MARKS}
        self.marks ^= {"denies"} if DISLIKING.intersection(map(stem, tokens)) else set()
        # The values that it gives to each topic that it touches.
        is_age = said.opens("i am _") and said.words[2].isdigit()
        keys = {*self.sorts, *map(stem, tokens), "age" if is_age else ""}
        self.topics = {name: keys & VALUES[name] for name in TOPICS if keys & TOPICS[name]}
        marked = next((at for at, word in enumerate(said.words) if word in MARKS and at), 9)
        subject = said[: min(verb_at(said) or 2, marked + said[marked:].opens("new") * 2)]
        is_own = said.opens("i|we") or MARKS.get("".join(tokens[:1]), "new") != "new"
        self.voice = "order" if is_order(text) else "i" if is_own else "it"
        self.subject = self.gist & set(map(_key, subject.words)) if self.voice == "it" else set()
        self.opening = said.words[0] if said.opens("i|we|my|our|the") else self.voice
        self.kin = RELATIVES & self.subject
        # "It slipped to April 2" need not say "date".
        self.implied = stems(" ".join(LISTS["nouns"].get(shape_of(word), "") for word in tokens))

    def beyond(self, known: Set[str]) -> list[str]:
        """The sort of value that each run of its words is, of those that are not known."""
        runs = groupby(self.words, lambda pair: pair[1] not in known and pair[1] not in _IDLE)
        return [self._value(dict(run)) for is_own, run in runs if is_own]

    def _value(self, run: dict[str, str]) -> str:
        if any(map(shape_of, run)):
            # "At 9" is a time, and "October" no rival to "the 14th".
            shapes = {shape_of(word) + "s" * word.isalpha() for word in run}
            return " ".join(sorted(shapes)).replace("time", "number")
        if any(self.sorts[key] == "name" and word not in self.text for word, key in run.items()):
            return "Name"
        return "light" if LIGHT.issuperset(run.values()) else "word"

    def outline(self, other: "Claim") -> list[str]:
        """Its words as their sorts: "=" if the other has them, "~" if their topic, or else "+"."""
        signs = {key: "~" for name in other.topics for key in TOPICS[name]}
        signs |= dict.fromkeys(other.sorts, "=")
        return [
            signs.get(key, "+") + self.sorts[key] if key else MARKS.get(word, word).upper()
            for word, key in self.words
        ]


def are_related(new: Claim, old: Claim, cosine: float) -> bool:
    """Most pairs have nothing in common, and need no model. With no vectors, `cosine` is 0."""
    return bool(new.gist & old.gist or new.topics.keys() & old.topics.keys() or cosine > 0.25)


def pair_features(new: Claim, old: Claim, cosine: float) -> set[str]:
    shared, gained, lost = new.gist & old.gist, new.gist - old.gist, old.gist - new.gist
    said, stored = ["^", *new.outline(old), "$"], ["^", *old.outline(new), "$"]
    topics = new.topics.keys() & old.topics.keys()
    swapped = {new.sorts[key] for key in gained} & {old.sorts[key] for key in lost}
    party = f"party {_overlap(new.subject, old.subject)}"
    counts = [f"{at} {min(len(part), 3)}" for at, part in enumerate((shared, gained, lost))]
    # Each of these is shown alone, and with each mark of change.
    facts = {
        party,
        *counts,
        *(f"nearer than {tenths}" for tenths in (-9, *range(2, 9)) if 0 != cosine > tenths / 10),
        f"subjects known {new.subject <= old.gist} {old.subject <= new.gist}",
        f"predicates {_overlap(new.gist - new.subject, old.gist - old.subject)}",
        f"kin {_overlap(new.kin, old.kin)}",
        f"lengths {min(len(new.gist) // 3, 3)} {min(len(old.gist) // 3, 3)}",
        f"of kin {bool(RELATIVES & lost)}",
        f"voices {new.voice} {old.voice}",
        f"was denied {'denies' in old.marks}",
        f"other topic {bool(new.topics.keys() - topics)} {bool(old.topics.keys() - topics)}",
        *(f"shares {new.sorts[key]}" for key in shared),
        *(f"swaps {sort}" for sort in swapped),
        *(f"values {_overlap(new.topics[topic], old.topics[topic])}" for topic in topics),
    }
    return {
        "bias",
        *facts,
        *(f"{mark}: {fact}" for mark in new.marks or ["plain"] for fact in facts),
        *(f"mark {a} {b}" for a, b in product(new.marks, repeat=2) if a <= b),
        *(f"was {mark}" for mark in old.marks),
        *(f"topic {topic}" for topic in topics),
        *(f"alike {party} {sort} {new.opening} {bool(new.names)}" for sort in swapped),
        *(f"gains {new.sorts[key]}" for key in gained),
        *(f"loses {old.sorts[key]}" for key in lost),
        *(f"word {word}" for word, key in new.words if not key or key in LIGHT),
        *(f"{fact} {party} {bool(new.marks)}" for fact in facts if fact.startswith("values")),
        *(f"keeps {key}" for key in new.sorts.keys() & old.sorts.keys()),
        *(f"new {a} {b}" for a, b in pairwise(said)),
        *(f"old {a} {b}" for a, b in pairwise(stored)),
        f"{counts} {bool(new.marks)}",
        f"opens {new.opening} {old.opening}",
    }


def _overlap(new: Set[str], old: Set[str]) -> str:
    """Whether each has something of its own, and whether they share anything."""
    return "+" * bool(new - old) + "=" * bool(new & old) + "-" * bool(old - new)


def _said(tokens: list[str]) -> Said:
    return Said("", tuple(tokens), ((0, 0),) * len(tokens))


def _key(word: str) -> str:
    key = stem(BASE_FORMS.get(word, word))
    key = stem(word[:-1]) if key == word and word.endswith(("rs", "ms", "fs")) else key  # "PDFs"
    return _SAME_AS.get(key, key)


def _sort(word: str, names: Set[str], common: Set[str]) -> str:
    role = role_of(word, names, common).partition(">")[0].lstrip("<")
    if _key(word) in LIGHT:
        return "light"
    if role in _TELLING or shape_of(word):
        return role
    is_name = word in names or role in ("rare", "identifier")
    return "name" if is_name else "quality" if describes(word.removesuffix("ing")) else "word"
