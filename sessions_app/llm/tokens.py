"""Estimates tokens without knowing the model."""

import math

# English runs at about 4 bytes a token. This errs high, to allow for code and other scripts.
BYTES_PER_TOKEN = 3.5
DEFAULT_BUDGET = 2000
CUT = " […]"


def count_tokens(text: str) -> int:
    return math.ceil(len(text.encode()) / BYTES_PER_TOKEN)


def cut_to(text: str, tokens: int) -> str:
    """The text, or as much of its start as fits with a mark that it was cut, or nothing."""
    room = int(tokens * BYTES_PER_TOKEN)
    head = text[: max(room, 0) + 1].encode()
    if len(head) <= room:
        return text
    room -= len(CUT.encode())
    return head[:room].decode(errors="ignore").rstrip() + CUT if room > 0 else ""
