"""Puts each block under the heading, the lead-in or the item that it belongs to."""

import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, pairwise, takewhile, zip_longest

from memories.exchange.prose.blocks import RULE, Block, Shape
from memories.exchange.prose.lines import DANGLING, FIELD, SENTENCE_END, unemphasised
from memories.exchange.prose.rules import (
    DECIDED,
    FORBIDS,
    HABIT,
    POINTS_DOWN,
    is_ban,
    is_of_the_person,
    is_order,
    names_a_list,
)
from memories.exchange.prose.tags import TAG, with_tags_as_headings

BOLD, ITALIC = 1000, 1001  # Below the levels of "#" and of tags.
LEAD = 0.5  # How far a lead-in stands above the headings that it introduces.
SIGN = re.compile(r"[\u2190-\u2bff\U0001f300-\U0001faff]")  # ❌ and ✅ serve as bullets.
QUESTION = re.compile(r"(?:Q|Question) ?\d*[:.] ", re.IGNORECASE)
ANSWER = re.compile(r"(?:A|Answer) ?\d*[:.] |(?:yes|no|never|always|sometimes)(?:[.,!]|$)", re.I)
OWN_LEAD = re.compile(r"\W*(?:do|do not|don['’]t|always|never|instead)\W*:", re.IGNORECASE)
REMARK = re.compile(r"\W*(?:note|tip|warning|why|reason|example|exception): ", re.IGNORECASE)
VERDICT = re.compile(r"(?:good|bad|right|wrong|(?:in)?correct|do|don['’]t|avoid)\b", re.IGNORECASE)
NAME = re.compile(r"[A-Z][a-z]+(?: [A-Z][a-z]+){0,2}(?: \([^()]{1,40}\))?")
# After "Mia is my sister", "She" is not the notebook's person.
SOMEONE_ELSE = re.compile(
    r"\b(?:my|your|user['’]s) (?:\w+ )?(?:sister|brother|mother|father|mum|mom|dad|wife|husband|son"
    r"|daughter|partner|\w*friend|boss|manager|colleague|neighbou?r|doctor|dog|cat)\b",
    re.IGNORECASE,
)
PRONOUN = re.compile(r"(?:He|She|His|Her)\b")
POINTS_UP = re.compile(
    r"(?:Why|Reason|How to apply):|(?:Otherwise|Instead|Where `|This (?:is|means))"
)


def outline(blocks: list[Block]) -> list[Block]:
    path = [root := Block(Shape.HEADING, 0)]
    after_rule = False
    grouped = _grouped(list(_with_headings(list(with_tags_as_headings(blocks)))))
    for block, below in zip_longest(grouped, grouped[1:]):
        if block.shape is Shape.BREAK:
            after_rule = bool(RULE.fullmatch(block.text) and path[-1].children)
            continue
        if below and _bans_sections(block, below, path[-1]):
            block.shape, block.level = Shape.HEADING, below.level - LEAD
        elif names_a_list(block.text) and any(s.level == block.level - LEAD for s in path):
            block.level -= LEAD  # "Always" ends the ban, and is not one of its sections.
        if block.shape is Shape.ITEM and any(is_ban(section.text) for section in path):
            after_rule = False  # A banned list goes on past a line of dashes.
        ended = _level_ended_by(block, path[-1], after_rule)
        while path[-1].level >= ended:
            path.pop()
        after_rule = False
        if block.shape is not Shape.HEADING or block.text:
            path[-1].children.append(block)
        if block.shape is Shape.HEADING and block.text:
            path.append(block)
    return root.children


def _bans_sections(block: Block, below: Block, section: Block) -> bool:
    """Whether it is "Never do this:" over the headings "Git" and "Data"."""
    if below.shape is not Shape.HEADING or block.children or not is_ban(block.text):
        return False
    if block.shape is Shape.HEADING:
        return block.level == below.level >= BOLD and names_a_list(block.text)
    leads = block.text.endswith(":") or names_a_list(block.text)
    # Before a main heading, it may be a field that was left empty.
    leads = leads and (below.level > 2 or bool(POINTS_DOWN.search(block.text)))
    return block.shape is Shape.TEXT and leads and below.level >= min(section.level + 1, BOLD)


def _level_ended_by(block: Block, section: Block, after_rule: bool) -> float:
    if block.shape is Shape.HEADING and (block.level < TAG or not after_rule):
        return block.level
    if after_rule:
        return 2  # A line of dashes ends everything but the title.
    # A line in bold heads its list, and not the rest of the file.
    after_list = bool(section.children) and section.children[-1].shape is Shape.ITEM
    return BOLD - LEAD if after_list and block.shape is not Shape.ITEM else ITALIC + 1


