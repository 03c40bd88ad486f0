"""How common a word is, on the Zipf scale: 3 is once in a million words, and 6 once in a thousand.

The lists are wordfreq's. They are read on first use, so a server that forgets nothing holds none.
"""

from collections.abc import Sequence
from functools import lru_cache

from memories.text.tokens import tokens

# The lists end here, and rarer words count as 0.
FLOOR = 3.0
LANGUAGES = ("en", "de", "es", "fr", "it", "nl", "pl", "pt", "ru", "sv", "tr", "uk")
# So many of a language's commonest words tell it from the others.
TELLING = 5.5


def zipf(word: str, language: str) -> float:
    common = _common(language, FLOOR)
    return max(common.get(word, 0), common.get(word.removesuffix("s"), 0))


def language_of(chunks: Sequence[str]) -> str:
    """English unless another is likelier. Empty for a script that no list covers."""
    words = [t.written.casefold() for chunk in chunks for t in tokens(chunk)]
    words = [word for word in words if word.isalpha()]
    if 2 * sum(word in _common("en", FLOOR) for word in words) > len(words) + 1:
        return "en"
    scores = {
        language: sum(_common(language, TELLING).get(word, 0) for word in words)
        for language in LANGUAGES
    }
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] or all(map(str.isascii, words)) else ""


@lru_cache(maxsize=len(LANGUAGES) + 3)
def _common(language: str, floor: float) -> dict[str, float]:
    import wordfreq

    # The nth list holds the words that are n hundredths below the top of the scale.
    lists = wordfreq.read_cBpack(wordfreq.available_languages("small")[language])
    steps = enumerate(lists[: round((9 - floor) * 100) + 1])
    return {word: 9 - step / 100 for step, words in steps for word in words}
