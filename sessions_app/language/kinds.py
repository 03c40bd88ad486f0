"""Whether a statement is a fact, a preference or an instruction."""

from .commands.grammar import Said
from .gates import is_one_off
from .languages import foreign_kind
from .lexicon import ORDERS, TASTE
from .words import stem


def kind_of(text: str) -> str:
    said = Said.of(text)
    is_conditional = said.opens("<condition>") and is_order(text.partition(",")[2])
    has_no_verb = not (said[:2].has("<own>|me") or said.has("<finite>")) and said.has("<for_you>")
    if is_order(said.without("<for_a_while> ~?").text) or is_conditional or has_no_verb:
        return "instruction"
    tastes = TASTE & {stem(word) for word in said.words if word != "like"} or said.has("<liking>")
    if (said.has("<own>|me") and tastes) or said.opens("<habit>"):
        return "preference"
    return foreign_kind(text) or "fact"


def is_order(text: str) -> bool:
    said = Said.of(text).without('~|"|:')
    rest = said.without("<before_an_order>")
    # In "Deploy window is Tuesday" the first word is a noun.
    opens_with_a_verb = not ORDERS.isdisjoint(rest.words[:1]) and not rest[1:4].has("<finite>")
    return bool(said.opens("always|never, do not, i want you") or opens_with_a_verb)


def is_standing_order(text: str) -> bool:
    """True for "Always answer in French" and "Whenever you write SQL, use CTEs"."""
    said = Said.of(text).without(closing=".|!")
    if " ".join(text.split()[:3]).istitle() and not text.istitle():
        return False  # "Never Let Me Go made me cry."
    if said.opens("whenever, every|any|each time"):
        # "Whenever you need help, just ask" is an offer.
        return not said.has("you need") and is_order(text.partition(",")[2])
    at = said.opens("<always>") or (said.closes("anymore, any more") and said.opens("do not"))
    is_rule = at and len(said) > at + 1 and said.words[at] in ORDERS
    sets_a_manner = said.opens("<setting_a_manner>") and not said.has("that")
    return bool(is_rule or sets_a_manner) and not is_one_off(text)
