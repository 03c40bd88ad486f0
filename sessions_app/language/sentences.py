"""Cut a message into sentences and clauses, each an exact substring of it."""

import re

from memories.text.sentences import sentences as sentences

from .words import phrases, straighten

_ASIDES = phrases("""hi there, hey there, hi, hey, hello, thanks a lot, thanks, thank you,
    ok, okay, oh, ah, um, hmm, well, so, and, but, also, plus, actually, anyway,
    btw, by the way, fyi, just fyi, ps,
    for context, for reference, for the record, for what it's worth, fwiw, just so you know,
    so you know, heads up, honestly, to be honest, tbh, personally, basically, yeah, yep, sorry,
    one more thing, as you know, like i said, as i said, you should know that, you should know,
    i should mention that, i should mention, in case it matters, in case it helps, correction,
    scratch that, (?:small|quick|one) correction, (?:my mistake|my bad|i was wrong|wait)(?=\\W ),
    (?:right )?so the thing is, right so, the thing is, as i mentioned, first thing(?=\\W ), um so,
    for future(?: reference)?(?=\\W? (?:i|my|we)\\b), oops, good morning, great, cool, lol,
    au fait, übrigens, por cierto, bonjour, hola, hallo""")
# Cutting "thanks" alone from "Thanks for the tips" would leave words that read as a statement.
_COURTESY = (
    r"(?:thanks|thank you|sorry) (?:for|to|about)"
    r"(?: (?!(?:but|and|i|remember|forget)\b)[\w']+){1,8}"
)
_OPENING = re.compile(
    rf"(?:[\s,:;!—–*•-]|\d\. |<@\w+>|@[\w.-]++(?! is )|{_COURTESY}|{_ASIDES}(?![-.]\w)"
    r"|(?:no|yes|right|update|note)[,:]|(?:no|yes)(?= s?he\b))*+",
    re.I,
)
_PARTING = phrases("""btw, by the way, fyi, lol, haha, thanks, just so you know,
    (?:if|in case) (?:that|it) (?:matters|helps|makes a difference)(?: for the \\w+)?""")
_CLOSING = re.compile(rf",? {_PARTING}(?=[.!]?$)", re.I)

_SUBJECT = r"(?:I|[Mm]y|[Oo]ur|[Ww]e|i|je|j'\w+|ich|ik)\b"
_REQUEST = phrases("""(?:can|could|would|will) you, please, what(?:'s)?, which, how, where,
    any (?:ideas?|tips|suggestions?|recommendations?), do you, suggest, recommend, give me, find me,
    help me, tell me, show me, can i, should i, is there, are there""")
_JOINT = re.compile(
    rf"(?:,? (?:and|but|et|und|en)(?: also)?|[;,]) (?={_SUBJECT})"
    rf"|(?:[,;:]| ?[—–]| -|,? (?:so|and|but)) (?:so |and |but )?(?={_REQUEST})"
)
# A clause that leans on its neighbour is kept with it.
_LEANS = re.compile(phrases("it, them, they, that, those, one, ones, there, both, too, either"))
_SUBORDINATE = re.compile(phrases("if, when, whenever, because, unless, that, although"), re.I)


def trim(sentence: str) -> str:
    """The sentence without mentions, greetings and asides at its ends."""
    opening = _OPENING.match(straighten(sentence))
    sentence = sentence[opening.end() if opening else 0 :].strip()
    closing = _CLOSING.search(sentence)
    return sentence[: closing.start()] if closing else sentence


def clauses(sentence: str) -> list[str]:
    """The parts of a sentence that can each stand alone."""
    plain, parts, start = straighten(sentence), [], 0
    for joint in _JOINT.finditer(plain):
        left, right = plain[start : joint.start()], plain[joint.end() :]
        is_request = re.match(_REQUEST, right)
        leans = _LEANS.search(right) or _SUBORDINATE.search(left) or " but " in joint[0]
        if joint[0] == ", " and not is_request:  # "For long trips, I take the train" is one clause.
            leans = leans or not re.match(r"(?:I|We) ", left, re.I) or right[:2] not in ("I ", "i ")
        if len(left.split()) >= (2 if is_request else 3) and (is_request or not leans):
            parts.append(sentence[start : joint.start()])
            start = joint.end()
    return [*parts, sentence[start:]]
