"""Makes headings of the XML tags that prompts are divided with, such as <never>."""

import re
from collections.abc import Iterator
from dataclasses import replace

from memories.exchange.prose.blocks import Block, Shape
from memories.exchange.prose.rules import is_ban

TAG = 7  # The level of the outermost. Each tag leaves room below it for the six levels of "#".
DEEPEST = 20
TAG_LINE = re.compile(r"<(/?)([A-Za-z][\w-]*)( [^<>]*=[^<>]*)? ?/?>")
VALUE = re.compile(r"""=\s*(?:"([^"]+)"|'([^']+)'|([\w-]+))""")
LAYOUT_TAGS = {
    *("details", "div", "p", "br", "img", "center", "summary", "hr", "a", "span", "picture"),
    *("table", "thead", "tbody", "tr", "td", "th", "ul", "ol", "li", "h1", "h2", "h3", "h4"),
}


def with_tags_as_headings(blocks: list[Block]) -> Iterator[Block]:
    """A closing tag becomes an empty heading. A tag that is never closed holds no other."""
    tags = [TAG_LINE.fullmatch(each.text) if each.shape is Shape.TEXT else None for each in blocks]
    last_closed = {tag[2]: at for at, tag in enumerate(tags) if tag and tag[1]}
    opened: list[re.Match[str]] = []
    for at, (block, tag) in enumerate(zip(blocks, tags, strict=True)):
        if not tag:
            is_banned = block.shape is Shape.HEADING and any(is_ban(_label(t)) for t in opened)
            yield replace(block, level=block.level + TAG * len(opened)) if is_banned else block
        elif tag[2].lower() not in LAYOUT_TAGS:
            while tag[1] and any(each[2] == tag[2] for each in opened):
                if opened.pop()[2] == tag[2]:
                    break
            level = TAG * (len(opened) + 1)
            yield replace(block, shape=Shape.HEADING, level=level, text=_label(tag))
            if not tag[1] and last_closed.get(tag[2], 0) > at and len(opened) < DEEPEST:
                opened.append(tag)


def _label(tag: re.Match[str]) -> str:
    """With its attributes' values, as <example type="invalid"> is the opposite of <example>."""
    values = ", ".join(map("".join, VALUE.findall(tag[3] or "")))
    name = re.sub("[_-]", " ", tag[2])
    return "" if tag[1] else f"{name} ({values})" if values else name
