"""Where the sentences of typed prose end.

Passages and fingerprints cut text in their own ways, since what is stored depends on their cuts.
"""

import re
from collections.abc import Iterator

# Stands in for a character that is not to be read. A run of them may be a whole sentence.
HIDDEN = "\ufffc"

_ABBREVIATIONS = ("e.g", "i.e", "vs", "Dr", "Mr", "Mrs", "Ms", "St", "Prof", "approx", "z.B")
_NOT_ABBREVIATED = "".join(
    rf"(?<!\b{re.escape(short)})" for short in (*_ABBREVIATIONS, "dr", "mr", "mrs")
)
_END = re.compile(
    rf"(?=[.!?]){_NOT_ABBREVIATED}(?<![ .][A-Z](?=\.))(?<![.!?])[.!?]++[\"”')]?(?=\s|$)"
    rf"(?<![ap]\.m\.(?= [a-z]))|[。！？]++|\n|{HIDDEN}(?= [A-Z](?!\w* {HIDDEN}))"
)


def sentences(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence."""
    start = 0
    for end in _END.finditer(text):
        if text[start : end.end()].strip():
            yield start, end.end()
        start = end.end()
    if text[start:].strip():
        yield start, len(text)
