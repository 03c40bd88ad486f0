"""Walks an outline, and gives each statement the words from above that it needs to stand alone."""

import re
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from memories.exchange.prose import filler, rules
from memories.exchange.prose.blocks import Block, Cells, Shape
from memories.exchange.prose.dating import day_in_heading, split_date
from memories.exchange.prose.lines import FIELD, LONGEST, SENTENCE_END, unemphasised

LONGEST_LENT = 300  # A longer lead-in stays with its list as one memory, and is not repeated.
MOST_LENT = 5
LONGEST_CODE = 2000  # Instructions go into every prompt, and a listing is no memory.
WORD = re.compile(r"[^\W_]")
LAST_SENTENCE = re.compile(r"(?<!e\.g\.)(?<!i\.e\.)(?<=[.!?]) +(?=[A-Z][^.!?]*:$)")
# Under these headings, the first cell of a row names the second.
NAME_COLUMNS = {"", "field", "key", "name", "property", "attribute", "item", "setting"}
VALUE_COLUMNS = {"", "value", "detail", "details", "info"}


class Statement(NamedTuple):
    line: int
    text: str
    kind: str
    heading: str
    date: str | None
    cells: Cells


@dataclass(frozen=True)
class Above:
    """What the blocks above a statement say about it."""

    labels: tuple[str, ...] = ()
    lent: tuple[tuple[str, bool], ...] = ()  # Each with whether a statement may do without it.
    heading: str = ""
    date: str | None = None


@dataclass
class Walk:
    skip: Callable[[int, str], None]
    in_rule_file: bool = False
    title: Block | None = None  # The document's own, which says nothing of any one memory.

    def statements(self, blocks: list[Block], above: Above) -> Iterator[Statement]:
        for block in blocks:
            match block.shape:
                case _ if block.children and filler.STRUCK_OUT.fullmatch(block.text):
                    self.skip(block.line, "It is struck out, with all that stands under it.")
                case Shape.HEADING:
                    yield from self._section(block, above)
                case Shape.TEXT | Shape.ITEM | Shape.SEQUEL:
                    yield from self._text(block, above)
                case Shape.ROW:
                    yield from self._row(block, above)
                case Shape.CODE if _is_introduced(above) and len(block.text) <= LONGEST_CODE:
                    yield self._statement(block, block.text, above)
                case Shape.CODE:
                    self.skip(block.line, "It is code that is long, or that nothing introduces.")

    def _section(self, block: Block, above: Above) -> Iterator[Statement]:
        date, text = day_in_heading(block.text.rstrip(": "))
        inside = replace(above, date=date or above.date)
        if block is not self.title and len(text) <= LONGEST_LENT:
            inside = replace(_under(inside, text, is_heading=True), heading=text)
        children = block.children
        if children and children[0].shape is Shape.TEXT and filler.is_caption(children[0].text):
            self.skip(children[0].line, filler.HINT)
            children = children[0].children + children[1:]
        found = list(self.statements(children, inside))
        is_lost = not found or block is self.title or len(text) > LONGEST_LENT
        is_statement = text.endswith((".", "!")) or rules.is_order(text) or len(text) > LONGEST_LENT
        if is_lost and is_statement:
            yield self._statement(block, text, above)
        elif not block.children:
            self.skip(block.line, "It is a heading with nothing under it.")
        yield from found

    def _text(self, block: Block, above: Above) -> Iterator[Statement]:
        date, text = split_date(block.text)
        above = replace(above, date=date) if date else above
        own = [child for child in block.children if child.shape in (Shape.SEQUEL, Shape.CODE)]
        listed = [
            child for child in block.children if child.shape not in (Shape.SEQUEL, Shape.CODE)
        ]
        if not WORD.search(text) and not rules.is_ban(text):
            yield from self.statements(block.children, above)
            return
        if not block.children:
            if reason := filler.why_not_a_memory(text):
                self.skip(block.line, reason)
            else:
                yield self._statement(block, unemphasised(text), above)
            return
        text = unemphasised(text)
        *before, lead = LAST_SENTENCE.split(text) if LONGEST_LENT < len(text) < LONGEST else [text]
        if listed and (len(lead) > LONGEST_LENT or _is_procedure(lead, listed)):
            yield self._statement(block, "\n".join([text, *self._whole(block.children)]), above)
            return
        if own:
            yield self._statement(block, "\n".join([text, *self._whole(own)]), above)
        elif before or _is_sentence(text):
            yield self._statement(block, " ".join(before) or text, above)
        yield from self.statements(listed, _under(above, lead, is_heading=False))

    def _whole(self, blocks: list[Block]) -> Iterator[str]:
        step = 0
        for block in blocks:
            text = _row_text(block.cells) if block.shape is Shape.ROW else block.text
            if block.shape is Shape.CODE and len(text) > LONGEST_CODE:
                self.skip(block.line, "It is code that is too long to be part of a memory.")
                continue
            step += block.numbered
            marker = f"{step}. " if block.numbered else "- " if block.shape is Shape.ITEM else ""
            yield marker + text
            yield from (textwrap.indent(line, "  ") for line in self._whole(block.children))

    def _row(self, block: Block, above: Above) -> Iterator[Statement]:
        text = _row_text(block.cells)
        if text and not filler.why_not_a_memory(text):
            yield self._statement(block, text, above)
        else:
            self.skip(block.line, filler.HINT)

    def _statement(self, block: Block, text: str, above: Above) -> Statement:
        kind = rules.kind_of(text, above.labels, above.heading, in_rule_file=self.in_rule_file)
        needed = [label for label, spare in above.lent if not spare or _needs(text, label)]
        opening = "".join(map(_as_opening, needed[-MOST_LENT:]))
        whole = f"{opening.rstrip()}\n{text}" if block.shape is Shape.CODE else opening + text
        return Statement(block.line, whole.strip(), kind, above.heading, above.date, block.cells)


