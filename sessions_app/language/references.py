"""Put a name in place of a pronoun, so that a memory makes sense alone."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from .candidate import Candidate, Turn
from .classifier import is_common
from .commands.grammar import Said
from .lexicon import CLASSES, MARKS, MONTHS, RELATIVES, VERBS, WEEKDAYS
from .second_person import to_second_person
from .words import GRAMMAR, WORDS, is_plural, stem, stems

_DAY = "|".join(f"{day}{end}" for day in range(1, 32) for end in ("", "st", "nd", "rd", "th"))
_DATE = "{0} of? {1}, {1} the? {0}".format(_DAY, "|".join(MONTHS))
_HE, _SHE = "he|his|him", "she|her"
_UNLIKELY = {_SHE: stems(WORDS["male"]), _HE: stems(WORDS["female"])}
_PEOPLE = RELATIVES | CLASSES["role"] | stems(WORDS["other_people"])
_PETS = stems("dog cat puppy kitten pet rabbit horse")
_NO_NAMES = {*GRAMMAR, *WEEKDAYS, *MONTHS, "not"}  # The last has the capital of "Isn't".


class Mention(NamedTuple):
    text: str  # As a memory should put it.
    said: Said
    lead: Said  # The few words before it, and those after.
    rest: Said
    noun: str = ""  # The stem of "sister" in "my sister Ana".
    name: str = ""


def resolve(found: Candidate, earlier: str, before: Sequence[Turn]) -> Candidate | None:
    """`earlier` is the message up to the clause. None if a pronoun stands for nothing known."""
    said = Said.of(found.text)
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
                    cites = tuple(dict.fromkeys(found.cites + ((cited,) if turn.id else ())))
                    whole = replace(found, text=_put(said, len(left), meant.text), cites=cites)
                    return replace(whole, doubt="doubtful" * (several or is_far))
            is_agent = said.has("<changes_a_thing>") and not said.has("<shifted> to")
            return found if is_agent or (left and not pronoun.has("he|she")) else None
    readings = _readings(said, Said.of(earlier[-200:]))
    is_far = len(earlier) > 100 and readings != [found.text]  # A long tale has many things in it.
    doubt = "doubtful" * (len(set(map(str.lower, readings))) > 1 or is_far)
    return replace(found, text=readings[-1], doubt=doubt) if readings else None


def _readings(said: Said, earlier: Said) -> list[str]:
    """With each thing that "it" may be, the likeliest last. Only the same message can say."""
    things = list(_things(earlier))
    things = [thing for thing in things if not thing.said.opens("the")] or things
    if said.opens("it|its|they|their, that|this is") and not said.has("<stands_for_nothing>"):
        # A subject takes up a subject or an object, and not the place where that is.
        # "They" are several, or a firm: never "our cricket". "It" is never "our schools".
        are_several = bool(said.opens("they|their"))
        things = [t for t in things if t.name or is_plural(t.text) == are_several]
        names = [thing.text for thing in things if not thing.lead.closes("<placing>")]
        if said.has("birthday|anniversary"):
            names = [date.text for _, date, _ in earlier.cuts(_DATE)]
        is_wish = said.has("has|have|needs|need to, should|must")  # "It has to be near a bus".
        readings = [_put(said, 0, name) for name in names if not is_wish]
        return readings or ([said.source] if said.equals("<bare_news>") else [])
    for left, pronoun, right in said.cuts("it|that|them|there"):
        is_last = not right or right.opens(".|!|and|now|anymore|every|daily|weekly|too")
        if not is_last or left.has("and|but|because|a|an|the|when|if|~"):
            continue
        if left.closes("allergic|intolerant to"):
            last = Said.of(earlier.without(closing="bc|because|but|and").text.rstrip("?.,"))[-1:]
            things = [Mention(last.text, last, last[:0], last[:0])] if last else []
        place = "in " if pronoun.equals("there") else ""
        # "The" thing is seldom theirs, unless something has become of it: "we sold it".
        if not things or (things[-1].said.opens("the") and MARKS.keys().isdisjoint(left.words)):
            return [said.source] if len(left) > 4 else []
        return [_put(said, len(left), place + things[-1].text)]
    return [said.source]


def introductions(sentence: str) -> Iterator[tuple[str, str]]:
    """ "Ana is my wife", with its evidence, from "a present for my wife Ana"."""
    mentions = list(_mentions(Said.of(sentence)))
    for person in mentions:
        if person.name and person.noun in _PEOPLE and person.said.opens("my|our"):
            whom = person.said.text.rpartition(person.name)[0].rstrip(" ,(")
            verb = "is one of" if is_plural(whom) else "is"
            yield f"{person.name} {verb} {whom[0].lower()}{whom[1:]}", person.said.text
    for first, second in pairwise(mentions):  # "Ana, my wife," and "my wife (Ana)"
        role, named = (first, second) if first.noun else (second, first)
        is_beside = _is_apposed(first, second) and (second.rest.opens("~|.|?") or not second.rest)
        is_role = role.noun in _PEOPLE and not role.name and role.said.opens("my|our")
        if is_beside and is_role and not named.noun:
            start, end = first.said.spans[0][0], second.said.spans[-1][1]
            yield f"{named.name} is {role.text}", sentence[start:end]


def _is_apposed(first: Mention, second: Mention) -> bool:
    return first.rest[:1].text in (",", "(") and first.rest.spans[1:2] == second.said.spans[:1]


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
        lead = mention.lead
        if at and lead.closes("is") and not mention.name:  # "Ana is my manager" is one person.
            continue
        if mention.noun:
            fits = mention.noun in _PEOPLE - _UNLIKELY[pronouns]
        else:  # With no capital, only its place shows that a rare word is a name.
            is_placed = not lead or lead.closes("<before_a_person>, ~|.|!|?") or _acts(mention)
            fits = bool(is_placed or mention.name.istitle()) and not lead.closes("<before_a_place>")
        if fits and not _is_addressed(mention):
            yield mention


def _is_plainly_a_person(mention: Mention) -> bool:
    """A rare word may be a school or a drug, and "the chair" may be furniture."""
    lead = mention.lead
    is_placed = mention.name.istitle() and (not lead or lead.closes("<before_a_person>, is|.|!|?"))
    is_owned = mention.noun and not mention.said.opens("the")
    return bool(is_owned or is_placed or _acts(mention) or lead.closes("<to_a_person>"))


def _is_addressed(mention: Mention) -> bool:
    """Whoever is spoken to is "you", so no pronoun stands for the name in "Thanks, Kim!"."""
    lead, rest = mention.lead, mention.rest
    is_set_off = (not lead or lead.closes("<hailing>|~|.|!|?")) and rest.opens("~|.|!|?")
    is_told = lead.closes("<own> _ _? ~") or rest.opens("~ my|our|the|he|she|it|they|who")
    return bool(is_set_off and not (mention.noun or (is_told and not lead.has("<hailing>"))))


def _acts(mention: Mention) -> bool:
    after = mention.rest.words[:1]
    return mention.said.closes("'s") > 0 or any(w in VERBS or w.endswith("ed") for w in after)


def _things(said: Said) -> Iterator[Mention]:
    """A name is preferred to the description that follows it: "Acme, my main client"."""
    last = None
    for mention in _mentions(said):
        describes = last and mention.noun and _is_apposed(last, mention)
        if not (describes or mention.noun in _PEOPLE - _PETS or _is_addressed(mention)):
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
            text, lead = name if noun in _PEOPLE and name else text, said[: at - len(whole)]
            yield Mention(text, whole, lead[-6:], said[at:][:4], noun, name)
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
    is_said_of = at and said[at - 1 : at].equals("<copula>|<very>") and not written.istitle()
    return not (is_common(word) or is_said_of or word.endswith(("ing", "ed", "ly")))
