"""What the rules answer, and what they share."""

from enum import IntEnum

from ..claims import Claim
from ..lexicon import PROPERTIES, RELATIVES, ROLES
from ..targets import named_by
from ..values import NOUNS
from ..words import content, stem, stems

# These only tie a subject to its value: "staging runs at X" says what "the staging URL is X" does.
LINKS = stems(f"""lives located hosted runs starts begins happens held every environment morning
    afternoon evening night {" ".join(NOUNS.values())}""")
HOW_OFTEN = stems("always usually often ever much again")
HAS_ONE = (PROPERTIES | ROLES) | stems("""wife husband spouse partner mother father salary rent
    rate price total standup retro sync hours extension codename motto""")
DUTIES = stems("own lead manage run head handle maintain approve charge responsible look contact")


class Change(IntEnum):
    NONE = 0
    POSSIBLE = 1  # Likely, if no other memory fits as well.
    LIKELY = 2
    SURE = 3


def verdict(likely: object, *, sure: object = False) -> Change:
    return (Change.SURE if sure else Change.LIKELY) if likely else Change.NONE


def known(claim: Claim) -> frozenset[str]:
    return named_by(" ".join(claim.tokens)).union(claim.gist)


def same_party(new: Claim, old: Claim) -> bool:
    is_ours = (
        old.said.opens("our|my") and new.said.opens("i|we") and old.about.isdisjoint(RELATIVES)
    )
    if purpose(new) and purpose(old) and purpose(new).isdisjoint(purpose(old)):
        return False
    return new.about <= known(old) and bool(is_ours or old.about <= known(new))


def name_stems(claim: Claim) -> set[str]:
    return set(map(stem, claim.names))


def purpose(claim: Claim) -> set[str]:
    rest = next((right for *_, right in claim.said.cuts("for")), None)
    return set(content(list(rest.words))) - {"real"} if rest and not claim.attribute else set()
