"""Sentences that open as a command does, and ask nothing of memory."""

from itertools import takewhile

from ..gates import is_one_off
from ..kinds import kind_of
from ..lexicon import shape_of
from ..words import is_plural
from .facts import verb_at
from .grammar import Said


def is_other_talk(verb: Said, told: Said, text: Said) -> bool:
    """`told` is what follows "Remember", "Note" or the like, and `text` is that less "that"."""
    if not told.source[verb.spans[-1][1]].isspace() and not told.text.startswith(","):
        return told.text[0] in "(-"  # "remember() returns".
    if verb.opens("make|keep a? mental? note, remembered") and not verb.closes("of"):
        return not told.opens("that|this|<own>")  # "Make a note in the changelog".
    if verb.opens("note, take note"):  # It opens any remark.
        gives_value = verb_at(text) and (shape_of(text.words[-1]) or not text.text.islower())
        lasts = text.opens("<own>") or gives_value or text.has("always|never|every")
        if is_one_off(text.text) or not lasts:
            return True
    if text.opens("<reminiscing>"):
        return not text[2:].has("~|:") and not text.opens("me as")
    if text.opens("to"):
        return is_one_off(text.text) or concerns_work_in_hand(text) or _is_errand(verb, text)
    if verb.equals("<attention>") and (concerns_work_in_hand(text) or text.has("<progress>")):
        return True
    if told.opens("that"):  # Whatever follows is saved, unless "that" points: "that guy from Acme".
        return text[1:].opens("from|at|in|with|who|where|we|i|you") > 0 and not _states(told)
    is_control = text[:2].has("<control>") and not text.opens("<own>|the")
    is_idle = not told.opens("~") and (is_title(text) or not _states(text))
    is_passing = concerns_work_in_hand(text) or text.equals("<conversation>")
    return (is_control or is_idle or is_passing) and kind_of(text.text) != "instruction"


def is_title(rest: Said) -> bool:
    """ "Remember the Titans is a film" and "Forget is a verb", but not "Remember Heat is my…"."""
    name = list(takewhile(lambda w: w[0].isupper() or w in ("the", "by", "of"), rest.text.split()))
    said = rest[2 if name == ["the"] else len(name) :]
    is_acronym = "".join(name[-1:]).isupper()
    if not said.opens("is|was|has|does|came") or rest.opens("<own>") or is_acronym:
        return False
    is_art = said.has("<work_of_art>")
    if not rest.opens("the|me|you|us"):
        return said == rest or (is_art and said.opens("is|was a|an") > 0 and not said.has("<own>"))
    last = rest.words[len(rest) - len(said) - 1]
    is_ours = said.has("<own>") or any(map(shape_of, said.words[:3]))
    return is_art if name == ["the"] or is_ours else is_plural(last) or not is_ours


def concerns_work_in_hand(said: Said) -> bool:
    """True for "this function is called twice", and not for "this project uses pnpm"."""
    points = said.opens("this is, it is|has|needs|should|must") or said.closes("here|above|below")
    return said.has("<work_in_hand>") or (bool(points) and not said.has("<own>"))


def _is_errand(verb: Said, text: Said) -> bool:
    """ "To attach the file" is said of one file, and "to use tabs" of all."""
    is_single = len(text) < 3 or text.opens("to <errand>, to _ the|this|that|it|him|her|them")
    is_placed = verb.has("not forget") and text.closes("to|in|into|from|at the|this _")
    return bool(is_placed or (is_single and not text.has("in"))) and not text.has("<recurring>")


def _states(said: Said) -> bool:
    """False for "the old days" and "the fun we had", which name a thing and say nothing of it."""
    is_recalled = said.opens("the|that _ _? who|we|i|you") or said.words[0].endswith("ing")
    if said.closes("had") or (is_recalled and not (verb_at(said) or said.has("<copula>|:"))):
        return False
    # A note that is typed in haste has no article and may have no verb: "no onions".
    is_named = said.opens("the|a|an|this|that|these|those|all|your|it|last|about") > 0
    is_named |= said[:2].has("'s")
    if not (is_named or said.text[:1].isupper()) or said[:2].has("<own>") or said.has(":|=|→|~"):
        return True
    inner = said.words[1 + is_named : -1 if is_named or len(said) > 2 else None]
    has_verb = verb_at(said) or any(word.endswith(("s", "ed")) and word != "'s" for word in inner)
    is_label = said.opens("the name|number|code|word|address|date _")
    return bool(has_verb or is_label) or any(map(shape_of, said.words[1:]))