def _under(above: Above, label: str, *, is_heading: bool) -> Above:
    says_nothing = label.endswith(":") and rules.is_general(label)
    lent = ((label, is_heading or says_nothing),)
    return replace(above, labels=(*above.labels, label), lent=above.lent + lent)


def _is_introduced(above: Above) -> bool:
    return not all(rules.is_general(label) for label, _ in above.lent)


def _needs(text: str, heading: str) -> bool:
    if rules.is_ban(heading):
        is_plain_ban = len(heading.split()) <= 3 and not rules.FAULTY.search(heading)
        return not (is_plain_ban and rules.DECIDED.match(text))
    if rules.is_general(heading):
        is_sphere = not rules.SPHERES.isdisjoint(rules.words_of(heading)[-1:])
        return is_sphere and bool(FIELD.match(text))
    named = set(rules.words_of(heading)) - rules.GENERAL
    if named and named <= rules.TOPICS and rules.is_of_the_person(text):
        return False
    return not named or not named.issubset(rules.words_of(text))


def _as_opening(label: str) -> str:
    if SENTENCE_END.search(label):
        return f"{label} "
    return f"{label} — " if FIELD.match(label) or _is_sentence(label) else f"{label}: "


def _is_sentence(text: str) -> bool:
    """Whether a parent says something by itself, as "Staging" does not."""
    if text.endswith((":", "：")) or rules.POINTS_DOWN.search(text[-120:]):
        return False
    return len(text.split()) > 5 or (len(text.split()) > 2 and text.endswith((".", "!")))


def _is_procedure(lead: str, steps: list[Block]) -> bool:
    """One step makes no sense without its place among the others."""
    is_short = len(steps) <= 20 and all(step.numbered for step in steps)
    return is_short and bool(rules.PROCEDURE.search(lead))


def _row_text(cells: Cells) -> str:
    cells = tuple((unemphasised(name), unemphasised(value)) for name, value in cells)
    match cells:
        case [(first, name), (second, value)] if (
            first.lower() in NAME_COLUMNS and second.lower() in VALUE_COLUMNS
        ):
            return f"{name.rstrip(':')}: {value}".strip() if name else value
    filled = [(name.rstrip(":"), value) for name, value in cells if value.strip("-–— ")]
    return "; ".join(f"{name}: {value}" if name else value for name, value in filled)
