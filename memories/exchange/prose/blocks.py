"""Parses Markdown into blocks, with the allowances that typed and pasted text needs."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TypeAlias

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, html_block, list_block
from markdown_it.token import Token

from memories.errors import Invalid
from memories.exchange.prose.lines import INVISIBLE, Line, plain, unwrapped

DEEPEST = 100  # The parser silently drops whatever follows a deeper block.
# Every marker becomes a dash: people type bullets that Markdown lacks, and indent by two under "1."
MARKER = re.compile(
    r"^([ \t]*)(?:(?:[-*+–—]|\d{1,6}[.)]|\(\d{1,6}\)|[a-z]\)|[a-h]\.(?= +[A-Z]))[^\S\n]+"
    r"|[•◦▪‣·●][^\S\n]*)"
)
NUMBERED = re.compile(r"[\s>]*\(?\d")
RULE = re.compile(r"\s*([-*_])(?: *\1){2,}\s*")
NOT_MARKUP = re.compile(r"^\s*(?:- )?(?=> ?=?[\d$€£])|^\s*- (?=#)")  # > 5 years, - # of seats
FENCE = re.compile(r"[\s>]*(?:`{3,}|~{3,})\s*")
DRAWN = re.compile(r"[├└│┌┬─╔║]|[|+`]--")  # A tree of folders that nobody fenced.
# A comment that opens within a line and closes on a later one, unless it is in code.
RUNNING_COMMENT = re.compile(
    r"(```(?s:.*?)(?:```|\Z)|`[^`\n]*`)"
    r"|(?<=\S) ?<!--(?!.{0,500}-->).{0,500}\n(?=(?s:.{0,2000}?)-->)"
)
# Many of Cursor's rules are YAML between these tags.
YAML_RULE = re.compile(r"^<rule>[ \t]*(\n *name: .*\n(?:(?!</?rule>).*\n)*+)</rule>[ \t]*$", re.M)
CELL_END = re.compile(r"(?<!\\)\|")


class Shape(Enum):
    HEADING = auto()
    TEXT = auto()
    ITEM = auto()
    SEQUEL = auto()  # A paragraph that means nothing without the one above.
    CODE = auto()
    ROW = auto()
    COMMENT = auto()
    BREAK = auto()


Cells: TypeAlias = tuple[tuple[str, str], ...]  # Each with its column's name.


@dataclass(slots=True)
class Block:
    shape: Shape
    line: int
    text: str = ""
    indent: int = 0
    level: float = 0  # Of a heading. One that is only a lead-in stands between two levels.
    numbered: bool = False
    attached: bool = False  # No empty line stands above it.
    cells: Cells = ()
    children: list["Block"] = field(default_factory=list)


def _comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Other HTML would hide the Markdown inside it, as in <rules> or <details>."""
    opens = state.src.startswith("<!--", state.bMarks[start] + state.tShift[start])
    return opens and html_block(state, start, end, silent)


