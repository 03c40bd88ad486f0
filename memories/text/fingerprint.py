"""What is kept of a forgotten statement: enough to know it again, as marks in place of words."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from memories.text import english as en
from memories.text.clauses import ME, Voice, Word, is_person_verb, read
from memories.text.rarity import language_of
from memories.text.tokens import plain, sentences
from memories.text.values import Strength, Value, values_in

Mark = Callable[[str], str]

# Enough to recognise any sentence.
MOST_TERMS = 24
# A text of more sentences is a document, whose names and rare words are its topics.
MOST_TERSE = 3
_SECOND_STATEMENT = re.compile(r"(?:;|,|\band|\bbut) (?=(?:that )?(?:I|[Mm]y|we|our)\b)")


@dataclass(frozen=True)
class Fingerprint:
    who: str  # Whom it is about. Empty for a thing, as in "Standup is at 9:15".
    terms: tuple[str, ...]  # In order.
    cues: tuple[str, ...] = ()  # What it gives a value for: its subject, or else its verb.
    values: tuple[Value, ...] = ()
    negated: bool = False
    asserted: bool = True
    fragment: bool = False  # It has no subject, as in "Vegan" or "Answer in French".

    @property
    def key_terms(self) -> set[str]:
        """Those that answer a question about it."""
        return {term for value in self.values for term in value.terms} or {self.terms[-1]}

    def without(self, values: Iterable[Value]) -> "Fingerprint":
        dropped = set(values)
        return replace(self, values=tuple(v for v in self.values if v not in dropped))

    def marked(self, mark: Mark) -> "Fingerprint":
        return replace(
            self,
            who=self.who and mark(self.who),
            terms=tuple(map(mark, self.terms)),
            cues=tuple(map(mark, self.cues)),
            values=tuple(Value(tuple(map(mark, v.terms)), v.strength) for v in self.values),
        )

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"values": [vars(value) for value in self.values]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Fingerprint":
        values = (Value(tuple(v["terms"]), Strength(v["strength"])) for v in stored["values"])
        terms, cues = tuple(stored["terms"]), tuple(stored["cues"])
        return replace(cls(**stored), terms=terms, cues=cues, values=tuple(values))


def fingerprints(text: str, names: Sequence[str] = ()) -> list[Fingerprint]:
    """One for each statement in it."""
    said = sentences(plain(text))
    statements = [part.split() for each in said for part in _SECOND_STATEMENT.split(each)]
    language = language_of([chunk for chunks in statements[:MOST_TERSE] for chunk in chunks])
    found = []
    for chunks in statements:
        if words := read(chunks, Voice.TO_PERSON, names)[:MOST_TERMS]:
            found.append(_fingerprint(words, language, is_document=len(said) > MOST_TERSE))
    # Among other sentences, "Thanks." and "See below." state nothing.
    telling = [f for f in found if not f.fragment or len(f.terms) > 2 or _has_value(f)]
    return list(dict.fromkeys(telling or found))


def wording(evidence: str, known: set[str], names: Sequence[str] = ()) -> list[Fingerprint]:
    """The words that a memory with the `known` terms was learned from. They may say more than it
    does, so only all of them count. "Yes, sounds good" says nothing alone, and nor does a question.
    """
    words = read(plain(evidence).split(), Voice.TO_PERSON, names)[:MOST_TERMS]
    fewest = 2 if any(word.token.term in known for word in words) else 4
    if len(words) < fewest or (not words[0].asserted and evidence.rstrip().endswith("?")):
        return []
    return [replace(_fingerprint(words, "", is_document=True), values=())]


def _has_value(fingerprint: Fingerprint) -> bool:
    return any(value.strength > Strength.HINT for value in fingerprint.values)


def _fingerprint(words: list[Word], language: str, *, is_document: bool) -> Fingerprint:
    head, terms = words[0], tuple(word.token.term for word in words)
    subject = _subject_length(words)
    who = words[min(subject, len(words) - 1)].who if subject else head.who
    is_fragment = (not who and not subject) or (len(words) == 1 and not head.before)
    if who == head.token.term and head.lower not in en.OTHERS and not words[0].surely_somebody:
        who = ""  # "Standup is"
    if _has_value_first(words, subject):
        who, cues, start = ME if words[subject].who == ME else "", terms[subject:], 0
        words = [replace(head, before=("is",), first=False), *words[1:subject]]
    else:
        cues, start = terms[: subject or 1], subject
    values = values_in(words, start, language, terse=not is_document and len(terms) <= 10)
    if is_document:
        values = [v for v in values if not all(map(str.isalpha, v.terms))]
    if any(value.strength > Strength.HINT for value in values):
        # With "71000" to go by, "euros" tells nothing.
        values = [value for value in values if value.strength > Strength.HINT]
    return Fingerprint(
        who=ME if is_fragment else who,
        terms=terms,
        cues=cues,
        values=tuple(dict.fromkeys(v for v in values if v.strength or v.terms != cues)),
        negated=head.negated,
        asserted=head.asserted,
        fragment=is_fragment,
    )


def _has_value_first(words: list[Word], subject: int) -> bool:
    """ "Dr Oyelaran is my cardiologist", or "Norrquist is the target"."""
    if not 0 < subject < len(words) or words[0].before:
        return False
    verb, *after = words[subject].before or ("",)
    return verb in en.BE and after in (["my"], ["our"], ["your"], ["the"])


def _subject_length(words: list[Word]) -> int:
    """How many words come before the verb. None do in "I live in Porto"."""
    head = words[0]
    if head.who == ME and en.POSSESSIVES.isdisjoint(head.before[-1:]):
        return 0
    if not head.who and (is_person_verb(head.lower) or head.lower in en.TOPIC_WORDS):
        owned = not (en.ARTICLES | en.POSSESSIVES).isdisjoint(head.before)
        if not owned and (len(words) == 1 or en.BE.isdisjoint(words[1].before)):
            return 0
    linking = (en.BE | en.HAVE | en.MODALS | {":", "="}) - {"'s"}
    for at, word in enumerate(words[1:], 1):
        if not linking.isdisjoint(word.before):
            return at
        if not set(word.before) <= en.ARTICLES | en.POSSESSIVES | {"of", "for"}:
            break
    for at, word in enumerate(words[1:5], 1):
        if word.lower.endswith(("s", "ed")) and not word.before and at < len(words) - 1:
            return at
    return 1 if head.who else 0