def _with_headings(blocks: list[Block]) -> Iterator[Block]:
    """Also those that are underlined or in bold. An empty one ends a section."""
    for block, below in zip(blocks, [*blocks[1:], None], strict=False):
        text, words = block.text, unemphasised(block.text)
        is_title = len(words) <= 60 and not SENTENCE_END.search(words)
        underline = below.text if below and below.attached else ""
        if block.shape is not Shape.TEXT:
            yield replace(block, text=words) if block.shape is Shape.HEADING else block
        elif is_title and re.fullmatch(r"={3,}|-{4,}", underline) and not block.attached:
            yield replace(block, shape=Shape.HEADING, level=1 + (underline[0] == "-"), text=words)
        elif is_title and words != text and not _is_statement(text):
            level = BOLD if text[1] in "*_" else ITALIC
            yield replace(block, shape=Shape.HEADING, level=level, text=words)
        elif not re.search(r"[^\W_]", text) and not is_ban(text):
            yield replace(block, shape=Shape.BREAK)
        else:
            yield block


def _is_statement(text: str) -> bool:
    words, most = unemphasised(text), 6 if text[1] in "*_" else 4
    count = len(words.split())
    return words[0] == "(" or ": " in words or count > most or (count > 2 and is_order(words))


def _grouped(blocks: list[Block]) -> list[Block]:
    grouped: list[Block] = []
    for block in _leads_without_colons(blocks):
        block.text = block.text.rstrip(".!-–— ") + ":"
    waiting = deque(blocks)
    while waiting:
        block = waiting.popleft()
        if block.shape is Shape.ITEM:
            _open_item(block)
        above = grouped[-1] if grouped else None
        if above and _carries_on(above, block):
            above.children.append(replace(block, attached=True, shape=Shape.SEQUEL))
            continue
        belongs = _what_follows(block, waiting[0], above) if waiting else None
        while belongs and waiting and belongs(waiting[0]):
            child = waiting.popleft()
            if child.shape is Shape.ITEM:
                _open_item(child)
                _adopt_aside(child, waiting)
            block.children.append(child)
        grouped.append(block)
    return grouped


def _leads_without_colons(blocks: list[Block]) -> list[Block]:
    pairs = list(pairwise(blocks))
    names = [block for block, below in pairs if _may_name_a_person(block, below)]
    # One such word is more likely a memory, as "Vegetarian" over "Likes tea" is.
    people = [block for block in names if len(names) > 1 or block.text.endswith(")")]
    return people + [block for block, below in pairs if _lacks_its_colon(block, below)]


def _may_name_a_person(block: Block, below: Block) -> bool:
    opens = block.shape is below.shape is Shape.TEXT and below.attached and not block.attached
    is_name = NAME.fullmatch(block.text) and not names_a_list(block.text)
    return bool(opens and is_name and HABIT.match(below.text))


def _lacks_its_colon(block: Block, below: Block) -> bool:
    """ "DON'T" over bare lines. Without it, each of them would say the opposite."""
    if not (block.shape is below.shape is Shape.TEXT and names_a_list(block.text)):
        return False
    is_apart = is_of_the_person(below.text) and not is_order(below.text)
    return not (block.text.endswith((":", "：")) or is_apart)


def _carries_on(above: Block, block: Block) -> bool:
    if above.shape is not block.shape or block.shape not in (Shape.TEXT, Shape.ITEM):
        return False
    is_asked = not above.children and (above.text.endswith("?") or QUESTION.match(above.text))
    if is_asked and ANSWER.match(block.text):
        return True
    if PRONOUN.match(block.text) and SOMEONE_ELSE.search(above.text[:200]):
        return all(child.shape is Shape.SEQUEL for child in above.children[-1:])
    return block.shape is Shape.TEXT and bool(POINTS_UP.match(block.text))


def _open_item(item: Block) -> None:
    """Its first line becomes its text, and its further paragraphs and code carry that on."""
    inside = deque(item.children)
    if inside and inside[0].shape is Shape.TEXT:
        item.text = inside.popleft().text
    rest = _grouped(list(inside))
    # Lines under "Pets:" are its list, unless they only remark on its code.
    if not item.text.endswith(":") or any(block.shape is Shape.CODE for block in rest):
        for block in takewhile(lambda block: block.shape in (Shape.TEXT, Shape.CODE), rest):
            if block.shape is Shape.TEXT and not block.children:
                block.shape = Shape.SEQUEL
    item.children = rest


