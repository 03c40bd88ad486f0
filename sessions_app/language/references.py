"""Put a name in place of a pronoun, so that a memory makes sense alone."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from .candidate import Turn
from .classifier import is_common
from .commands.grammar import Said
from .lexicon import CLASSES, MARKS, MONTHS, RELATIVES, VERBS, WEEKDAYS
from .second_person import to_second_person
from .words import COPULAS, GRAMMAR, WORDS, stem, stems

_HE, _SHE = "he|his|him", "she|her"
_UNLIKELY = {_SHE: stems(WORDS["male"]), _HE: stems(WORDS["female"])}
_PEOPLE = RELATIVES | CLASSES["role"] | stems(WORDS["other_people"])
_PETS = stems("dog cat puppy kitten pet rabbit horse")
_NO_NAMES = {*GRAMMAR, *WEEKDAYS, *MONTHS, "not"}  # The last has the capital of "Isn't".


class Mention(NamedTuple):
    text: str  # As a memory should put it.
    said: Said
    noun: str = ""  # The stem of "sister" in "my sister Ana".
    name: str = ""


class Resolved(NamedTuple):
    text: str
    cites: tuple[Turn, ...] = ()
    guessed: bool = False


def resolve(clause: str, earlier: str, before: Sequence[Turn]) -> Resolved | None:
    """`earlier` is the message up to the clause. None if a pronoun stands for nothing known."""
    said = Said.of(clause)
    for pronouns in (_HE, _SHE):
        for left, pronoun, _ in said.cuts(pronouns):
            if any(_people(left, pronouns)) or (left and not left.has("i|we") and len(left) > 3):
                break
            for back, turn in enumerate((Turn("user", earlier), *reversed(before))):
                asks, text = turn.role == "assistant", turn.text[-400:]
                text = to_second_person(text) if asks else text
                if people := list(_people(Said.of(text), pronouns)):
                    plain = list(filter(_is_plainly_a_person, people))
                    meant = (plain or people)[-1]
                    cited = turn if asks else Turn(turn.role, meant.said.text, turn.id)
                    several = len({person.text.lower() for person in plain or people}) > 1
                    # A bare name shows no sex, and the talk has moved on since.
                    is_far = back > 2 * bool(plain) and not meant.noun
                    whole = _put(said, len(left), meant.text)
                    return Resolved(whole, (cited,) if turn.id else (), several or is_far)
            is_agent = said.has("<changes_a_thing>") and not said.has("<shifted> to")
            return Resolved(clause) if is_agent or (left and not pronoun.has("he|she")) else None
    return _resolve_thing(said, Said.of(earlier[-200:]))


def _resolve_thing(said: Said, earlier: Said) -> Resolved | None:
    """Only the same message can say what "it" is."""
    things = list(_things(earlier))
    things = [thing for thing in things if not thing.said.opens("the")] or things
    if said.opens("it|its|they|their, that|this is") and not said.has("<stands_for_nothing>"):
        # A subject takes up a subject or an object, and not the place where that is.
        # "They" are several, or a firm: never "our cricket".
        things = [t for t in things if t.name or t.text[-1] == "s" or not said.opens("they|their")]
        names = [thing.text for thing in things if not _lead(thing).closes("<placing>")]
        if said.has("birthday|anniversary"):
            names = list(_dates(earlier))
        if said.opens("their") and not names:
            return Resolved(f"the {said[1:].text}")
        is_wish = said.has("has|have|needs|need to, should|must")  # "It has to be near a bus".
        several = len(set(map(str.lower, names))) > 1
        return Resolved(_put(said, 0, names[-1]), (), several) if names and not is_wish else None
    for left, pronoun, right in said.cuts("it|that|them|there"):
        is_last = not right or right.opens(".|!|and|now|anymore|every|daily|weekly|too")
        if not is_last or left.has("and|but|because|a|an|the|when|if|~"):
            continue
        if left.closes("allergic|intolerant to"):
            last = Said.of(earlier.without(closing="bc|because|but|and").text.rstrip("?.,"))[-1:]
            things = [Mention(last.text, last)] if last else []
        place = "in " if pronoun.equals("there") else ""
        # "The" thing is seldom theirs, unless something has become of it: "we sold it".
        if not things or (things[-1].said.opens("the") and MARKS.keys().isdisjoint(left.words)):
            return Resolved(said.source) if len(left) > 4 else None
        return Resolved(_put(said, len(left), place + things[-1].text))
    return Resolved(said.source)


def _dates(said: Said) -> Iterator[str]:
    for left, month, right in said.cuts(f"of? {'|'.join(MONTHS)} the?"):
        day, day_after = left[-1:].text, right[:1].text
        if day[:1].isdigit() or day_after[:1].isdigit():
            yield f"{day} {month.text}" if day[:1].isdigit() else f"{month.text} {day_after}"


def introductions(sentence: str) -> Iterator[tuple[str, str]]:
    """ "Ana is my wife", with its evidence, from "a present for my wife Ana"."""
    mentions = list(_mentions(Said.of(sentence)))
    for person in mentions:
        if person.name and person.noun in _PEOPLE and person.said.opens("my|our"):
            whom = person.said.text.rpartition(person.name)[0].rstrip(" ,(")
            yield f"{person.name} is {whom[0].lower()}{whom[1:]}", person.said.text
    for first, second in pairwise(mentions):  # "Ana, my wife," and "my wife (Ana)"
        role, named = (first, second) if first.noun else (second, first)
        end = second.said.spans[-1][1]
        is_beside = _gap(first, second) in (",", "(") and sentence[end : end + 1] in ",).?"
        is_role = role.noun in _PEOPLE and not role.name and role.said.opens("my|our")
        if is_beside and is_role and not named.noun:
            yield f"{named.name} is {role.text}", sentence[first.said.spans[0][0] : end]


def belongings(sentence: str) -> Iterator[tuple[str, str]]:
    """ "I have a Honda Jazz", with its evidence, from "which oil for my Honda Jazz"."""
    for thing in _mentions(Said.of(sentence)):
        owned = thing.said[1:]
        if thing.said.opens("my _") and thing.noun not in _PEOPLE and not owned.opens("old"):
            if thing.noun in CLASSES["health"]:
                yield f"I have {owned.text}", thing.said.text
            elif thing.name or owned.has("year|month old"):
                article = "an" if owned.text[0].lower() in "aeiou8" else "a"
                yield f"I have {article} {owned.text}", thing.said.text


def _gap(first: Mention, second: Mention) -> str:
    return first.said.source[first.said.spans[-1][1] : second.said.spans[0][0]].strip()


def _put(said: Said, at: int, name: str) -> str:
    """The clause with the name in place of the word at `at`, and of a verb that is part of it."""
    start, end = said.spans[at]
    word, verb = said.words[at], ""
    follows = said[at + 1 : at + 2]
    is_owned = any(after.isalpha() and after not in GRAMMAR for after in follows.words)
    if word in ("his", "their") or (word == "her" and is_owned):
        verb = "'s"
    elif word == "its" or follows.spans == ((start, end),):
        verb = f" {follows.words[0] if follows.spans == ((start, end),) else 'is'}"
        verb = " has" if said[at:][:3].has("got|been|gone") else verb.replace(" are", " is")
    return f"{said.source[:start]}{name}{verb}{said.source[end:]}"


def _people(said: Said, pronouns: str) -> Iterator[Mention]:
    for at, mention in enumerate(_mentions(said)):
        lead = _lead(mention)
        if at and lead.closes("is") and not mention.name:  # "Ana is my manager" is one person.
            continue
        if mention.noun:
            fits = mention.noun in _PEOPLE - _UNLIKELY[pronouns]
        else:  # With no capital, only its place shows that a rare word is a name.
            is_placed = not lead or lead.closes("<before_a_person>, ~|.|!|?") or _acts(mention)
            fits = bool(is_placed or mention.name.istitle()) and not lead.closes("<before_a_place>")
        if fits:
            yield mention


def _is_plainly_a_person(mention: Mention) -> bool:
    """A rare word may be a school or a drug, and "the chair" may be furniture."""
    lead = _lead(mention)
    is_placed = mention.name.istitle() and (not lead or lead.closes("<before_a_person>, is|.|!|?"))
    is_owned = mention.noun and not mention.said.opens("the")
    return bool(is_owned or is_placed or _acts(mention) or lead.closes("<to_a_person>"))


def _acts(mention: Mention) -> bool:
    after = Said.of(mention.said.source[mention.said.spans[-1][1] :][:20]).words[:1]
    return mention.said.closes("'s") > 0 or any(w in VERBS or w.endswith("ed") for w in after)


def _lead(mention: Mention) -> Said:
    return Said.of(mention.said.source[: mention.said.spans[0][0]][-30:])


def _things(said: Said) -> Iterator[Mention]:
    """A name is preferred to the description that follows it: "Acme, my main client"."""
    last = None
    for mention in _mentions(said):
        describes = last and mention.noun and _gap(last, mention) == ","
        if not describes and mention.noun not in _PEOPLE - _PETS:
            yield (last := mention)


def _mentions(said: Said) -> Iterator[Mention]:
    """Each "my old van", "my sister Ana", "mum" and "Ana Lopez", in order."""
    at = 0
    while at < len(said):
        start = at = at + (owned := said[at:].opens("<owned>"))
        while owned and at < min(start + 3, len(said)) and _is_noun(said, at, first=at == start):
            at += 1
        if not owned and stem(said.words[at]) in _PEOPLE:
            at += not at or bool(said[:at].closes("new|for|.|!|?|~"))
        noun = stem(said.words[at - 1]) if at > start else ""
        described = at = at + (said[at:].opens("in law") if noun else 0)
        at += said[at:].opens("<title> .?") if said[at:].opens("<title> _") else 0
        last = min(at + 2, len(said))
        while at < last and _is_name(said, at):
            at += 1
        # "Maple & Finch" is one name, though each is an everyday word.
        joined = at + (at == start)
        at = joined + 2 if said[joined:].opens("& _") else at
        if at > start:
            name, whole = _bare(said[described:at]), said[start - bool(owned) : at]
            owner = whole.words[0] if whole.opens("my|our|the") else "my"
            text = f"{owner} {_bare(said[start:at])}" if owned or noun else name
            yield Mention(name if noun in _PEOPLE and name else text, whole, noun, name)
        at += at == start and not owned


def _bare(said: Said) -> str:
    return said.text.removesuffix("'s").removesuffix("’s")


def _is_noun(said: Said, at: int, *, first: bool) -> bool:
    word = said.words[at]
    if not first and (stem(said.words[at - 1]) in _PEOPLE or word in VERBS):
        return False
    return word[0].isalnum() and word not in GRAMMAR and (first or not _is_name(said, at))


def _is_name(said: Said, at: int) -> bool:
    word, written = said.words[at], said[at : at + 1].text
    if not word.isalpha() or word in _NO_NAMES or len(word) < 3:
        return False
    if written[0].isupper() and at and said.words[at - 1][0].isalnum() and not written.isupper():
        return True
    is_said_of = at and said.words[at - 1] in COPULAS and not written.istitle()
    return not (is_common(word) or is_said_of or word.endswith(("ing", "ed", "ly")))
