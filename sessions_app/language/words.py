"""Words, in the forms in which they are compared."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path

from memories.text import stemming

LEXICON = tomllib.loads(Path(__file__).with_name("lexicon.toml").read_text("utf-8"))
WORDS = LEXICON["words"]


def table(entries: str) -> frozenset[str]:
    return frozenset(entries.split())


def phrases(entries: str) -> str:
    """An expression for any of the comma-separated phrases, as whole words, longest first."""
    options = sorted((" ".join(entry.split()) for entry in entries.split(",")), key=len)
    return rf"(?<!\w)(?:{'|'.join(reversed(options))})(?!\w)"


ARTICLES = table("a an the")
PREPOSITIONS, FILLERS = table(WORDS["prepositions"]), table(WORDS["fillers"])
GRAMMAR = ARTICLES | PREPOSITIONS | table(WORDS["grammar"]) | table("am is are be been being")

_EXPANSIONS = [(re.compile(short), full) for short, full in LEXICON["spellings"].items()]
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


def is_plural(noun: str) -> bool:
    return noun.endswith("s") and not noun.endswith(("ss", "us", "is"))


def content(tokens: list[str]) -> list[str]:
    """The stems of the words that carry meaning."""
    return [stem(word) for word in tokens if word not in GRAMMAR and word not in FILLERS]
