"""Words, in the forms in which they are compared."""

import re
from functools import lru_cache

from memories.text import stemming


def table(entries: str) -> frozenset[str]:
    return frozenset(entries.split())


def phrases(entries: str) -> str:
    """An expression for any of the comma-separated phrases, as whole words, longest first."""
    options = sorted((" ".join(entry.split()) for entry in entries.split(",")), key=len)
    return rf"(?<!\w)(?:{'|'.join(reversed(options))})(?!\w)"


ARTICLES = table("a an the")
COPULAS = table("am is are be been being")
NEGATIONS = table("not never no")
PREPOSITIONS = table("at in on to for of from with by about as into over under via per")
GRAMMAR = (
    ARTICLES
    | COPULAS
    | PREPOSITIONS
    | table("""i me my mine myself we us our you your it its this that these those do does did
        has have had was were will would and or but so 's""")
)
FILLERS = table("""actually really just basically honestly also btw fyi please well oh ok okay
    anyway still definitely absolutely totally very quite personally truly simply""")

_CONTRACTIONS = {
    r"\bcan'?t\b|\bcannot\b": "can not",
    r"\bwon'?t\b": "will not",
    r"n't\b": " not",
    r"\b(do|does|did|is|are|was|has|have|would|could|should)nt\b": r"\1 not",
    r"\bi'?m\b": "i am",
    r"'re\b|(?<=\byou)re\b|(?<=\bthey)re\b": " are",
    r"'ve\b|(?<=\bi)ve\b": " have",
    r"'ll\b": " will",
    r"'d\b": " would",
    r"\blet's\b": "let us",
    r"\b(it(?=')|that|what|there|here|he|she|who|where|how)'?s\b": r"\1 is",
    r"'s(?= (?:at|on|in|now|an?|the)\b)": " is",
    r"(?<=favo)u(?=rite)|(?<=colo)u(?=r)": "",
    r"\btime zone\b": "timezone",
    r"\brepository\b": "repo",
    r"\bstand-up\b": "standup",
    r"(?<=\d),(?=\d{3}\b)": "",
    r"(?<=\d) ([ap])\.?m\b": r"\1m",
}
_EXPANSIONS = [(re.compile(short), full) for short, full in _CONTRACTIONS.items()]
_STRAIGHT = str.maketrans("’‘ʼ\u00a0", "''' ")
IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff"
_LETTER = rf"[^\W{IDEOGRAPHS}]"
# Hosts, paths, times and versions stay whole, so staging.acme.com never equals staging2.acme.com.
_SIGN = r"(?:[#@$€£]|(?<!\S)-(?=\d))?"
_WORD = re.compile(rf"[{IDEOGRAPHS}]|'s\b|{_SIGN}{_LETTER}+(?:(?:://|[./:@+-]){_LETTER}+)*[+#%]*")


def straighten(text: str) -> str:
    """Curly apostrophes made straight. Offsets stay as they were."""
    return text.translate(_STRAIGHT)


def words(text: str) -> list[str]:
    """Lower-case words, with contractions written out."""
    text = straighten(text).lower()
    for short, full in _EXPANSIONS:
        text = short.sub(full, text)
    return _WORD.findall(text)


stem = lru_cache(maxsize=8192)(stemming.stem)


def stems(entries: str) -> frozenset[str]:
    return frozenset(map(stem, entries.split()))


def content(tokens: list[str]) -> list[str]:
    """The stems of the words that carry meaning."""
    return [stem(word) for word in tokens if word not in GRAMMAR and word not in FILLERS]
