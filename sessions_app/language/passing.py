"""English sentences whose grammar shows that they are about the moment, or about nobody."""

import re

from .kinds import kind_of
from .lexicon import CLASSES, TASTE
from .words import phrases, stem, stems, table, words

_SPEAKER = table("i me my mine we us our")
_ABIDING = TASTE | CLASSES["health"] | stems("always never only every usually")
_DATED = re.compile(r"\b(?:next (?:week|month|year|\w+day)|in \w+ (?:weeks|months|years))\b")
# Saved without the conversation, a sentence that opens with one of these is about nobody.
_DANGLING = table("he she they it this that these those there here you your")
# "He is my rock" has a speaker in it, and still does not say who.
_SOMEBODY = table("he she they his her their")

_STANDING = re.compile(
    phrases("""always, never, ever, every\\w*, whenever, when, by default, in general, unless,
        any ?more, again, (?:call|address) me, refer to me, stop \\w+ing, i want you to, only,
        in (?:my|your) \\w+s, answers, replies, responses, all (?:my|your|our),
        (?:do not|avoid) (?:suggest|recommend)""")
)
_ERRAND = re.compile(
    r"(?:i|we) "
    + phrases("""(?:am|are) in (?:need of|the (?:market|mood) for),
    (?:am|are) about to, will be, (?:need|have|want) to, would (?:like|love) to,
    need .* by""")
)
_UNDER_WAY = re.compile(
    r"(?:i|we|(?:my|our|the)(?: \S+){1,2}) (?:am|is|are) (?:not )?"
    r"(?!(?:staging|billing|marketing|engineering|spring)$)\w{2,}ing\b"
)
_TAKES_MONTHS = re.compile(
    phrases("""learning, studying, training, saving, moving, relocating, building, preparing,
        living, expecting, raising, teaching, retiring, willing, unwilling, recovering, pursuing,
        majoring, migrating, getting married, using \\S+(?: \\S+)? (?:for|as),
        working on an? \\w+ (?:called|named), working (?:as|at|for|remotely|towards?),
        (?:writing|doing) (?:an?|my) (?:novel|book|thesis|phd|master|degree|mba), starting (?:at|a),
        (?:hobby|hobbies|passion|sport|favorite \\w+|job|name) (?:is|are)""")
)
_HAPPENED = re.compile(r"(?:i|we) (?:just |finally |also )?(\w+[^e]ed|bought|met|took|ate)\b")
_LEAVES_A_MARK = re.compile(
    phrases("""replaced \\w+ with,
        (?:moved|relocated|switched|migrated|upgraded|changed) (?:back )?(?:to|from|our|my),
        (?:stopped|started) \\w+ing, started (?:at|as|a new), joined, graduated, studied, majored,
        adopted, retired, married, founded, decided, agreed, turned \\d+, signed, used to, lived,
        worked (?:at|as|for), trained, served, renamed, bought an? (?:house|flat|home|car),
        inherited, qualified, [ei]m?migrated, dropped support, in (?:19|20)\\d\\d,
        as a (?:child|kid|teenager), years ago""")
)


def is_passing(sentence: str) -> bool:
    tokens = words(sentence)
    if len(tokens) < 2:
        return True
    plain = " ".join(tokens)
    if kind_of(sentence) == "instruction":
        return not _STANDING.search(plain)
    if tokens[0] in _SOMEBODY or (_SPEAKER.isdisjoint(tokens) and _is_about_nobody(tokens)):
        return True
    if _ABIDING.intersection(map(stem, tokens[3:])) or _DATED.search(plain):
        return False
    return bool(
        _ERRAND.match(plain)
        or (_UNDER_WAY.match(plain) and not _TAKES_MONTHS.search(plain))
        or (_HAPPENED.match(plain) and not _LEAVES_A_MARK.search(plain))
    )


def _is_about_nobody(tokens: list[str]) -> bool:
    is_gauge = any(word.endswith("%") for word in tokens) and "at" in tokens
    dangles = tokens[0] in _DANGLING and tokens[1] not in ("project", "team", "channel", "repo")
    return is_gauge or dangles
