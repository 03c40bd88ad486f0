"""Finds whom each word of a sentence is said about, and whether it is asserted."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum

from memories.text import english as en
from memories.text.tokens import Token, tokens

ME = "@me"  # The notebook's person.
SPEAKER = "@speaker"  # Another member of the room, or whoever is being answered in their place.
AGENT = "@agent"
THEY = "@they"


class Voice(Enum):
    """Who "I", "we" and "you" are. An agent or a tool says "I" when it quotes the person."""

    PERSON = (ME, ME, AGENT)
    TO_PERSON = (ME, ME, ME)
    OTHER = (SPEAKER, ME, ME)
    TO_OTHER = (ME, ME, SPEAKER)


@dataclass(slots=True)
class Word:
    """A word that has a term."""

    token: Token
    lower: str
    before: tuple[str, ...]  # The function words and punctuation since the last such word.
    who: str  # Empty if the clause names nobody.
    surely_somebody: bool  # "Salary is" and "Tom is" look alike, but "Tom lives" is sure.
    first: bool  # Only a subject and function words come before it in its clause.
    negated: bool
    asserted: bool


def read(chunks: Sequence[str], voice: Voice, names: Collection[str] = ()) -> list[Word]:
    """`names` are the person's own, in lower case."""
    return _Reader(voice, names).read([token for chunk in chunks for token in tokens(chunk)])


class _Reader:
    owning: bool  # The last pronoun was a possessive, whose noun is yet to come.
    first: bool
    negated: bool

    def __init__(self, voice: Voice, names: Collection[str]) -> None:
        i, we, you = voice.value
        self.pronouns = {
            **dict.fromkeys(("user", *names), ME),
            **dict.fromkeys(en.THIRD_PERSON, THEY),
            **dict.fromkeys(en.FIRST_PERSON, i),
            **dict.fromkeys(en.FIRST_PLURAL, we),
            **dict.fromkeys(en.SECOND_PERSON, you),
        }
        self.who, self.sure, self.is_kin = "", False, False
        self.before: list[str] = []
        self._open()

    def read(self, found: list[Token]) -> list[Word]:
        written = [token.written for token in found] + ["", ""]
        words = []
        for at, token in enumerate(found):
            lower = token.written.lower()
            if self._is_function_word(token, lower):
                self.before.append(lower)
                continue
            self._notice_subject(token, lower, written[at + 1 : at + 3])
            state = (self.who, self.sure, self.first, self.negated, self.asserted)
            words.append(Word(token, lower, tuple(self.before[-8:]), *state))
            self.before, self.first = [], False
            # "My older brother" has not yet reached its noun.
            self.opening &= self.who in (ME, SPEAKER, THEY) and self.owning
            self.owning = False
        return words

    def _open(self) -> None:
        self.opening = self.first = self.asserted = True
        self.negated = self.owning = False

    def _is_function_word(self, token: Token, lower: str) -> bool:
        if who := self.pronouns.get(lower):
            self.owning = lower in en.POSSESSIVES
            self.who, self.sure, self.is_kin, self.first = who, who == SPEAKER, False, True
            self.opening &= lower not in en.SUBJECTS
        elif lower in en.REPORTING or lower in (":", '"', "“"):
            self.who, self.sure, self.is_kin = "", False, False
            self._open()
        elif lower in en.OPENERS:
            self._open()
        elif lower in en.NEGATIONS:
            self.negated = True
        elif lower in en.MODALS:
            self.asserted = False
        elif lower in en.ASKING and self.opening and self.first and self.before[-1:] != ["and"]:
            self.asserted = bool(self.before) and self.before[-1] in self.pronouns
        elif self.opening and self.first and lower in ("the", "it", "this", "there"):
            self.who, self.sure, self.is_kin = "", False, False
        else:
            return not token.term or lower in en.FILLERS
        return True

    def _notice_subject(self, token: Token, lower: str, ahead: list[str]) -> None:
        is_surname = ahead[0].istitle() and token.written.istitle()
        verb = (ahead[1] if is_surname or ahead[0] in en.FILLERS else ahead[0]).lower()
        if kind := en.OTHERS.get(lower):
            if self.is_kin and self.before == ["'s"]:  # "My sister's friend"
                self.who += f" {kind}"
            elif (self.opening and set(self.before).isdisjoint(en.BE - {"'s"})) or ahead[0] == "'s":
                self.who, self.sure, self.is_kin = kind, True, True
        elif self.first and not self.who and self.before[-2:] in (["as", "a"], ["as", "an"]):
            self.who = self.pronouns["i"]
        elif self.opening and self.owning and verb in en.ONLY_PEOPLE:
            self.who, self.sure, self.is_kin = token.term, True, False
        elif self.opening and self.first and not self.owning and token.written.istitle():
            acts = verb not in en.PERSON_VERBS and is_person_verb(verb)
            if (acts or verb in en.BE or verb in en.HAVE) and lower not in en.TITLES:
                self.who, self.sure, self.is_kin = token.term, acts, False


def is_person_verb(word: str) -> bool:
    forms = (word, word.removesuffix("s"), word.removesuffix("d"), word.removesuffix("ed"))
    return not en.PERSON_VERBS.isdisjoint(forms)
