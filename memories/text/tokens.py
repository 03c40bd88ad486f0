"""Cuts any text, JSON included, into sentences and tokens that compare equal however written.

Tombstones hold digests of these terms, so a change to them needs a new fingerprint version.
"""

import html
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from memories.text.english import NUMBERS
from memories.text.terms import terms

# A tool's result is often JSON inside JSON, or cut short, so it is unescaped and never parsed.
_ESCAPES = re.compile(r'(?<!\\)(?:\\{1,8}u[0-9a-fA-F]{4})+|(?<!\\)\\{1,8}[nrt"/]')
_ESCAPED = {"n": "\n", "r": "\n", "t": " ", '"': '"', "/": "/"}
_ENTITY = re.compile(r"&#?\w{2,8};")
# "71,000", "71 000" and "555-0142" are each one number.
_GROUPED = re.compile(r"(?<![\w.,:-])\d{1,4}(?:[ ,.'\u00a0\u202f-]\d{3,4}){1,4}(?![\w:]|[.-]\d)")
_SENTENCE_END = re.compile(
    r"""[\n。！？]|[.!?](?<!\b[A-Z]\.)(?<!\b[DMSJ][rst]\.)(?<!Mrs\.)(?<!Prof\.)["')]*\s"""
    r"""|["}\]],\s?(?=["{\[])"""
)
_PUNCTUATION = r"""\s,;!?()\[\]{}<>"“”„«»‘*`|=~$€£¥%—–…、，；：「」"""
_PIECE = re.compile(rf"[^{_PUNCTUATION}]+|\S")
_EDGES = ".:'-_/\\@&^"
_CONTRACTION = re.compile(r"(.+?)(n't|'(?:s|m|re|ve|d|ll))", re.IGNORECASE)
_SHORTENED = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'d": "would", "'ll": "will"}
_CLIPPED = {"im": "i am", "ive": "i have", "dont": "do not", "ca": "can", "wo": "will"}
_COMPOUND = re.compile(r"[-_/:]+")
_NUMBER = re.compile(r"(\d[\d:]*)(?:st|nd|rd|th)?")
_AMOUNT = re.compile(r"(\d{1,9}(?:\.\d{1,2})?)([km])", re.IGNORECASE)
_SCHEME = re.compile(r"^(?:[a-z]{2,12}://)?(?:www\.)?")
_SEGMENT_BREAK = re.compile(r"[/:@\\]+")
_UNSPACED = re.compile("[\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3005-\u9fff\uac00-\ud7a3]+")
# A telephone number is the same with or without its country's code.
LAST_DIGITS = 9


class Token(NamedTuple):
    written: str
    term: str = ""  # Punctuation and function words have none.
    parts: tuple[str, ...] = ()  # The host in a URL, say.


def plain(text: str) -> str:
    if "\\" in text:
        text = _ESCAPES.sub(_unescaped, text)
    if "&" in text:
        text = _ENTITY.sub(lambda found: html.unescape(found[0]), text)
    text = text.replace("\u2019", "'")
    return _GROUPED.sub(lambda found: "".join(filter(str.isdigit, found[0])), text)


def sentences(text: str) -> list[str]:
    """Of a text that is `plain`."""
    return [sentence for sentence in _SENTENCE_END.split(text) if sentence.strip()]


def tokens(chunk: str) -> tuple[Token, ...]:
    """Of what stands between two spaces."""
    return _short_chunk(chunk) if len(chunk) <= 16 else _chunk(chunk)


def terms_in(text: str) -> set[str]:
    found = (token for chunk in set(plain(text).split()) for token in tokens(chunk))
    return {term for token in found if token.term for term in (token.term, *token.parts)}


def _unescaped(found: re.Match[str]) -> str:
    if "u" not in found[0]:
        return _ESCAPED[found[0][-1]]
    units = bytes.fromhex(found[0].replace("\\", "").replace("u", ""))
    return units.decode("utf-16-be", "replace")


def _chunk(chunk: str) -> tuple[Token, ...]:
    found: list[Token] = []
    for piece in _PIECE.findall(_UNSPACED.sub(r" \g<0> ", chunk)):
        core = piece.strip(_EDGES)
        found += _word(core) if core else [Token(piece[0])]
        if core and piece.endswith(":"):
            found.append(Token(":"))
    return tuple(found)


_short_chunk = lru_cache(maxsize=4096)(_chunk)


def _word(word: str) -> Iterator[Token]:
    if word.lower() in ("im", "ive", "dont"):
        yield from map(Token, _CLIPPED[word.lower()].split())
    elif "'" in word and (short := _CONTRACTION.fullmatch(word[:100])):
        head, tail = short[1], short[2].lower()
        yield from _word(_CLIPPED.get(head.lower(), head) if tail == "n't" else head)
        yield Token(_SHORTENED.get(tail, tail))
    elif _UNSPACED.match(word):
        yield from (Token(pair, pair) for pair in terms(word) if len(pair) == min(2, len(word)))
    elif amount := _AMOUNT.fullmatch(word):
        scale = 1000 if amount[2] in "kK" else 1_000_000
        yield Token(word, str(round(float(amount[1]) * scale)))
    elif number := _NUMBER.fullmatch(word):
        yield Token(word, number[1][-LAST_DIGITS:].lstrip("0") or "0")
    elif "." in word or "@" in word or any(map(str.isdigit, word)):
        whole = _SCHEME.sub("", word.casefold().lstrip("#+"))
        parts = {*_SEGMENT_BREAK.split(whole), *re.split("[/:]", whole)} - {""}
        yield Token(word, whole, tuple(parts))
    elif word.lower() in NUMBERS:
        yield Token(word, NUMBERS[word.lower()])
    else:
        for part in filter(None, _COMPOUND.split(word)):
            # Without its last "i", the stem of "allergy" is that of "allergic".
            stem = max(terms(part), key=len, default="")
            yield Token(part, stem.removesuffix("i") if len(stem) > 5 else stem)
