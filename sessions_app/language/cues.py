"""The words that an older statement about the same thing may have been put in.

"I moved to Lyon" replaces "I live in Ghent", and a search by its own words would not find that.
"""

from .claims import parse_claim
from .lexicon import DISLIKING, LIKING, OCCUPATIONS, TOOLS
from .targets import SYNONYMS
from .words import content, stem, stems, words

_LONGEST_TEXT = 2000
_FAMILIES = [
    *map(
        stems,
        (
            "live living moved relocated based home city town address location",
            "habite vis déménagé wohne lebe gezogen umgezogen vivo mudé abito moro woon 住 搬",
            "work employed employer company job workplace joined left role title promoted",
            "name called nickname call",
            "age old years turned",
            "car drive",
            "kid child children son daughter",
            "phone mobile cell",
            "diet vegan vegetarian pescatarian keto",
            "pet dog cat puppy rabbit",
            "single married divorced engaged",
            "metric imperial",
            "celsius fahrenheit",
        ),
    ),
    *SYNONYMS,
    *(tools | {kind} for kind, tools in TOOLS.items()),
    OCCUPATIONS | stems("occupation profession"),
    LIKING | DISLIKING | stems("preference"),
]


def cues(text: str) -> list[str]:
    said = set(content(words(text := text[:_LONGEST_TEXT])))
    claim = parse_claim(text)
    meant = said | stems(claim.attribute[1]) if claim and claim.attribute else said
    found = {cue for family in _FAMILIES if family & meant for cue in family} - said
    # The search stems them again, and would take the "s" of "nurs" for a plural.
    return sorted(cue if stem(cue) == cue else f"{cue}e" for cue in found)
