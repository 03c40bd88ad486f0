"""What the models see of a clause: its words, and its outline with the topic taken out.

"I avoid loud hotels" and "I dislike raw fish" share the outline "i taste word word", which is
what carries over to sentences that are in no training example.
"""

from collections.abc import Container, Set
from itertools import pairwise

from .lexicon import CLASSES, MARKS, shape_of
from .words import FILLERS, GRAMMAR, stem, table, words

_KEPT = GRAMMAR | table("not never no can he she they when if because than how what now")
_KEPT -= CLASSES["pointing"] | CLASSES["past"]
_CLASS_OF = {word: name for name, members in reversed(CLASSES.items()) for word in members}
_ENDINGS = ("ing", "ed", "ly", "s")
# The end of a long sentence is mostly its topic, which says little about whether it lasts.
_HEAD = 9


def features(clause: str, common: Set[str]) -> set[str]:
    """`common` holds the stems of everyday words. Any other is a name or a term of art."""
    names = {word.strip(",.:!?").lower() for word in clause.split()[1:] if word.istitle()}
    tokens = [word for word in words(clause) if word not in FILLERS] or [""]
    outline = [role_of(word, names, common) for word in tokens]
    stems = [
        role if role in ("<name>", "<rare>") else shape_of(word) or stem(word)
        for word, role in zip(tokens, outline, strict=True)
    ]
    # "I strongly dislike" opens as "I dislike" does.
    core = [at for at, role in enumerate(outline) if role != "-ly"][:4]
    return {
        "bias",
        f"mark {clause[-1:] if clause.endswith(('?', ':')) else ''}",
        f"length {stems[0]} {min(len(tokens) // 3, 5)}",
        f"last {stems[-1]}",
        f"ends {' '.join(outline[-2:])}",
        *(f"mark {MARKS[a]} {b}" for a, b in zip(tokens, outline[1:], strict=False) if a in MARKS),
        *(f"word {word}" for word in stems[:_HEAD]),
        *(f"later {word}" for word in stems[_HEAD:]),
        *(f"pair {a} {b}" for a, b in pairwise(stems[: _HEAD + 3])),
        *(f"class {role}" for role in outline if role.startswith("<")),
        *(f"roles {a} {b}" for a, b in pairwise(outline[:_HEAD])),
        *(f"opens {' '.join(stems[at] for at in core[:count])}" for count in (1, 2, 3)),
        *(f"outline {' '.join(outline[at] for at in core[:count])}" for count in (1, 2, 3, 4)),
    }


def role_of(word: str, names: Container[str], common: Set[str]) -> str:
    if word in _KEPT:
        return word
    if shape := shape_of(word):
        return f"<{shape}>"
    if any(map(str.isdigit, word)):
        return "<identifier>"
    ending = next((f"-{end}" for end in _ENDINGS if word.endswith(end) and len(word) > 4), "")
    if name := _CLASS_OF.get(word) or _CLASS_OF.get(stem(word)):
        # "I live" lasts, where "I used" and "I am using" need not.
        return f"<{name}>{ending if name in ('abiding', 'musing') and ending != '-s' else ''}"
    if stem(word) in common:
        return ending or "<word>"
    return "<name>" if word in names else ending if ending in ("-ing", "-ed", "-ly") else "<rare>"
