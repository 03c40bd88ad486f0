"""Rewrites any formatting into one plain form, and remembers where each character came from.

In the plain form escapes are decoded, emphasis and inline tags are gone, an element reads
"name: content", a tab parts cells, a newline parts lines, and every dash or arrow is " - ".
"""

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable

_INLINE = "a|b|i|u|s|em|strong|span|code|kbd|samp|tt|mark|font|small|label|value|string"
_BLOCK = "p|div|br|hr|li|ul|ol|dl|dt|dd|h[1-6]|pre|blockquote|table|thead|tbody|tr|key|name"
_ATTRIBUTES = r"(?: [^<>]{0,200}+)?/?"


def _decoded(found: re.Match[str]) -> str:
    written = found[0]
    if written[0] == "&":
        return html.unescape(written)
    if written[0] == "%":
        return chr(int(written[1:], 16))
    if written[0] != "\\":
        return unicodedata.normalize("NFKC", written)
    escaped = written.lstrip("\\")
    if escaped[0] == "u":
        return chr(int(escaped[1:], 16))
    return {"n": "\n", "r": "\n", "t": "\t"}.get(escaped, escaped)


# In order, each with an example of what it reads.
_REWRITES: list[tuple[re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (re.compile(pattern, re.I), plain)
    for pattern, plain in (
        # pass\u0077ord, \"password\", &quot;, password%3D, and full-width or bold letters
        (
            r"\\{1,3}(?-i:u[0-9a-fA-F]{4}|[nrt\"'_*/-])|&#?\w{2,8};|%(?:3[ad]|2[02])"
            r"|[\xa0\u2000-\u200a\u202f\u3000\uff01-\uff5e\U0001d400-\U0001d7ff]",
            _decoded,
        ),
        (r"[\xad\u200b-\u200f\u2060\ufeff]+|\x1b\[[\d;]{0,20}m|<!\[CDATA\[|\]\]>", ""),
        # name="password" value="…", as XML, JSON and YAML write a pair
        (r"[\"']?[,\s]\s{0,40}+[\"']?value[\"']? ?[:=]", ":"),
        # <property name="password">…
        (r"<[\w:.-]{1,40}+ (?:name|key|id)=[\"']([\w .-]{1,60}+)[\"']>", r"\n\1: "),
        (rf"</?(?:{_INLINE}){_ATTRIBUTES}>|<t[dh]{_ATTRIBUTES}>", ""),
        (r"</t[dh]>\s*", "\t"),
        # <password>…</password>. With no end tag it is a placeholder.
        (
            rf"<(?!(?:{_BLOCK})\b)([\w:.-]{{1,60}}+){_ATTRIBUTES}>\s*+(?=[^<]{{0,400}}+</\1>)",
            r"\n\1: ",
        ),
        (rf"<(?:{_BLOCK}){_ATTRIBUTES}>|</[\w:.-]{{1,60}}+>|```(?:\w{{1,12}}(?=\r?\n))?", "\n"),
        # **Password:**, _password_
        (r"(?<![\w*])(?:[*_]{1,3}|~~)(?=[^\s*_~])|(?<=[^\s*_~])(?:[*_]{1,3}|~~)(?![\w*])", ""),
        (r"; ", "\n"),  # As a list reads once its lines are joined
        # Blank lines, a table's rule, and the bullet or quote mark that starts a line
        (r"[\r\n\u2028](?:\s|[-=+|:─┼]{3}[-=+|:─┼ ]*+(?=[\r\n])|[-*•>#]{1,6} )*+", "\n"),
        (r"  +", " "),
        (r" ?[|│\t] ?", "\t"),
        (r" (?:--?|~|>>?) | ?(?:--?>|[–—→⇒➜➡»]|(?<!\.)\.{3,}+(?= )) ?", " - "),
    )
]


class Plain:
    def __init__(self, written: str) -> None:
        self.text = written
        # For each rewrite, its edits: where each starts and ends, after it and before it.
        self._rounds: list[list[tuple[int, int, int, int]]] = []
        for pattern, plain in _REWRITES:
            self._rewrite(pattern, plain)

    def written_span(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch of the plain text stands in the text as it was written."""
        for edits in reversed(self._rounds):
            start, end = _origin(edits, start)[0], _origin(edits, end - 1)[1]
        return start, end

    def _rewrite(
        self, pattern: re.Pattern[str], plain: str | Callable[[re.Match[str]], str]
    ) -> None:
        edits: list[tuple[int, int, int, int]] = []

        def edit(found: re.Match[str]) -> str:
            new = (
                plain(found) if callable(plain) else found.expand(plain) if "\\" in plain else plain
            )
            if new != found[0]:
                start = found.start() + (edits[-1][1] - edits[-1][3] if edits else 0)
                edits.append((start, start + len(new), *found.span()))
            return new

        self.text = pattern.sub(edit, self.text)
        if edits:
            self._rounds.append(edits)


def _origin(edits: list[tuple[int, int, int, int]], position: int) -> tuple[int, int]:
    """The stretch that the character at this position was made from."""
    if index := bisect_right(edits, position, key=lambda edit: edit[0]):
        _, end, old_start, old_end = edits[index - 1]
        if position < end:
            return old_start, old_end
        position += old_end - end
    return position, position + 1
