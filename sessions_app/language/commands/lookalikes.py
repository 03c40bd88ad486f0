"""Sentences that open as a command does, and ask nothing of memory."""

from itertools import takewhile

from ..values import shape_of
from .command import OWN
from .facts import verb_at
from .grammar import Said

_WORKS = """film|movie|song|album|track|single|book|novel|poem|play|musical|show|series|episode,
    game|band|podcast|app|title|line|quote|slogan|phrase|idiom|rom-com|playlist"""
_WORK_IN_HAND = """this draft|pr|patch|diff|snippet|code|essay|email|text|paragraph|sentence,
    this example|case|test|task|question|answer|reply|one|step|recipe|meal|function|component,
    this script|class|variable|array|list|table|column|loop|query|method|module|string|object,
    this form|button|page|file|line|output|input, in your answer|reply|response,
    the _ above|below"""


def is_title(rest: Said) -> bool:
    """ "Remember the Titans is a film" and "Forget is a verb", but not "Remember Heat is my…"."""
    name = list(
        takewhile(lambda word: word[0].isupper() or word in ("the", "by", "of"), rest.text.split())
    )
    said = rest[2 if name == ["the"] else len(name) :]
    if not said.opens("is|was|has|does|came") or rest.opens(OWN) or "".join(name[-1:]).isupper():
        return False
    if len(said) == len(rest):
        return True
    if rest.opens("the|me|you|us"):
        last = rest.words[len(rest) - len(said) - 1]
        is_plural = last.endswith("s") and not last.endswith(("ss", "us", "is"))
        is_ours = said.has(OWN) or any(map(shape_of, said.words[:3]))
        return said.has(_WORKS) if name == ["the"] or is_ours else is_plural or not is_ours
    return said.has(_WORKS) and said.opens("is|was a|an") > 0 and not said.has(OWN)


def states_something(said: Said) -> bool:
    """False for "the old days" and "your umbrella", which name a thing and say nothing of it."""
    if (said.opens("last") and said.has("when")) or said.closes("had"):
        return False  # "Last summer when the roof leaked", and "the fun we had".
    # A note that is typed in haste has no article and may have no verb: "no onions".
    is_named = said.opens("the|a|an|this|that|these|those|all|your|it|last|about") or said[:2].has(
        "'s"
    )
    if not (is_named or said.text[:1].isupper()) or said[:2].has(OWN) or said.has(":|=|→|~"):
        return True
    inner = said.words[1 + bool(is_named) : -1 if is_named or len(said) > 2 else None]
    has_verb = verb_at(said) or any(word.endswith(("s", "ed")) and word != "'s" for word in inner)
    is_label = said.opens("the name|number|code|word|address|date _")
    return bool(has_verb or is_label) or any(map(shape_of, said.words[1:]))


def concerns_work_in_hand(said: Said) -> bool:
    """True for "this function is called twice", and not for "this project uses pnpm"."""
    points = said.opens("this is") or said.closes("here|above|below")
    return said.has(_WORK_IN_HAND) or (bool(points) and not said.has(OWN))