def _adopt_aside(item: Block, waiting: deque[Block]) -> None:
    """Code or a remark between two items is the first one's, and does not end their lead."""
    shapes = [block.shape for block in islice(waiting, 2)]
    if shapes == [Shape.CODE, Shape.ITEM] or (waiting and _is_its_code(item, waiting[0])):
        item.children.append(waiting.popleft())
    elif shapes == [Shape.TEXT, Shape.ITEM] and _is_remark(waiting[0].text):
        item.children.append(replace(waiting.popleft(), shape=Shape.SEQUEL))


def _is_remark(text: str) -> bool:
    return bool(REMARK.match(text)) and not text.endswith(":") and not POINTS_DOWN.search(text)


def _is_its_code(block: Block, below: Block) -> bool:
    points_down = block.text.endswith((":", "：")) or bool(POINTS_DOWN.search(block.text[-30:]))
    is_verdict = SIGN.match(block.text) or (VERDICT.match(block.text) and len(block.text) < 20)
    return below.shape is Shape.CODE and bool(below.attached or points_down or is_verdict)


def _what_follows(
    block: Block, below: Block, above: Block | None
) -> Callable[[Block], bool] | None:
    """A test for the blocks that this one introduces, if it introduces any."""
    text, has_colon = block.text, block.text.endswith((":", "："))
    if block.shape not in (Shape.TEXT, Shape.ITEM):
        return None
    if _is_its_code(block, below):
        return lambda other: other.shape is Shape.CODE
    if block.shape is Shape.ITEM:
        if below.shape is not Shape.ITEM or block.children:
            return None
        if block.numbered != below.numbered and (has_colon or (block.numbered and below.attached)):
            return lambda other: other.shape is Shape.ITEM and other.numbered == below.numbered
        if has_colon and DECIDED.match(text):
            return lambda other: other.shape is Shape.ITEM and not _is_lead(other)
        return None
    if below.shape in (Shape.ITEM, Shape.ROW):
        if not (has_colon or below.indent > block.indent + 1 or _is_label(block, above)):
            return None
        return lambda other: other.shape is below.shape and (other is below or not _turns(other))
    if below.shape is not Shape.TEXT:
        return None
    if below.attached and below.indent > block.indent + 1:
        return lambda other: other.attached and other.indent > block.indent + 1
    in_form = above is not None and block.attached and FIELD.match(above.text)
    is_empty_field = in_form and is_of_the_person(below.text)
    is_before_field = FIELD.match(below.text) and (in_form or not below.attached)
    if not has_colon or is_empty_field or is_before_field:
        return None
    return lambda other: (
        other.shape is Shape.TEXT
        and (other.attached or other is below or _is_spaced_item(block, below, other))
        and other.text[-1:] != ":"
        and not _has_other_sign(below, other)
    )


def _is_spaced_item(lead: Block, first: Block, other: Block) -> bool:
    """Whether a list goes on after an empty line, as one copied from a web page does."""
    if SIGN.match(first.text):
        return other.text[0:1] == first.text[0]
    if first.attached or not names_a_list(lead.text) or is_of_the_person(other.text):
        return False
    if first.text[:1].islower():
        return other.text[:1].islower()
    is_alike = other.text.endswith(".") == first.text.endswith(".") and len(other.text) < 100
    is_decided = DECIDED.match(other.text) or "instead" in other.text
    return is_alike and not is_decided and is_order(other.text, among_rules=True)


def _has_other_sign(first: Block, other: Block) -> bool:
    """A line with ✅ is not one of the things that the lead bans."""
    signs = [SIGN.match(block.text) for block in (first, other)]
    return len({is_ban(sign[0]) for sign in signs if sign}) > 1


def _is_lead(item: Block) -> bool:
    return bool(item.children) and item.children[0].text.endswith(":")


def _turns(item: Block) -> bool:
    """An item "Do:" with a list of its own is not one of the things that the lead above bans."""
    return len(item.children) > 1 and bool(OWN_LEAD.fullmatch(item.children[0].text))


def _forbids(text: str) -> bool:
    return len(text) < 200 and text.endswith(".") and bool(FORBIDS.search(text))


def _is_label(block: Block, above: Block | None) -> bool:
    """Whether a line with no colon is there for the list under it, as "Things to avoid" is."""
    text = block.text
    if POINTS_DOWN.search(text[-120:]) or DANGLING.search(text[-12:]) or _forbids(text):
        return True
    if SENTENCE_END.search(text[-5:]) or FIELD.match(text):
        return False
    line_above = above.text if block.attached and above and above.shape is Shape.TEXT else ""
    if line_above and not SENTENCE_END.search(line_above[-5:]):  # It is the last of a bare list.
        return bool(DECIDED.match(text))
    count = len(text.split())
    return count <= 2 or (count <= 8 and (is_ban(text) or not is_of_the_person(text)))
