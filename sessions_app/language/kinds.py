"""Whether a statement is a fact, a preference or an instruction."""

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
_SELF = table("i my me we our")


def kind_of(text: str) -> str:
    tokens = words(text)
    if _is_order(tokens) or (
        tokens and tokens[0] in _CONDITIONS and is_order(text.partition(",")[2])
    ):
        return "instruction"
    if _SELF.intersection(tokens) and TASTE.intersection(map(stem, tokens)):
        return "preference"
    return foreign_kind(text) or "fact"


def is_order(text: str) -> bool:
    return _is_order(words(text))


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
