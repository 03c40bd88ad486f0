"""Picks out the words of a statement that would give it away on their own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from memories.text import english as en
from memories.text.clauses import Word
from memories.text.rarity import zipf

# "Porto" and "Priya" are below this, and "London" and "Alice" above.
RARE_NAME = 3.8
# "Epilepsy" is below this, and "peanuts" above.
RARE_WORD = 3.5
# "Peanuts" and "diabetes" are below this, and "house" and "morning" above.
UNCOMMON = 4.3
_DATE_OR_VERSION = re.compile(r"v?\d+(?:[-/.:]\d+){1,2}(?:am|pm)?|\d+(?:am|pm|s)")


class Strength(IntEnum):
    HINT = 0  # It tells only beside the statement's subject or verb: "9:15", "London".
    NAME = 1  # It tells when it has a capital: a dog called Biscuit.
    VALUE = 2  # It tells anywhere: "71000", "Brandvold".
    FAMILIAR = 3  # It tells unless something else is being talked of: "Porto", "Tesla".


@dataclass(frozen=True)
class Value:
    terms: tuple[str, ...]
    strength: Strength


def values_in(words: Sequence[Word], start: int, language: str, *, terse: bool) -> list[Value]:
    """Those from `start` on, which is after the subject. Prose that is not `terse` has rare words
    that are no secret."""
    found: list[Value] = []
    topic_from = next((at for at, w in enumerate(words) if w.lower in en.TOPIC_WORDS), len(words))
    for at, word in enumerate(words[start:], start):
        if not _is_word(word):
            found.append(Value((word.token.term,), _of_code(word, is_topic=at > topic_from)))
        elif not language or word.lower.removesuffix("s") in en.CALENDAR:
            found += [Value((word.token.term,), Strength.HINT)] if start else []
        elif _is_named(words, at):
            is_rare = not zipf(word.lower, language)
            found.append(Value((word.token.term,), Strength.VALUE if is_rare else Strength.NAME))
        elif at < topic_from and (strength := _of_word(words, at, language, terse)) is not None:
            found.append(Value((word.token.term,), strength))
    return found + list(_phrases(words[:topic_from], start, language if terse else ""))


def is_capitalised(words: Sequence[Word], at: int) -> bool:
    """Other than for beginning the sentence."""
    return words[at].token.written[0].isupper() and bool(at or words[at].before)


def _is_word(word: Word) -> bool:
    return not word.token.parts and not word.token.term[0].isdigit()


def _of_code(word: Word, *, is_topic: bool) -> Strength:
    term = word.token.term
    if term.isdecimal():
        is_year = len(term) == 4 and term.startswith(("19", "20"))
        is_round = len(term) < 3 or len(term.rstrip("0")) < 2
        tells = not (is_year or is_round) or word.lower.startswith("00")
    else:
        is_address = "@" in term or term.count(".") > 1 or "/" in term
        tells = len(term) > 4 and not _DATE_OR_VERSION.fullmatch(term)
        tells &= is_address or not is_topic
    return Strength.VALUE if tells else Strength.HINT


def _is_named(words: Sequence[Word], at: int) -> bool:
    lead = words[at - 1].lower if at else ""
    follows = set(words[at].before) <= en.BE | {'"', "“", ":"}
    return follows and words[at].lower not in en.TITLES and lead in en.NAMING | en.TITLES


def _of_word(words: Sequence[Word], at: int, language: str, terse: bool) -> Strength | None:
    word = words[at]
    if word.lower in en.TITLES or word.lower in en.NAMING:
        return None
    commonness = zipf(word.lower, language)
    if is_capitalised(words, at):
        if commonness >= RARE_NAME:
            return Strength.HINT
        # "My manager is Priya" says who she is, but "I live in Porto" shares it with a city.
        is_shared = commonness and (en.BE | {":"}).isdisjoint(word.before[-1:])
        return Strength.FAMILIAR if is_shared else Strength.VALUE
    # "I commute" and "I am pescatarian" use a word that others use of other things.
    describes = word.first and en.HAVE.isdisjoint(word.before) and "take" not in word.before
    if not terse or describes or commonness >= UNCOMMON:
        return None
    is_qualifier = word.lower.endswith(("ly", "ing", "ed", "ic", "ant", "ian", "ive", "ous"))
    is_rare = commonness < RARE_WORD and len(word.lower) > 3 and not is_qualifier
    return Strength.VALUE if is_rare else Strength.HINT


def _phrases(words: Sequence[Word], start: int, language: str) -> Iterator[Value]:
    """Pairs that tell though their words do not: "John Smith", "bipolar disorder"."""
    for at in range(start, len(words) - 1):
        one, other = words[at : at + 2]
        if other.before or one.lower in en.TITLES:
            continue
        if is_capitalised(words, at) and is_capitalised(words, at + 1):
            tells = one.before[-1:] not in (("in",), ("from",), ("to",))  # "In New York"
        else:
            is_phrase = language and not one.first and _is_word(one) and _is_word(other)
            tells = bool(is_phrase) and zipf(one.lower, language) < RARE_NAME
        if tells:
            yield Value((one.token.term, other.token.term), Strength.VALUE)
