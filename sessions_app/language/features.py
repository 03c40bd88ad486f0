"""What the classifier sees of a clause: its words, and its outline with the topic taken out.

"I avoid loud hotels" and "I dislike raw fish" share the outline "i taste word word", which is
what carries over to sentences that are in no training example.
"""

import re
from itertools import dropwhile, pairwise

from .claims import parse_claim
from .lexicon import CLASSES, ORDERS
from .values import shape_of
from .words import FILLERS, GRAMMAR, NEGATIONS, stem, table, words

_KEPT_AS_THEY_ARE = GRAMMAR | NEGATIONS | table("can he she they when if because than how what")
_IN_THE_CHAT = table("<pointing> <comparing> you your")
_LISTENER = table("you your yourself")
_SELF = table("i me my we our us")
_HEAD = 9
_ENDINGS = ("ing", "ed", "ly", "s")


def features(clause: str) -> set[str]:
    names = {name.lower() for name in re.findall(r"(?<= )[A-Z][\w-]+", clause)}
    tokens = [word for word in words(clause) if word not in FILLERS] or [""]
    stems = [shape_of(word) or stem(word) for word in tokens]
    outline = [_role(word, names) for word in tokens]
    for at in range(1, len(tokens) - 1):
        # In "films that drag", "that" points at nothing in the conversation.
        if tokens[at] == "that" and outline[at - 1] in ("-s", "<word>"):
            outline[at] = "which"
    # "I strongly dislike" opens as "I dislike" does.
    core = [at for at, role in enumerate(outline) if role != "-ly"] or [0]
    opening, opening_stems = [outline[at] for at in core], [stems[at] for at in core]
    # The end of a long sentence is mostly its topic, which says little about whether it lasts.
    head = slice(_HEAD)
    speaker = tokens[0] if tokens[0] in ("i", "my", "we", "our", "the") else "other"
    claim = parse_claim(clause)
    return {
        "bias",
        f"attribute revised {bool(claim and claim.changed and claim.values)}",
        f"attribute household {tokens[1:2] == ['have'] and '<relative>' in outline[2:6]}",
        f"attribute {bool(claim and claim.attribute)} named {bool(names)}",
        f"length {speaker} {min(len(tokens) // 3, 5)}",
        f"ends {outline[-1]}",
        f"frame {speaker} ends {outline[-1]}",
        f"frame {speaker} gives {_value_given(outline)}",
        f"addressed {speaker} {bool(_LISTENER.intersection(tokens))}",
        f"speaks of self {speaker} {bool(_SELF.intersection(tokens))}",
        f"order {tokens[0] in ORDERS}",
        f"taste {'<taste>' in outline} pointing {bool(_IN_THE_CHAT.intersection(outline[:6]))}",
        *(f"word {word}" for word in stems[head] if word not in _KEPT_AS_THEY_ARE),
        *(f"pair {a} {b}" for a, b in pairwise(stems[head])),
        *(f"role {role}" for role in outline[head]),
        *(f"class {role}" for role in outline if role.startswith("<")),
        *(f"role {speaker} {role}" for role in outline[head] if role not in _KEPT_AS_THEY_ARE),
        *(f"roles {a} {b}" for a, b in pairwise(outline[head])),
        *(f"opens {' '.join(opening_stems[:count])}" for count in (1, 2, 3, 4)),
        *(f"outline {' '.join(opening[:count])}" for count in (1, 2, 3, 4)),
    }


def _value_given(outline: list[str]) -> str:
    """What follows the first "is": a name or a code says more than "slow" or "running" does."""
    rest = list(dropwhile(lambda role: role not in ("is", "are"), outline))[1:]
    return next((role for role in rest if role not in _KEPT_AS_THEY_ARE), "nothing")


def _role(word: str, names: set[str]) -> str:
    if word in _KEPT_AS_THEY_ARE and word not in CLASSES["pointing"] | CLASSES["past"]:
        return word
    if shape := shape_of(word):
        return f"<{shape}>"
    if any(map(str.isdigit, word)):
        return "<identifier>"
    if word in names:
        return "<name>"
    inflected = next((f"-{end}" for end in _ENDINGS if word.endswith(end) and len(word) > 4), "")
    for name, members in CLASSES.items():
        if word in members or stem(word) in members:
            # "I live" lasts, where "I used" and "I am using" need not.
            tense = inflected if name in ("abiding", "musing") and inflected != "-s" else ""
            return f"<{name}>{tense}"
    return inflected or "<word>"