def _list(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Word processors indent a whole list by a tab, and CommonMark then sees only one item."""
    outer, state.listIndent = state.listIndent, -1
    found = list_block(state, start, end, silent)
    state.listIndent = outer
    return found


# A bare list may be indented, have "---" under a line, or say "[2025-01-09]: text".
PARSER = MarkdownIt("commonmark", {"maxNesting": DEEPEST}).enable("table")
PARSER.disable(["code", "lheading", "reference", "inline", "text_join"])
PARSER.block.ruler.at("html_block", _comment, {"alt": ["paragraph", "blockquote"]})
PARSER.block.ruler.at("list", _list, {"alt": ["paragraph", "blockquote"]})


def parse(text: str, *, first_line: int = 1, document: bool = False) -> list[Block]:
    """In a `document`, a long line is more likely wrapped than a memory of its own."""
    text = RUNNING_COMMENT.sub(lambda found: found[1] or "\n<!--", text)
    text = YAML_RULE.sub(r"~~~~yaml\1~~~~", text)
    source = [line.lstrip(INVISIBLE) for line in text.split("\n")]
    # The parser would replace a NUL, and a record that holds one must be reported instead.
    regular = "\n".join(map(_regular, source, ["", *source]))
    tokens = PARSER.parse(regular.replace("\0", "\udc00"))
    reader = _Reader(source, first_line, document)
    for index, token in enumerate(tokens):
        if token.level >= DEEPEST - 1:
            raise Invalid(f"The Markdown is nested more than {DEEPEST // 2 - 1} deep.")
        reader.take(token, tokens[index + 1].content if token.nesting == 1 else "")
    return reader.open[0].children


def _regular(line: str, above: str) -> str:
    dashes = [text.lstrip().startswith("— ") for text in (above, line)]
    is_wrapped_at_dash = dashes == [False, True] and len(above) > 50 and above[-1] not in ":."
    if is_wrapped_at_dash or RULE.fullmatch(line):
        return line
    return NOT_MARKUP.sub(rf"\g<0>{INVISIBLE[0]}", MARKER.sub(r"\1- ", line))


@dataclass
class _Reader:
    source: list[str]
    first_line: int
    document: bool
    open: list[Block] = field(default_factory=lambda: [Block(Shape.ITEM, 0, indent=-1)])
    columns: list[str] = field(default_factory=list)

    def take(self, token: Token, content: str) -> None:
        start, end = token.map or (0, 0)
        match token.type:
            case "list_item_open":
                self.open.append(item := self._add(Shape.ITEM, start))
                item.numbered = bool(NUMBERED.match(self.source[start]))
            case "list_item_close":
                self.open.pop()
            case "heading_open":
                self._add(Shape.HEADING, start, plain(content)).level = int(token.tag[1])
            case "paragraph_open":
                self._paragraph(start, content)
            case "fence":
                self._fence(start, end, token)
            case "table_open":
                self.columns = []
            case "tr_open":
                self._row(start)
            case "html_block":
                self._add(Shape.COMMENT, start)
                if rest := token.content.partition("-->")[2].strip():
                    self._add(Shape.TEXT, end - 1, plain(rest))
            case "hr":
                self._add(Shape.BREAK, start, self.source[start].strip())

    def _add(self, shape: Shape, at: int, text: str = "", *, under: Block | None = None) -> Block:
        attached = at > 0 and bool(self.source[at - 1].strip(" \t>"))
        block = Block(shape, at + self.first_line, text, self._indent(at), attached=attached)
        (under or self.open[-1]).children.append(block)
        return block

    def _indent(self, at: int) -> int:
        line = self.source[at].expandtabs(4)
        return len(line) - len(line.lstrip(" >"))

    def _paragraph(self, start: int, content: str) -> None:
        lines = [Line(at, text) for at, text in enumerate(content.split("\n"), start)]
        in_list = len(self.open) > 1
        is_drawn = sum(bool(DRAWN.match(line.text.lstrip())) for line in lines) > len(lines) / 2
        if not in_list and (is_drawn or (self.document and self._is_indented_code(lines))):
            code = textwrap.dedent("\n".join(self.source[start : start + len(lines)]))
            self._add(Shape.CODE, start, f"```\n{code}\n```")
            return
        for line in unwrapped(lines, document=self.document or in_list):
            # Markdown gives an item the unindented lines after it, and people do not mean that.
            indent = self._indent(line.at)
            under = next(item for item in reversed(self.open) if item.indent < indent)
            text = plain(line.text)
            self._add(Shape.TEXT, line.at, text, under=None if line.at == start else under)

    def _is_indented_code(self, lines: list[Line]) -> bool:
        before = self.open[0].children[-1:]
        follows_text = bool(before) and before[0].indent == 0
        return follows_text and all(self._indent(line.at) >= 4 for line in lines)

    def _fence(self, start: int, end: int, token: Token) -> None:
        depth = self.source[start].partition(token.markup)[0].count(">")
        quoted = re.compile(rf"^(?:\s*> ?){{0,{depth}}}")
        inside = [quoted.sub("", line) for line in self.source[start + 1 : end]]
        if inside and FENCE.fullmatch(inside[-1]):
            inside.pop()
        elif any(MARKER.match(line) or line.startswith("## ") for line in inside):
            # It is never closed, and must not swallow the rest of the file.
            rest = "\n".join("" if FENCE.match(line) else line for line in inside)
            first = start + 1 + self.first_line
            self.open[-1].children += parse(rest, first_line=first, document=self.document)
            return
        if (code := textwrap.dedent("\n".join(inside))).strip():
            self._add(Shape.CODE, start, f"{token.markup}{token.info}\n{code}\n{token.markup}")

    def _row(self, at: int) -> None:
        """From the source, as the parser drops cells that have no column."""
        line = self.source[at].strip(" \t>")
        if not self.columns:
            self.columns = list(_cells(line))
        elif "|" not in line:
            self._add(Shape.TEXT, at, plain(line))
        else:
            cells = _cells(line, most=len(self.columns))
            self._add(Shape.ROW, at).cells = tuple(zip(self.columns, cells, strict=False))


def _cells(line: str, most: int = 0) -> Iterator[str]:
    inner = line.removeprefix("|").removesuffix("|")
    for cell in [inner] if most == 1 else CELL_END.split(inner, maxsplit=max(most - 1, 0)):
        yield plain(re.sub(r"<br ?/?>", " ", cell).replace("\\|", "|"))
