"""Tells when two preferences say the same thing in other words, so that they take one line.

It goes by words, since vectors put "in French" and "in German" as near as any restatement.
"""

import re
from collections.abc import Hashable

from memories.text.terms import terms

# Words that frame a preference, and are not what it is for.
FRAMING = frozenset(
    terms(
        "prefer preferred preference like love want need wish enjoy appreciate fan please always "
        "really generally usually definitely keep make give use write format stick best remember "
        "answer reply response respond message thing style form possible sure"
    )
)
SYNONYMS = {
    term: terms(words)[0]
    for words in (
        "short brief concise succinct terse briefly concisely brevity",
        "detailed thorough comprehensive",
        "bullet bulleted bullets",
        "simple plain",
        "casual informal",
    )
    for term in terms(words)
}
# "Bullet points" and "bulleted lists" are bullets.
FILLER_AFTER = {"bullet": frozenset(terms("point list"))}
AGAINST = re.compile(r"n['’]t\b|\b(?:not|no|never|without|avoid|hate|dislike|stop)\b", re.I)
# Words that `terms` drops, and that turn a preference round or narrow it.
QUALIFIERS = re.compile(
    r"\b(?:over|than|instead|before|after|only|more|less|above|below|under|on|off|up|down|if|when"
    r"|unless|except|he|she|his|her|they|their|we|our)\b|(?<=\w)\s+to\s+(?!be\b)",
    re.IGNORECASE,
)


def gist(text: str) -> Hashable:
    """Equal for restatements."""
    words: list[str] = []
    for term in terms(AGAINST.sub(" ", text)):
        if term not in FRAMING and not (words and term in FILLER_AFTER.get(words[-1], ())):
            words.append(SYNONYMS.get(term, term))
    if not words:
        return text
    qualifiers = tuple(found.strip().lower() for found in QUALIFIERS.findall(text))
    return tuple(dict.fromkeys(words)), len(AGAINST.findall(text)), qualifiers
