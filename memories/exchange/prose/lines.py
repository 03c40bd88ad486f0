"""Tells a wrapped paragraph from a list of bare lines, and takes the markup off a line."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from memories.exchange.prose.rules import HABIT, is_order, names_a_list

INVISIBLE = "\u200b\ufeff"
# Name: Ada
FIELD = re.compile(r"\W{0,4}(\w[^:：.,;!?`\n]{0,39}?)[*_]{0,2}(?::[*_]{0,2}(?:\s+|$)|：)")
SENTENCE_END = re.compile(r"""[.!?:。！？：]["'”’)*_`]{0,3}$""")
# No statement ends in these.
DANGLING = re.compile(
    r"(?:[,，、(]| (?:a|an|the|and|or|but|of|to|if|unless|than|that|which|whose|is|are|be|must"
    r"|should|not|never|don['’]t|your|their|its|our|my|any|every|into|via|because|when"
    r"|during|while|until|without|except|between))$"
)
# No statement starts with these.
CONTINUES = re.compile(r"(?:and|or|nor|but|unless|except|without|because|which|than|until) ")
BRACKETED = re.compile(r"<|\[(?![^\]]*\]\()")  # A tag, a date or a box, and not a link.
CARRIES_ON = re.compile(r"(?:It|Its|This|That|These|They|Otherwise|Instead|Then|But|If so)\b")
WRAPPED_AT = range(55, 125)  # The widths at which editors and people break a line.
LONGEST = 2000  # A longer line is left as it is, which bounds the patterns' cost.
CODE_SPAN = r"(?P<code>`[^`\n]+`)"
BOLD = re.compile(
    rf"{CODE_SPAN}|(?<![\w/*])\*\*(?P<words>[^\s/*].{{0,500}}?)(?<![\s/*])\*\*(?![/*])"
)
COMMENT = re.compile(rf"{CODE_SPAN}|\s?<!--.*?-->")
ITALIC_LABEL = re.compile(r"^(__|[*_])([^*_:]{1,40})(?::\1|\1:)(?=\s|$)")
TAGGED = re.compile(r"<([a-z][\w-]{3,})>([^<>]+)</\1>")  # <rule>Be brief</rule>
SUMMARY = re.compile(r"(?:<details[^<>]*>)?<summary>(?:<\w+>|\*)*([^<>*]+).*</summary>")
EMPHASISED = re.compile(r"(\*{1,3}|_{1,3})(?![\s*_])((?:(?!\1).)+?)(?<!\s)\1")


class Line(NamedTuple):
    at: int
    text: str


def unwrapped(lines: list[Line], *, document: bool) -> Iterator[Line]:
    """Each line by itself, unless it carries on from the one above."""
    texts = [line.text.strip() for line in lines]
    ends_in_sentence = bool(SENTENCE_END.search(texts[-1][-5:]))
    width, breaks = max(map(len, texts)), list(pairwise(texts))
    is_prose = document and ends_in_sentence
    is_wrapped = is_prose and any(_is_cut(above, below, texts[0]) for above, below in breaks)
    start, parts = lines[0].at, [texts[0]]
    for line, (above, below) in zip(lines[1:], breaks, strict=True):
        is_full = width in WRAPPED_AT and len(above) + len(below.partition(" ")[0]) > width - 8
        if below[:1].isupper() and (names_a_list(below) or names_a_list(above)):
            joins = not names_a_list(parts[0]) and _is_cut(above, below, parts[0], sure=True)
        elif SENTENCE_END.search(above[-5:]):
            refers_back = document and above[-1] != ":" and CARRIES_ON.match(below)
            joins = bool(refers_back) or (is_wrapped and is_full and not FIELD.match(above))
        elif _is_cut(above, below, parts[0], sure=not ends_in_sentence):
            joins = True
        else:
            is_long = len(above) >= 50 and (is_wrapped or not below[:1].isupper())
            joins = is_prose and (
                is_long or (is_full and not FIELD.match(above)) or _ends_rule(parts[0], below)
            )
        if joins and not _starts_anew(below):
            parts.append(below)
        else:
            yield Line(start, " ".join(parts))
            start, parts = line.at, [below]
    yield Line(start, " ".join(parts))


def _starts_anew(text: str) -> bool:
    return not text[:1].islower() and bool(FIELD.match(text) or BRACKETED.match(text))


def _is_cut(above: str, below: str, opening: str, *, sure: bool = False) -> bool:
    """Whether a sentence runs over the break. "likes tea" over "has a dog" does not."""
    if SENTENCE_END.search(above[-5:]) or not re.search(r"\w", below[:LONGEST]):
        return False
    goes_on = below.partition(" ")[0].islower() and not FIELD.match(below)
    if CONTINUES.match(below):
        return True
    is_sentence = goes_on and not opening[:1].islower()
    if dangling := DANGLING.search(above, max(len(above) - 12, 0)):
        # A list that was typed with commas has no full stop at its end.
        return is_sentence or not (sure and (dangling[0] == "," or HABIT.match(below)))
    return is_sentence and (not sure or (len(above) >= 40 and not HABIT.match(below)))


def _ends_rule(opening: str, below: str) -> bool:
    """Half of a rule may say the opposite of the whole, which is worse than two rules in one."""
    is_new = HABIT.match(below) or is_order(below, among_rules=True) or not below[:1].isalnum()
    return is_order(opening) and not is_new


def plain(text: str) -> str:
    """Without comments and bold. Code, links and globs such as src/**/*.ts stay as typed."""
    text = text.strip().lstrip(INVISIBLE).replace("\udc00", "\0")
    if len(text) > LONGEST:
        return text
    text = COMMENT.sub(lambda found: found["code"] or "", text).strip()
    if summary := SUMMARY.fullmatch(text):
        return f"**{summary[1].strip()}**"
    if tagged := TAGGED.fullmatch(text):
        text = f"{tagged[1]}: {tagged[2]}"
    if EMPHASISED.fullmatch(text) and not text.rstrip("*_").endswith(":"):
        return text  # It may be a heading, or a template's hint.
    return ITALIC_LABEL.sub(r"\2:", BOLD.sub(lambda found: found["code"] or found["words"], text))


def unemphasised(text: str) -> str:
    found = EMPHASISED.fullmatch(text) if len(text) <= LONGEST else None
    return found[2] if found and not re.fullmatch(r"__[a-z_]+__", text) else text
