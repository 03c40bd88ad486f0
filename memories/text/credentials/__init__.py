"""Recognises credentials in text, so that they are never kept as memory or shown again.

Formatting is made plain once, and the plain text is then read for shapes and for labels. This
runs on every save, so every repeat is bounded or possessive: the time is linear in the text.
Entropy alone never decides, because the ids, hashes and hosts that are worth remembering look
just as random as a secret.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from memories.text.credentials.formatting import Plain
from memories.text.credentials.labels import labelled_secrets
from memories.text.credentials.shapes import shaped_secrets
from memories.text.credentials.values import QUOTES, Secret, is_made_up

MASK = "[credential]"
_WORD = re.compile(r"[^\s\"'`“”‘’<>()\[\]{}|,;:=]{6,}")
_EDGES = QUOTES + ".,;:!?*_ "


def find_credential(text: str) -> str | None:
    """Name the first credential in the text ("a password"), without repeating it."""
    return next((secret.name for secret in _secrets(Plain(text).text)), None)


def find_credential_under(name: str, value: Any) -> str | None:
    """Name a credential in a text or a JSON value, or one that only its name gives away."""
    return next(filter(None, map(find_credential, filter(None, _pairs(name, value)))), None)


def mask_credentials(text: str) -> str:
    """The text with MASK in place of each credential. All else stays as it was written."""
    return mask_conversation([text])[0]


def mask_conversation(texts: Sequence[str]) -> list[str]:
    """Also mask a secret that another message repeats, or that answers a request for one."""
    return list(map(masked, texts, credential_spans(texts)))


def credential_spans(texts: Sequence[str]) -> list[list[tuple[int, int]]]:
    """Where `mask_conversation` would mask each text, for quoting only a part of one."""
    spans = [_spans(text, after=last) for last, text in zip(["", *texts], texts, strict=False)]
    pairs = list(zip(texts, spans, strict=True))
    secrets = {text[start:end].strip(_EDGES) for text, found in pairs for start, end in found}
    repeatable = {secret for secret in secrets if is_made_up(secret[:200])}
    return [[*found, *_repeats(text, repeatable)] for text, found in pairs]


def _secrets(plain: str) -> Iterator[Secret]:
    return chain(shaped_secrets(plain), labelled_secrets(plain))


def _pairs(name: str, value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        yield name
        for inner, item in value.items():
            yield from _pairs(str(inner), item)
            if inner == "value":  # {"name": "password", "value": "…"}
                yield from _pairs(str(value.get("name") or value.get("key") or name)[:255], item)
    elif isinstance(value, list):
        yield name
        for item in value:
            yield from _pairs(name[-60:], item)
    else:
        # A sentence under the name "password" is about one. A lone word or phrase is one.
        text = str(value).strip()
        link = ":\n" if " " in text and not text.islower() else ": "
        yield from (text, name and name + link + text[:260])


def _spans(text: str, *, after: str) -> list[tuple[int, int]]:
    # What the last message ended on may be this one's label: "What is the password?"
    lead = Plain(after[-80:]).text.rstrip("?: \n") + "\n" if after else ""
    plain = Plain(text)
    found = list(_secrets(plain.text))
    for name, start, end in labelled_secrets(lead + plain.text[:260]) if lead else ():
        if len(lead) <= start <= len(lead) + 1:
            found.append(Secret(name, start - len(lead), end - len(lead)))
    return [plain.written_span(start, end) for _, start, end in found if start < end]


def _repeats(text: str, secrets: set[str]) -> Iterator[tuple[int, int]]:
    for word in _WORD.finditer(text) if secrets else ():
        if (bare := word[0].strip(_EDGES)) in secrets:
            start = word.start() + word[0].index(bare)
            yield start, start + len(bare)


def masked(text: str, spans: list[tuple[int, int]]) -> str:
    parts, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            parts += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*parts, text[position:]])
