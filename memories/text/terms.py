"""Turn text into the terms that keyword search matches."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

from memories.text.keywords import BASE_FORMS, STOP_WORDS
from memories.text.stemming import stem

# `\w` leaves out combining marks, which are the vowels of Hindi, Tamil and Thai.
_MARKS = "".join(
    mark
    for mark in map(chr, chain(range(0x300, 0x3100), range(0xA600, 0xAC00), range(0xFB00, 0xFE30)))
    if unicodedata.category(mark).startswith("M")
)
_HAN = "\u3005\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_KANA = "\u3041-\u3096\u30a1-\u30fa\u30fc"
_HANGUL = "\uac00-\ud7a3"  # Korean has spaces, but joins its particles to the word.
_THAI_LAO_MYANMAR_KHMER = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3"

_UNSPACED = re.compile(f"[{_HAN}{_KANA}{_HANGUL}{_THAI_LAO_MYANMAR_KHMER}]+")
_ONE_CHARACTER_WORD = re.compile(f"[{_HAN}{_HANGUL}]")
# Latin, Greek and Cyrillic accents, Hebrew and Arabic vowel points, and invisible joiners.
_ACCENTS = re.compile(
    "[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u0670\u00ad\u200c\u200d\ufe0f]"
)
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe"}
)
_PLAIN_PUNCTUATION = str.maketrans("’‐", "'-")
# Normalising sorts each run of marks in quadratic time, so it is given bounded pieces.
_PIECE = re.compile(r".{1,200}\S{0,56}", re.DOTALL)

_WORD = rf"[^\W_]+(?:[{_MARKS}]+[^\W_]*)*"
_TOKEN = re.compile(rf"{_WORD}(?:[-_./:@\\]{{1,3}}{_WORD})*(?:(?:\+\+|#)(?!\w))?")
_CONTRACTION = re.compile(r"\b[a-z]{2,6}n't\b|(?<=\w)'(?:s|m|d|ll|re|ve)\b", re.IGNORECASE)
_SEGMENT_BREAK = re.compile(r"[/:@\\]+")
_PART_BREAK = re.compile(r"[-_.]+")
_INNER_BREAK = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[A-Za-z]{3})(?=\d+$)")


def terms(text: str) -> list[str]:
    """The text's terms, with repeats: folded, stemmed, and without stop words."""
    found: list[str] = []
    if not text.isascii():
        text = _without_accents(text)
        for run in _UNSPACED.findall(text):
            found += _character_pairs(run)
        text = _UNSPACED.sub(" ", text)
    for chunk in text.split():
        found += _short_chunk_terms(chunk) if len(chunk) <= 16 else _chunk_terms(chunk)
    return found


def plain(text: str) -> str:
    """Without case or accents, and otherwise as it is."""
    return _fold(_without_accents(text))


def _chunk_terms(chunk: str) -> tuple[str, ...]:
    words: list[str] = []
    for token in _TOKEN.findall(_CONTRACTION.sub("", chunk)):
        if token.isalpha() and (token.islower() or token.istitle()):
            words.append(_fold(token))
        else:
            words += dict.fromkeys(map(_fold, _whole_and_parts(token)))
    return tuple(stem(BASE_FORMS.get(word, word)) for word in words if word not in STOP_WORDS)


# A few thousand words make up most of any text, so this builds an index several times faster.
_short_chunk_terms = lru_cache(maxsize=16_384)(_chunk_terms)


def _without_accents(text: str) -> str:
    pieces = (unicodedata.normalize("NFKD", piece) for piece in _PIECE.findall(text))
    plain = "".join(unicodedata.normalize("NFC", _ACCENTS.sub("", piece)) for piece in pieces)
    return plain.translate(_PLAIN_PUNCTUATION)


def _fold(word: str) -> str:
    return word.lower() if word.isascii() else word.casefold().translate(_PLAIN_LETTERS)


def _character_pairs(run: str) -> list[str]:
    """Overlapping pairs stand in for words where the script does not mark them."""
    if len(run) == 1:
        return [run]
    return [run[at : at + 2] for at in range(len(run) - 1)] + _ONE_CHARACTER_WORD.findall(run)


def _whole_and_parts(token: str) -> Iterator[str]:
    """`db2.acme.com/userList` gives itself, its host, `db2`, `acme`, `userList`, `user`..."""
    yield token
    for segment in _SEGMENT_BREAK.split(token):
        yield segment
        for part in _PART_BREAK.split(segment):
            yield part
            if len(part) <= 64:  # Anything longer is a hash or encoded data, with no words in it.
                yield from _INNER_BREAK.split(part)
