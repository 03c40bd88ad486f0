"""Markdown and typed or pasted lists, with whatever a chat or an editor put round them."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from memories.exchange.fields.rows import Row, add_rows
from memories.exchange.formats import csv_table
from memories.exchange.prose import filler, rules
from memories.exchange.prose.blocks import MARKER, Block, Shape, parse
from memories.exchange.prose.dating import split_date
from memories.exchange.prose.outline import outline
from memories.exchange.prose.statements import Above, Statement, Walk
from memories.exchange.records import MOST_RECORDS, Bundle, Hints, Place, check_count

COLOUR = re.compile(r"\x1b\[[\d;]*m")  # Copied from a terminal.
PLAIN_FENCE = re.compile(r"[`~]+ *(?:|te?xt|plain(?:text)?|markdown|md)\s*", re.IGNORECASE)
LONGEST_TOPIC = 60

Skip = Callable[[int, str], None]


@dataclass(frozen=True)
class Setting:
    """What a file's name and front matter say about the text in it."""

    is_document: bool = False
    is_rules: bool = False
    subject: str = ""  # Lent to every memory, as "In src/*.ts" is.
    heading: str = ""  # One that stands above the whole text.
    name: str = ""  # A title that repeats it says what the file is about.
    first_line: int = 1


PASTED = Setting()


def read(text: str, bundle: Bundle, hints: Hints) -> None:
    add_rows(bundle, rows(text, bundle), hints)


def rows(
    text: str, bundle: Bundle, *, within: str = "", setting: Setting = PASTED
) -> Iterator[Row]:
    def skip(line: int, reason: str) -> None:
        bundle.skip(Place(line, within), reason)

    # Before parsing, which at the limit takes most of a minute.
    check_count(text.count("\n") - text.count("\n\n"), MOST_RECORDS, "lines of text")
    text = COLOUR.sub("", text)
    document = setting.is_document or bool(re.search(r"^#{1,6} ", text, re.MULTILINE))
    blocks = parse(text, first_line=setting.first_line, document=document)
    blocks = _without_comments(_unfenced(blocks, setting, skip), skip)
    if not setting.is_rules:
        blocks = _without_chatter(blocks, skip)
    walk = Walk(skip, setting.is_rules)
    sections = outline(blocks)
    walk.title = _title(sections, setting)
    if setting.heading:
        sections = [Block(Shape.HEADING, 1, setting.heading, children=sections)]
    above = Above(lent=((setting.subject, False),) if setting.subject else ())
    for statement in walk.statements(sections, above):
        yield Row(Place(statement.line, within), _fields(statement))


def _fields(statement: Statement) -> dict[str, object]:
    fields: dict[str, object] = {
        "text": statement.text,
        "created_at": statement.date,
        "topics": [statement.heading] if len(statement.heading) <= LONGEST_TOPIC else [],
        "kind": statement.kind,
    }
    # A table of memories has only our columns. In one of servers, "Memory" is something else.
    cells = [cell for cell in statement.cells if cell[0].lower() not in ("#", "no.", "id")]
    columns = csv_table.columns_of([name for name, _ in cells])
    if "text" in columns and len(columns) == len(cells):
        fields |= {name: cells[index][1] for name, index in columns.items()}
    return fields


def _title(sections: list[Block], setting: Setting) -> Block | None:
    """The one that names the document, as "# Memory" does and "# Allergies" does not."""
    titles = [block for block in sections if block.shape is Shape.HEADING and block.level == 1]
    if len(titles) != 1 or rules.is_ban(titles[0].text):
        return None
    words = set(rules.words_of(titles[0].text))
    if words.intersection(rules.words_of(setting.name)) - rules.GENERAL - rules.DOCUMENTS:
        return None
    is_name = setting.is_rules or words <= rules.GENERAL or words & rules.DOCUMENTS
    return titles[0] if is_name else None


def _without_comments(blocks: list[Block], skip: Skip) -> list[Block]:
    for block in blocks:
        if block.shape is Shape.COMMENT:
            skip(block.line, "It is a comment.")
        block.children = _without_comments(block.children, skip)
    return [block for block in blocks if block.shape is not Shape.COMMENT]


def _without_chatter(blocks: list[Block], skip: Skip) -> list[Block]:
    def run(candidates: list[Block], is_chatter: Callable[[str], bool]) -> int:
        """How many of them come before the first that is something else."""
        for count, block in enumerate(candidates):
            if block.shape is Shape.TEXT and is_chatter(block.text):
                skip(block.line, filler.CHATTER)
            elif block.shape is not Shape.BREAK:
                return count
        return len(candidates)

    if len(blocks) < 2:
        return blocks
    blocks = blocks[run(blocks, filler.is_opening) :]
    return blocks[: len(blocks) - run(blocks[::-1], filler.is_closing)]


def _unfenced(blocks: list[Block], setting: Setting, skip: Skip) -> list[Block]:
    """Where the list is in a code fence, what stands outside is the chat talking."""
    said = [block for block in blocks if block.shape in (Shape.TEXT, Shape.ITEM, Shape.ROW)]
    fences = [block for block in blocks if block.shape is Shape.CODE]
    if not fences or (len(blocks) > 1 and (setting.is_rules or _is_not_chat(said, blocks, fences))):
        return blocks
    opened: list[Block] = []
    for block in blocks:
        opening, *inside = block.text.split("\n")
        if block.shape is Shape.CODE and PLAIN_FENCE.fullmatch(opening):
            opened += parse("\n".join(inside[:-1]), first_line=block.line + 1)
        elif block.shape is not Shape.TEXT or rules.is_order(block.text):
            opened.append(block)
        elif _is_heading(block.text):
            opened.append(
                replace(block, shape=Shape.HEADING, level=2, text=block.text.strip("*_:"))
            )
        else:
            skip(block.line, "It is outside the code fence that holds the list.")
    return opened


def _is_not_chat(said: list[Block], blocks: list[Block], fences: list[Block]) -> bool:
    lines = [line for fence in fences for line in fence.text.split("\n")[1:-1] if line.strip()]
    if any(block.shape is not Shape.TEXT for block in said):
        return True
    if any(split_date(MARKER.sub("", line))[0] for line in lines) and len(said) <= len(lines) + 2:
        return False
    if said and filler.is_opening(said[0].text):
        return False
    is_listed = sum(bool(MARKER.match(line)) for line in lines) > len(lines) / 2
    return not (is_listed and len(said) <= 2) and len(blocks) > len(fences)


def _is_heading(text: str) -> bool:
    return bool(re.fullmatch(r"\*\*[^*]{1,60}\*\*|\w+(?: \w+)?:", text))
