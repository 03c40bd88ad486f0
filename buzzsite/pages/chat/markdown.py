"""Renders a model's Markdown, which is as untrusted as anything that the model has read.

HTML stays text. An image becomes a link, since loading it would tell its host whatever its address
holds. Only absolute web and mail addresses are links at all.
"""

from collections.abc import Sequence
from typing import Any

from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

# Parsing takes about a millisecond for 2,000 characters, and a page has 50 messages.
MOST_CHARS = 30_000
SCHEMES = ("https://", "http://", "mailto:")
LINK = {"rel": "noopener noreferrer nofollow", "target": "_blank"}


def render_markdown(text: str) -> SafeString:
    html = mark_safe(_parser.render(text[:MOST_CHARS]))
    if rest := text[MOST_CHARS:]:
        return format_html('{}<p class="text">{}</p>', html, rest)
    return html


def without_marks(text: str) -> str:
    """Its words on one line, for a list of links."""
    blocks = (
        "".join(" " if "break" in part.type else part.content for part in block.children or [block])
        for block in _parser.parse(text)
    )
    return " ".join(" ".join(blocks).split())


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(SCHEMES)


def _fit_the_page(state: StateCore) -> None:
    for token in state.tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 1, 6)}"
        elif token.type == "table_open":
            token.attrSet("tabindex", "0")  # It may scroll sideways.
        elif style := token.attrs.pop("style", None):  # The content security policy forbids it.
            token.attrSet("class", str(style).removeprefix("text-align:"))
        for child in token.children or ():
            if child.type == "link_open":
                child.attrs.update(LINK)


def _image(renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    image = tokens[at]
    return format_html(
        '<a href="{}" rel="{rel}" target="{target}">Image: {}</a>',
        image.attrs["src"],
        image.content or image.attrs["src"],
        **LINK,
    )


def _code(renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    return render_to_string("chat/code.html", {"code": tokens[at].content.removesuffix("\n")})


_parser = _Parser("js-default", {"html": False, "breaks": True, "maxNesting": 12})
_parser.core.ruler.push("fit_the_page", _fit_the_page)
_parser.add_render_rule("image", _image)
_parser.add_render_rule("fence", _code)
_parser.add_render_rule("code_block", _code)
