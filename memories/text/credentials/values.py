"""Tells a secret from the other things that may stand where one could."""

import re
from itertools import pairwise
from typing import NamedTuple

QUOTES = "\"'`“”‘’"

# A variable, a mask, a file or an address says where a secret is, not what it is.
STAND_IN = re.compile(
    r"\$[A-Z_]+\}?|\$[{(].*|[<{\[%].*|[*x•.…_-]+|[A-Z]+(?:_[A-Z0-9]+)+|[~.]?/.*|\w+://.*|(?i:your.*)"
    r"|(?:os|process|settings|self|env|request)\..*|\w+\(.*|(?i:1password|oauth2?|2fa|base64)"
    r"|(?i:(?:sha|aes|rs|hs|argon|pbkdf|keepass)-?\d+\w*)|\d+-[a-z]+"
)
# These mix letters with digits too: a date, a ticket, a version, a size, a file, a host, code.
_REFERENCE = re.compile(
    r"\d{1,4}[-/.]\d\d?[-/.]\d.*|[A-Z]{2,10}[-#]\d+|#?[vV]?[\d.,:+-]+[a-zA-Z]{0,10}|@.*"
    r"|.*\.[a-z]{2,5}(?:[:/].*)?|[a-z]+\d{0,3}(?:[_/-][a-z]+\d{0,3})+|.*[(\[=].*"
)


class Secret(NamedTuple):
    name: str
    start: int
    end: int


def is_key(value: str) -> bool:
    if len(value) < 6 or not value.isascii() or STAND_IN.fullmatch(value):
        return False
    is_long = len(value) >= 20 and value.isalnum()
    return is_long or mixes_letters_and_digits(value) or (value.isdigit() and len(value) >= 10)


def is_made_up(value: str) -> bool:
    """Whether it is no word and no reference, as a value with only a weak label must be."""
    if len(value) < 6 or STAND_IN.fullmatch(value):
        return False
    value = value[:64]
    odd = mixes_letters_and_digits(value) or re.search(r"[A-Za-z][@$!#%^&*]+[A-Za-z]", value)
    return is_random(value) or bool(odd and value.isascii() and not _REFERENCE.fullmatch(value))


def is_unmistakable(value: str) -> bool:
    """Whether it looks like a password even at some distance from its label."""
    return is_random(value) or (is_made_up(value) and not set("!@#$%^&*").isdisjoint(value))


def is_random(value: str) -> bool:
    """Whether it changes between capitals, small letters and digits more often than a name does."""
    if len(value) < 8 or not value.isascii() or STAND_IN.fullmatch(value):
        return False
    value = value[:32]
    kinds = [(c.isdigit(), c.isupper()) for c in value if c.isalnum()]
    changes = sum(a != b and (a, b) != ((False, True), (False, False)) for a, b in pairwise(kinds))
    return changes >= max(4, len(value) / 4) and not re.search(r"\.[a-z]{2,5}\b|\d:\d\d", value)


def mixes_letters_and_digits(value: str) -> bool:
    return any(c.isdigit() for c in value) and any(c.isalpha() for c in value)
