"""The shapes of values: a time is replaced by a time, and a host by a host."""

import re

from .lexicon import MONTHS, WEEKDAYS

_SHAPES = {
    "time": r"\d{1,2}(?:[:h]\d\d(?:[ap]m)?|(?:\.\d\d)?[ap]m|h)|noon|midnight",
    "date": rf"\d{{4}}-\d\d-\d\d|\d{{1,2}}(?:st|nd|rd|th)|{'|'.join(sorted(MONTHS - {'may'}))}",
    "weekday": rf"(?:{'|'.join(sorted(WEEKDAYS))})s?",
    "number": r"[$€£v-]?\d[\d.,]*[a-z%]{0,3}|two|three|four|five|six|seven|eight|nine|ten",
    "email": r"[^@\s]+@[^@\s]+",
    "host": r"\w+://.+|(?:[\w-]+\.)+[a-z]{2,}(?:[:/].*)?|(?:[a-z][\w-]*|(?:\d+\.){3}\d+):\d+",
    "path": r"[\w.-]*(?:/[\w.-]+)+",
    "channel": r"#[a-z][\w-]*",
}
_SHAPE = re.compile("|".join(f"(?P<{name}>{shape})" for name, shape in _SHAPES.items()))


def shape_of(word: str) -> str:
    """The kind of value that a lower-case word is, or "" for an ordinary word."""
    found = _SHAPE.fullmatch(word) if len(word) < 300 else None
    return (found.lastgroup or "") if found else ""
