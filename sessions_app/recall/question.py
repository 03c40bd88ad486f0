"""Works out what a turn is asking about, which is not always what it says. It uses no database."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memories.text.terms import terms
from sessions_app.recall.cut_passages import sentences

# Past this many characters, the model's one vector no longer stands for each part of a message.
LONG = 500
PART = 300
# Someone who pastes a long text asks their question near one of its ends.
END = 2000
# What a match loses for having been found through the turns before.
SECOND_HAND = 0.1

# "Thanks, that's great!", "Good morning", "ok bye"
PLEASANTRIES = frozenset(
    terms(
        "hi hello hey hiya howdy morning afternoon evening night good goodbye bye later see soon "
        "thanks thank thx ty cheers lot much ok okay cool great nice perfect awesome lovely "
        "brilliant wow lol haha welcome sorry worries got sounds helpful appreciate today"
    )
)
# "So what should I try first?", "Any other ideas?", "Yes, go on"
NO_TOPIC = PLEASANTRIES | frozenset(
    terms(
        "try first next else other another idea option suggest suggestion recommend think best "
        "better way thing one go ahead continue yes yeah sure please tell say explain mean help "
        "need want know work start step example detail advice cause fix pick choose use get make "
        "really maybe right wrong long cost take happen instead"
    )
)
# "Is it safe?", "How do I clean those?"
POINTS_BACK = re.compile(
    r"\b(?:it|its|that|this|these|those|them|they|there|he|she|him)\b"
    r"|^\W*(?:and|so|but|what about)\b",
    re.IGNORECASE,
)
ONLY_A_QUESTION_WORD = re.compile(r"\b(?:why|what|which|where|when|who|how(?! are you))\b", re.I)
# "Introduce me", "Write my bio", "Who am I?", "What do you know about me?"
ABOUT_THE_PERSON = re.compile(
    r"\b(?:introduc\w+|describ\w+|present|summari[sz]e|roast|sum)\s+(?:me|myself)\b"
    r"|\b(?:about|of)\s+(?:me|myself)\b|\bwho\s+(?:am\s+i|i\s+am)\b|\bself-intro"
    r"|\b(?:my|me\s+an?)\s+(?:[\w-]+\s+){0,2}(?:bio|biography|profile|cv|r[eé]sum[eé]|intro\w*)\b"
    r"|\b(?:bio|biography|intro\w*|profile|blurb)\s+for\s+(?:me|my)\b",
    re.IGNORECASE,
)
# "What was that library you recommended?", "your earlier suggestion"
ABOUT_THE_ASSISTANT = re.compile(
    r"\b(?:yo)?u(?:'ve|’ve|'d|\s+(?:have|had|were|just|once|\w+ly))?\s+"
    r"(?:\w{2,}[^e\W]ed|said|told|gave|wrote|sent|showed|shown|made|came|found|thought|put|drew)\b"
    r"|\b(?:did|didn't|had)\s+(?:yo)?u\b"
    r"|\byour\s+(?:\w+\s+)?"
    r"(?:suggestion|recommendation|advice|answer|idea|plan|list|tip|draft)s?\b",
    re.IGNORECASE,
)


class Reading(NamedTuple):
    text: str
    handicap: float = 0


def needs_nothing(text: str) -> bool:
    """Whether it is a greeting or thanks, and no more."""
    if len(text) > LONG:
        return False
    words = set(terms(text))
    if not words:
        return not text.strip() or "how are you" in text.lower()
    return words <= PLEASANTRIES and not ONLY_A_QUESTION_WORD.search(text)


def is_vague(text: str) -> bool:
    """Whether it makes sense only after the turns before it."""
    if len(text) > LONG or needs_nothing(text) or is_about_the_person(text):
        return False
    topic = set(terms(text)) - NO_TOPIC
    return not topic or (len(topic) <= 2 and POINTS_BACK.search(text) is not None)


def is_about_the_person(text: str) -> bool:
    return ABOUT_THE_PERSON.search(_ends(text)) is not None


def is_about_the_assistant(text: str) -> bool:
    return ABOUT_THE_ASSISTANT.search(_ends(text)) is not None


def readings(text: str, earlier: Sequence[str] = ()) -> list[Reading]:
    """What to search for, likeliest first. `earlier` holds the turns before it, latest first."""
    if needs_nothing(text):
        return []
    if len(text) > LONG:
        return [Reading(part) for part in dict.fromkeys([*_asides(text), text]) if part]
    if not is_vague(text):
        return [Reading(text)]
    telling = (turn for turn in earlier if not (is_vague(turn) or needs_nothing(turn)))
    topic = next(telling, "")[:PART]
    if not topic:
        return [Reading(text)]
    if set(terms(text)) <= NO_TOPIC:
        return [Reading(topic)]
    return [Reading(text), Reading(f"{topic} {text}", SECOND_HAND)]


def _asides(text: str) -> list[str]:
    """A long message's last question, and what it says on its last and first lines."""
    lines = [line for line in map(str.strip, _ends(text).splitlines()) if line] or [""]
    asking = next((line for line in reversed(lines) if re.search(r"\w[?？؟](?:\s|$)", line)), "")
    up_to_the_question = re.sub(r"(?<=[?？؟])[^?？؟]*$", "", asking)
    first = lines[0] if len(lines[0]) <= PART else ""
    return [_last_words(up_to_the_question), _last_words(lines[-1]), first]


def _last_words(line: str) -> str:
    """Its last sentence, with the one before if it leans on that."""
    *before, last = [span.of(line) for span in sentences(line)] or [""]
    return f"{before[-1]} {last}" if before and is_vague(last) else last


def _ends(text: str) -> str:
    return text if len(text) <= 2 * END else f"{text[:END]}\n{text[-END:]}"
