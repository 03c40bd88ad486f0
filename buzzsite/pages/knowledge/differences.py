"""The differences between two versions of a text, word by word."""

import re
from difflib import SequenceMatcher

WORDS = re.compile(r"\w+(?:[-.:/@]\w+)*|\s+|.", re.DOTALL)
# Matching takes quadratic time at best, so a longer changed stretch is shown as replaced whole.
MOST_COMPARED = 400


def differences(before: str, after: str) -> list[tuple[str, str]]:
    """Pieces of text, each marked "same", "removed" or "added"."""
    old, new = WORDS.findall(before), WORDS.findall(after)
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    head, tail = old[:start], old[len(old) - end :]
    old, new = old[start : len(old) - end], new[start : len(new) - end]

    pieces = [("same", head)]
    if max(len(old), len(new)) > MOST_COMPARED:
        pieces += [("removed", old), ("added", new)]
    else:
        for change, i, j, k, m in SequenceMatcher(str.isspace, old, new).get_opcodes():
            same = change == "equal"
            pieces += [("same", old[i:j])] if same else [("removed", old[i:j]), ("added", new[k:m])]
    return [(mark, "".join(words)) for mark, words in [*pieces, ("same", tail)] if words]


def _shared(old: list[str], new: list[str]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((at for at, (one, other) in pairs if one != other), min(len(old), len(new)))
