"""Questions such as "What do you remember about my setup?"."""

import re

from ..words import straighten, words
from .command import (
    KNOWN,
    MEMORY,
    Command,
    form,
    part,
)

_TOPIC = r"(?: so far| in memory)?(?: (?:about|of|on|regarding) (?P<topic>.+?))?(?: so far)?"
_SHOW = r"(?:tell|show|remind|give|list)(?: me)?(?: all)?(?: of)?"
_LIST_FORMS = [
    form(asking + _TOPIC)
    for asking in (
        rf"what (?:else |all )?(?:do|did|have|can) (?:you|u) (?:still |have |got )?{KNOWN}",
        rf"{_SHOW} (?:what|everything|all)(?: that)? you(?:'ve| have)? {KNOWN}",
        rf"{_SHOW} (?:saved )?{MEMORY.replace('|notes', '')}",
        r"what(?:'s| is) (?:saved |stored )?in your memory",
        r"(?:what|which) (?:memories|info|information|facts) (?:do you have|have you got)",
        r"what (?:did|have) i (?:ask|asked|tell|told) you to remember",
        r"do you (?:remember|know) anything",
    )
]


def read_list(said: str) -> Command | None:
    for asking in _LIST_FORMS:
        if found := asking.fullmatch(straighten(said)):
            topic = part(said, found, "topic")
            if topic.lower() in ("me", "myself", "us"):
                return Command("list")
            # "What do you know about Rust?" is usually a question about Rust.
            vague = re.search(r"\b(?:know|info|information|facts)\b", said, re.I)
            general = vague and not {"my", "our"} & set(words(topic))
            return Command("list", target=topic, certain=not (topic and general))
    return None
