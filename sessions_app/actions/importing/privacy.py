"""Finds what a person asked not to be kept, in chats that were held with another assistant."""

import re
from collections.abc import Sequence

from memories.exchange.turns import Turn
from sessions_app.actions.off_record import ASKS
from sessions_app.language.commands.parsing import parse_commands
from sessions_app.models import Role

_KEEP = (
    r"sav|stor|keep|kept|rememb|record|log(?:ged|ging)?\b|memor|retain|persist|track|cache|learn"
    r"|hold|hang on|file|not(?:es?|ed|ing)\b|down\b|profile|know about|database|db\b"
)
_SECRECY = (
    r"the[ -]record|off-record|between (?:us|our|you and|the two)|entre nous|confiden|to yourself"
    r"|incognito|[<#[(]private|[#/[(]otr\b|\botr:|no-?save|#(?:do|no|off)|(?:ears|eyes) only"
    r"|your hat|you to know|no further|no trace|leave this|the word|little secret|the books"
    r"|down low|unrecorded|unsave|pretend|act like"
    r"|never (?:said|heard|saw)|n(?:o|['’])?t (?:hear|see)"
    r"|forget|strike|scrub|memory off|stays here|hush-hush|strictly private"
)
# Reading a message for commands takes a millisecond, and an export has them by the 100,000.
# So only those with the words that every such request has are read.
MAY_ASK = re.compile(
    rf"{_SECRECY}|\b(?:keep|leave|treat)\b[^.\n]{{0,60}}\b(?:private|quiet|secret)\b"
    r"|\b(?:your|from|of|in|into|for|to|pause|disable|off|term)\s+(?:memor|notes|records)"
    r"|\b(?:delete|erase|wipe|discard|purge|remove)\b[^.\n]{0,30}\b(?:after|once|when)"
    r"|(?:n['’]?t|\b(?:not|never|no|nothing|none|stop|without|avoid|skip|refrain|omit|hate))\b"
    rf"[^.\n]{{0,80}}\b(?:{_KEEP})|\b(?:{_KEEP})\w*\s+(?:nothing|(?:things )?again)",
    re.IGNORECASE,
)
FROM_HERE_ON = {"hush_chat", "pause"}
SO_FAR = {"hush_chat", "unsay_chat"}


def off_the_record(turns: Sequence[Turn]) -> set[int]:
    """The indexes of the turns, replies included. The rules are those of a live chat."""
    runs: list[list[int]] = [[]]
    hushed: set[int] = set()
    is_next = is_paused = False
    wiped = 0
    for index, turn in enumerate(turns):
        if turn.role == Role.USER:
            runs.append([])
            commands = parse_commands(turn.content) if MAY_ASK.search(turn.content) else []
            asked = ASKS.intersection(command.action for command in commands)
            if asked or is_next or is_paused:
                hushed.add(len(runs) - 1)
            if "unsay" in asked:
                hushed.add(len(runs) - 2)
            if asked & SO_FAR:
                wiped = len(runs)
            is_next = "hush_next" in asked
            is_paused = bool(asked & FROM_HERE_ON) or (is_paused and "resume" not in asked)
        runs[-1].append(index)
    return {index for run in hushed.union(range(wiped)) for index in runs[run]}
