"""The classes of words that lexicon.toml lists, in the forms in which they are looked up."""

from .words import LEXICON, WORDS, stem, stems, table

LIKING, DISLIKING = stems(WORDS["liking"]), stems(WORDS["disliking"])
TASTE = LIKING | DISLIKING | stems(WORDS["taste"])
RELATIVES, ROLES = stems(WORDS["relatives"]), stems(WORDS["roles"])
WEEKDAYS, MONTHS = table(WORDS["weekdays"]), table(WORDS["months"])
ORDERS, LIGHT = table(WORDS["orders"]), stems(WORDS["light"])
VERBS = table(WORDS["verbs"])
VERBS |= {verb + ending for verb in WORDS["regular_verbs"].split() for ending in ("", "s")}
TOOLS = {kind: stems(names) for kind, names in LEXICON["tools"].items()}
MARKS = {word: mark for mark, listed in LEXICON["marks"].items() for word in listed.split()}
IDIOMS: dict[str, str] = LEXICON["idioms"]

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


def describes(word: str) -> bool:
    """Whether a word in lower case says how something is, and not which one it is."""
    is_adjective = len(word) > 5 and word.endswith(_QUALITY_ENDINGS)
    return is_adjective or word in _STATES or stem(word) in _STATES
