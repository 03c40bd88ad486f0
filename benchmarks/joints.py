"""The sentences that the reader's `joint` model is trained on, and where their clauses end."""

import random
import re
from collections.abc import Iterator, Sequence, Set

from benchmarks import lives
from benchmarks.labelled import MARK, sections
from memories.text.sentences import sentences
from sessions_app.language.clauses import joint_features, joints
from sessions_app.language.commands.grammar import Said
from sessions_app.language.sentences import trim

SPLICES, REPEATS = 10_000, 3
GLUES = (", ", ", ", ", ", ", ", " - ", "; ", " so ", ", so ", " btw ", *" " * 6)
# These join only what has a subject of its own.
CONJUNCTIONS = (" and ", " and ", ", and ", " but ", ", but ", " because ", " and also ")
SUBJECTS = "i|we|my|our|he|she|they|it|the"
RUNS_INTO = "i|we|he|she|they|what|how|which|can|should|any|write|draft|give|help|update|need|is"
MAY_BE_TWO = re.compile(r"[,;:.!?] |\b(?:and|but|so|because|as|since) (?:i|we|my|our)\b", re.I)

Labelled = tuple[Set[str], str]


def examples(
    facts: Sequence[str], remarks: Sequence[str], unbroken: Sequence[str], common: Set[str]
) -> list[Labelled]:
    """All three are clauses, which are shown alone and spliced together."""
    written = {name: [row for [row] in rows] for name, rows in sections("reader/joints").items()}
    facts, remarks = ([t for t in texts if not MAY_BE_TWO.search(t)] for texts in (facts, remarks))
    lines = [f"[{text}]" for text in (*facts, *remarks, *unbroken)]
    whole = [*facts, *REPEATS * written["whole"], *unbroken[::4]]
    lines += spliced(whole, remarks, written["requests"])
    careful = [f"[{text}]" for text in written["whole"]] + written["parted"]
    careful += lives.messages()
    found = [example for line in lines for example in seen(line, common)]
    return found + REPEATS * [example for line in careful for example in seen(line, common)]


def spliced(facts: Sequence[str], remarks: Sequence[str], requests: Sequence[str]) -> Iterator[str]:
    chance = random.Random(0)
    for _ in range(SPLICES):
        other = chance.choice(chance.choice((facts, facts, remarks, requests, requests)))
        left, right = chance.sample([chance.choice(facts), other], 2)
        glue = chance.choice(GLUES + CONJUNCTIONS * bool(Said.of(right).opens(SUBJECTS)))
        # With no mark, only a subject or a request can show where a clause begins.
        if glue != " " or Said.of(right).opens(RUNS_INTO):
            yield f"[{left.rstrip('.!?')}]{glue}[{right}]"


def seen(line: str, common: Set[str]) -> Iterator[Labelled]:
    """A joint parts at the edge of a marked stretch, and joins inside one. Others are unknown."""
    text, spans = MARK.sub(lambda found: found[1] or found[2], line), []
    for count, found in enumerate(MARK.finditer(line)):
        spans.append((found.start() - 2 * count, found.end() - 2 * count - 2))
    for a, b in sentences(text):
        sentence, start = trim(text[a:b]), 0
        offset, said = text.find(sentence, a), Said.of(sentence)
        for before, joint, right in joints(said):
            end, begin = offset + before.spans[-1][1], offset + right.spans[0][0]
            parts = any(end <= edge <= begin for span in spans for edge in span)
            if parts or any(first < end and begin < last for first, last in spans):
                label = "parts" if parts else "joins"
                yield joint_features(before[start:], joint, right, common), label
            start = len(said) - len(right) if parts else start
