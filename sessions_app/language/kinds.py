"""Whether a statement is a fact, a preference or an instruction."""

from .commands.grammar import Said
from .gates import is_one_off
from .languages import foreign_kind
from .lexicon import ORDERS, TASTE
from .words import stem, table, words

_BEFORE_ORDER = table("please always never do not only you should must can just to")
_CONDITIONS = table("when whenever if before after for in")
_FINITE = table("""is are runs goes starts ends moved takes happens lives has uses meets opens
    closes expires renews belongs""")
# "Stop using emojis" corrects a manner, where "Stop running the tests" ends a job.
_MANNERS = table("""using adding including apologising apologizing calling saying asking suggesting
    recommending putting giving starting ending repeating mentioning""")
_REPLIES = table("answers replies responses")
# An order needs no verb: "shorter answers in future".
_TO_AGENT = """answers|replies|responses|emoji|emojis|please|pls, in future, going forward,
    from now on, you _, your _ _"""
# With none of these, an order is for the task in hand.
_STANDS = """always|never|ever|every|everything|anything|whenever|when|unless,
    until|till|anymore|again,
    answers|replies|responses|emoji|emojis|stop|generally|usually|permanently, by default, any more,
    in general|future, going forward, from now|here, as a rule, for the next|rest, with|for me,
    call|address me, refer to me, i want you to, all|any _, in my|your,
    avoid|not suggest|recommend"""
_SELF = table("i my me we our")


def kind_of(text: str) -> str:
    tokens = words(text)
    if _is_order(tokens) or (
        tokens and tokens[0] in _CONDITIONS and is_order(text.partition(",")[2])
    ):
        return "instruction"
    if _SELF.isdisjoint(tokens[:2]) and _FINITE.isdisjoint(tokens) and Said.of(text).has(_TO_AGENT):
        return "instruction"
    if _SELF.intersection(tokens) and TASTE.intersection(map(stem, tokens)):
        return "preference"
    return foreign_kind(text) or "fact"


def is_order(text: str) -> bool:
    return _is_order(words(text))


def is_for_one_task(text: str) -> bool:
    return kind_of(text) == "instruction" and not Said.of(text).has(_STANDS)


def is_standing_order(text: str) -> bool:
    """True for "Always answer in French" and "Whenever you write SQL, use CTEs"."""
    if " ".join(text.split()[:3]).istitle() and not text.istitle():
        return False  # "Never Let Me Go made me cry."
    match words(text):
        case ["always" | "never", verb, _, *_] | ["do", "not", "ever", verb, _, *_]:
            return verb in ORDERS and not is_one_off(text)
        case ["you", "should" | "must", "always" | "never", verb, _, *_]:
            return verb in ORDERS
        case ["stop" | "quit", verb, _, *_]:
            return verb in _MANNERS and not is_one_off(text) and "that" not in words(text)
        case ["do", "not", verb, _, *_, "anymore"] | ["do", "not", verb, _, *_, "any", "more"]:
            return verb in ORDERS
        case ["keep" | "make", *rest] if _REPLIES.intersection(rest[:2]) and rest[0] != "the":
            return not is_one_off(text)
        case ["whenever", *_] | ["every" | "any" | "each", "time", *_]:
            # "Whenever you need help, just ask" is an offer.
            return "you need" not in text and is_order(text.partition(",")[2])
    return False


def _is_order(tokens: list[str]) -> bool:
    if tokens[:3] == ["i", "want", "you"]:
        return True
    if tokens[:1] in (["always"], ["never"]) or tokens[:2] == ["do", "not"]:
        return True
    rest = [word for word in tokens if word not in _BEFORE_ORDER]
    # In "Deploy window is Tuesday" the first word is a noun.
    is_noun = _FINITE.intersection(rest[1:4])
    return bool(rest) and rest[0] in ORDERS and not is_noun
