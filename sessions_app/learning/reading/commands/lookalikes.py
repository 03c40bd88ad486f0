"""Sentences that open as a command does, and ask nothing of memory."""

import re
from itertools import pairwise, takewhile

from ..lexicon import CLASSES, ORDERS, PROPERTIES, TASTE
from ..values import shape_of
from ..words import phrases, stem, stems, table, words

_SINGULAR = table("is was has does")
_AUXILIARIES = _SINGULAR | table("am are were have had do did can will should must may would")
_VERBS = (
    CLASSES["abiding"]
    | CLASSES["past"]
    | TASTE
    | stems(" ".join(ORDERS))
    | stems("need cost expire renew happen last mean matter pay owe meet come arrive sit belong")
)
_SPEAKER = table("i we my our")
_POINTING = table("the a an this that these those all your it last about")
_WORKS = stems("""film movie song album track single book novel poem play musical show series
    episode game band podcast app title line quote slogan phrase idiom rom-com playlist""")
# Left in lower case inside a title.
_MINOR = table("the a an of in on to and by")
_WORK_IN_HAND = stems("""draft pr patch diff snippet code essay email text paragraph sentence
    example case test task question answer reply one step recipe meal""")
_ELSEWHERE = re.compile(
    phrases("(?:above|below)(?! \\W?\\d| the| an?| zero), in your (?:answer|reply|response)")
)


def is_mentioned(following: str) -> bool:
    """Whether the command's word is the sentence's subject: "Forget is an irregular verb"."""
    return not _SINGULAR.isdisjoint(words(following)[:1])


def is_title(following: str) -> bool:
    """Whether the command's word opens a name: "Remember the Titans is my favourite film".

    "Remember Heat is my favourite film" is a command, and so is anything after "remember that".
    """
    typed = following.split()
    name = list(takewhile(lambda word: word[0].isupper() or word in _MINOR, typed))
    said = words(" ".join(typed[len(name) :]))
    if typed[:1] == ["the"] and len(name) == 1:  # Typed without capitals.
        name, said = typed[:2], said[1:]
        return _disagree(name, said) and _names_a_work(said)
    if not name or not said or said[0] not in _AUXILIARIES | CLASSES["past"]:
        return False
    if name[-1].isupper() or _SPEAKER.intersection(words(name[0])):
        return False
    if name[0].lower() in ("the", "me", "you", "us"):
        is_ours = "our" in said or any(map(shape_of, said[:3]))
        is_remark = said[0] in _SINGULAR | {"came"} and not is_ours and _SPEAKER.isdisjoint(said)
        return _disagree(name, said) or _names_a_work(said) or is_remark
    return _names_a_work(said) and said[1] in ("a", "an") and _SPEAKER.isdisjoint(said)


def states_something(text: str) -> bool:
    """False for "the old days" and "your umbrella", which name a thing and say nothing of it."""
    tokens = words(text)
    if (tokens[:1] == ["last"] and "when" in tokens) or tokens[-1:] == ["had"]:
        return False  # "Last summer when the roof leaked", and "the fun we had".
    # A note that is typed in haste has no article and may have no verb: "no onions".
    names_a_thing = _POINTING.intersection(tokens[:1]) or text[:1].isupper() or "'s" in tokens[:2]
    if not names_a_thing or _SPEAKER.intersection(tokens[:2]) or re.search("[:=→,]", text):
        return True
    if PROPERTIES.intersection(tokens[1:2]) and text.split()[-1].istitle():
        return True  # "The name Ottoline."
    if len(tokens) == 2 and text[0].isupper() and text.split()[-1].islower():
        return True  # "Sam cooks."
    return any(
        word in _AUXILIARIES
        or shape_of(word)
        or (at < len(tokens) - 1 and (stem(word) in _VERBS or word.endswith(("s", "ed"))))
        for at, word in enumerate(tokens)
        if at and word != "'s" and tokens[at - 1] not in ("the", "a", "an", "your")
    )


def concerns_work_in_hand(text: str) -> bool:
    """True for "this function is called twice", and not for "this project uses pnpm"."""
    tokens = words(text)
    pointed_at = {stem(b) for a, b in pairwise(tokens) if a == "this"}
    return bool(
        (tokens[:2] == ["this", "is"] and _SPEAKER.isdisjoint(tokens[2:3]))
        or pointed_at & (_WORK_IN_HAND | CLASSES["code"])
        or _ELSEWHERE.search(" ".join(tokens))
        or (tokens[-1:] == ["here"] and _SPEAKER.isdisjoint(tokens))
    )


def _disagree(name: list[str], said: list[str]) -> bool:
    """ "The Titans is": a plural that takes a singular verb is the end of a title."""
    return bool(re.search(r"[^sui]s$", name[-1]) and _SINGULAR.intersection(said[:1]))


def _names_a_work(said: list[str]) -> bool:
    return not _WORKS.isdisjoint(map(stem, said[1:]))
