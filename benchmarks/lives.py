"""Months of marked messages from many people: what lasts in them, and what replaces what."""

import re
from collections.abc import Iterator
from itertools import groupby, product
from typing import NamedTuple

from benchmarks.labelled import MARK, labelled
from sessions_app.language.statements import stated

# How often each file's pairs are shown. A life gives many, and a near miss few.
FILES = {"lives": 4, "near_misses": 8, "long_talks": 3}
# Of two marks with one tag, the later replaces the earlier.
TAG = re.compile(r"(?<=[\[{])([\w-]+): ")


class Clause(NamedTuple):
    text: str
    tag: str
    lasts: bool


def messages() -> list[str]:
    """With their marks, but no tags."""
    lines = (line for name in FILES for life in lives(name) for line in life)
    return labelled("reader/messages") + [TAG.sub("", line) for line in lines]


def lives(name: str) -> list[list[str]]:
    runs = groupby(labelled(f"reader/{name}"), key=lambda line: line.startswith("= "))
    return [list(lines) for is_heading, lines in runs if not is_heading]


def unmarked(line: str) -> str:
    return MARK.sub(lambda found: found[1] or found[2], TAG.sub("", line))


def clauses(line: str) -> Iterator[Clause]:
    """As the reader cuts and completes them. The lesser parts of a mark say nothing for sure."""
    marks = [(unmarked(found[0]), TAG.search(found[0]), found[1]) for found in MARK.finditer(line)]
    for found in stated(unmarked(line), before=[]):
        said = found.evidence.rstrip(".!")
        held = [mark for mark in marks if mark[0] in said or said in mark[0]]
        if not held:
            yield Clause(found.text, "", lasts=False)
        elif len(held) == 1 and len(said) > 0.6 * len(held[0][0]):
            [(_, tag, lasts)] = held
            yield Clause(found.text, tag[1] if tag else "", bool(lasts))


def pairs(life: list[str]) -> Iterator[tuple[str, str, str]]:
    """Each clause with each memory that its speaker would have by then."""
    known: list[Clause] = []
    for line in life:
        said, tags = [*clauses(line)], set(TAG.findall(line))
        for old, new in product(known, said):
            if old.tag not in tags:
                yield old.text, new.text, "beside"
            elif old.tag == new.tag:
                yield old.text, new.text, "likely"
        known = [old for old in known if old.tag not in tags] + [new for new in said if new.lasts]
