"""What sort of word a word is: by the classes that lexicon.toml lists, or by its shape."""

import re

from .words import LEXICON, WORDS, stem, stems, table

_ENDS = ("", "s")
LIKING, DISLIKING = stems(WORDS["liking"]), stems(WORDS["disliking"])
TASTE = LIKING | DISLIKING | stems(WORDS["taste"])
RELATIVES, ROLES = stems(WORDS["relatives"]), stems(WORDS["roles"])
WEEKDAYS, MONTHS = table(WORDS["weekdays"]), table(WORDS["months"])
ORDERS, LIGHT = table(WORDS["orders"]), stems(WORDS["light"])
PLAIN_VERBS = table(WORDS["verbs"]) | {v + s for v in WORDS["regular_verbs"].split() for s in _ENDS}
VERBS = PLAIN_VERBS | {verb + s for verb in WORDS["loose_verbs"].split() for s in _ENDS}
TOOLS = {kind: stems(names) for kind, names in LEXICON["tools"].items()}
MARKS = {word: mark for mark, listed in LEXICON["marks"].items() for word in listed.split()}

_LISTED = {name: table(listed) | stems(listed) for name, listed in LEXICON["classes"].items()}
CLASSES = {
    **{name: _LISTED[name] for name in ("conviction", "wish")},  # These outrank "taste".
    "taste": TASTE,
    "relative": RELATIVES,
    "role": ROLES | stems(WORDS["occupations"]),
    "nationality": table(WORDS["nationalities"]),
} | _LISTED
_ROWS = LEXICON["topics"] | {kind: f"{kind} | {names}" for kind, names in LEXICON["tools"].items()}
_ROWS["occupation"] = f"job occupation profession | {WORDS['occupations']}"
# Every word of each topic, and those that are its values.
TOPICS = {name: stems(row.replace("|", "")) for name, row in _ROWS.items()}
VALUES = {name: stems(row.partition("|")[2]) for name, row in _ROWS.items()}

_STATES = (CLASSES["mood"] | CLASSES["trouble"] | table(WORDS["qualities"])) - {"red", "green"}
_QUALITY_ENDINGS = ("ing", "ed", "ful", "less", "ous", "ive", "able", "ible", "ly", "ic", "ier")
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


def describes(word: str) -> bool:
    """Whether a word in lower case says how something is, and not which one it is."""
    is_adjective = len(word) > 5 and word.endswith(_QUALITY_ENDINGS)
    return is_adjective or word in _STATES or stem(word) in _STATES
