"""Forms of sentence that never state something lasting, whatever they are about."""

import re

from .sentences import clauses, sentences, trim
from .words import phrases, words

_QUESTION = re.compile(
    r"(?:what|which|who|where|why|how|when) (?:is|are|was|were|do|does|did|can|should|would|will"
    r"|about|to|many|much|time)\b|(?:is|are|was|were|does|did|can|could|should|would|will|shall"
    r"|has|any|anyone)\b(?! not\b)|(?:do|have|am) (?:you|i|we|they)\b"
)
# "Which branch do we use", and not "What we use is the branch".
_QUESTION_WITH_A_NOUN = re.compile(
    r"(?:what|which|whose|how) (?!(?:i|we|you|they|my|our)\b)(?:\w+ ){1,3}"
    r"(?:do|does|did|can|could|should|would|will|am|are|have) (?:i|we|you|they|he|she|it)\b"
)
_QUESTION_WORD = re.compile(r"(?:what|which|who|whose|where|why|how) (?!(?:i|we|my|our)\b)")
_PASSING = re.compile(
    phrases("""today, tonight, right now, at the moment, atm, for now, this time, just now,
        this (?:morning|afternoon|evening|once), earlier(?! than), so far, asap, brb, by eod,
        while i was, in a (?:sec|second|minute|moment|bit), (?:minutes?|hours?) ago, for this one,
        last night, in (?:\\d+|five|ten|an?|a few) (?:mins?|minutes?|hours?), for the moment,
        aujourd hui, ce soir, ce matin, heute, gerade, hoy, ahora mismo, oggi, stasera, hoje,
        vandaag""")
    + "|今 [天日晚夜]"
)
_SOON = re.compile(phrases("tomorrow, later, yesterday, (?:by|this) \\w+day, this week(?:end)?"))
_SUPPOSING = re.compile(
    "^"
    + phrases("""if(?! possible), unless, suppose, supposing, imagine, pretend, assume, assuming,
        what if, let us, say, maybe, perhaps, i wish, i hope, i wonder, hopefully, in theory,
        act as, you are""")
    + "|"
    + phrases("""hypothetically, if i (?:were|was|had|could|won|lived|ever), if we (?:were|had),
        (?:i|we) (?:might|may), (?:am|are|was|been) (?:thinking|considering|wondering), not sure,
        would have, some ?day, one day(?! a), one of these days, i (?:think|guess)$, just kidding,
        jk, i bet, ^(?:for example )?we could, i doubt,
        yeah right, said no one, in my (?:story|novel|dream)""")
)
_FICTION = re.compile(
    r"(?:let us |please |(?:can|could) you )?"
    + phrases("""pretend, imagine, suppose, hypothetically, role-?play, say (?:i|we),
        (?:translate|proofread|rewrite|rephrase|rate) (?:this|my|the following),
        (?:write|draft|tell me|make up) an? (?:\\w+ )?\\w+ (?:where|in which|saying)""")
)
_SARCASM = re.compile(
    r"^\W*(?:oh,? (?:great|wonderful|joy|lovely|fantastic|perfect|sure)|(?:yeah|sure),? because)\b"
    r"|🙄|🙃| /s\W*$",
    re.I,
)
_RETRACTION = phrases("""(?:just|only) (?:kidding|joking), jk, actually\\W+no, no\\W+wait,
    (?:wait|actually)\\W+(?:don['’]?t|keep it)""")
_TAKEN_BACK = re.compile(rf"\s*{_RETRACTION}(?: ?[,.!\n]|$)", re.I)
_HEARSAY = re.compile(
    phrases("""said, says, told (?:me|us), wrote, claims, claimed, thinks, according to,
        apparently, i heard, i read that, rumou?r""")
)
_MILESTONE = re.compile(
    r"i " + phrases("started (?:at|as|a new), moved to, turned \\d+, adopted, graduated, retired")
)
_CODE = re.compile(r"[{}]|==|=>|\w\(\)|&&|\|\||\w=\S| = ")


def is_question(sentence: str) -> bool:
    asks = sentence.rstrip("!.) ").endswith(("?", "？", "吗", "ですか", "ますか"))
    plain = " ".join(words(sentence))
    opens = _QUESTION.match(plain) or _QUESTION_WITH_A_NOUN.match(plain)
    return asks or sentence.startswith("¿") or bool(opens)


def shares_the_question(clause: str, sentence: str) -> bool:
    """True for the first half of "Who owns billing, and where is it?", which has no mark."""
    return sentence.endswith("?") and bool(_QUESTION_WORD.match(" ".join(words(clause))))


def is_one_off(sentence: str) -> bool:
    """True when the sentence is tied to the next or last few hours or days."""
    plain = " ".join(words(sentence))
    return bool(_PASSING.search(plain) or _SOON.search(plain))


def cannot_last(sentence: str) -> bool:
    """True for questions, passing states, hypotheticals, hearsay and code."""
    plain = " ".join(words(sentence))
    return bool(
        is_question(sentence)
        or (_PASSING.search(plain) and not _MILESTONE.match(plain))
        or _SUPPOSING.search(plain)
        or _HEARSAY.search(plain)
        or _CODE.search(re.sub(r"`[^`]*`|\w+://\S+", "", sentence))
    )


def states_nothing(evidence: str, message: str) -> bool:
    """True when these words are a pleasantry, or occur only in questions and suppositions."""
    quoted = " ".join(words(trim(evidence)))
    said = [c for start, end in sentences(message) for c in clauses(trim(message[start:end]))]
    holders = {c: plain for c in said if quoted in (plain := " ".join(words(c)))}
    idle = [is_question(clause) or _SUPPOSING.search(plain) for clause, plain in holders.items()]
    return not quoted or (bool(idle) and all(idle))


def is_sarcastic(sentence: str) -> bool:
    """True only where the sentence flags it, as "Oh great, I love outages" does."""
    return bool(_SARCASM.search(sentence))


def is_taken_back(following: str) -> bool:
    """True when what follows a sentence opens with "Just kidding" or "Actually no"."""
    return bool(_TAKEN_BACK.match(following[:40]))


def opens_fiction(sentence: str) -> bool:
    """True for "Pretend you are my landlord": what follows is not about the real person."""
    return bool(_FICTION.match(" ".join(words(sentence))))
