"""What stands among memories and is none: a template's hints, and an assistant's chat."""

import re

from memories.exchange.prose.lines import FIELD, LONGEST, SENTENCE_END, unemphasised
from memories.exchange.prose.rules import DECIDED, is_of_the_person, is_order

HINT = "It is a template's hint or an empty field."
CHATTER = "It is the assistant talking, not one of its memories."

# _(optional)_, [Your name], {{city}}, <fill in>, TBD, ?
BLANK = re.compile(
    r"[*_]+\(.*\)[*_]+|\((?:optional|none yet|empty|unknown|tbd)\)"
    r"|\((?:to be|not yet|add|fill|e\.g)\b.*\)"
    r"|\[(?![xX✓]\])[^\W\d][^\[\]]*\]|\{\{[^{}]*\}\}|<[a-z _-]{3,}>|e\.g\. .*|fill (?:this )?in\.?"
    r"|(?:add|describe|write|put|list) (?:your|any|details|notes|more|info)[\w ,]{0,60} here\.?"
    r"|tbd|tba|todo|unknown|n/a|not (?:yet )?(?:set|specified|provided|known)|[-–—?_.… ]*",
    re.IGNORECASE,
)
# [2 lines: who they are], What to put here: …
ADVICE = re.compile(
    r"\[[^\[\]]*[a-z]{3}:? [a-z][^\[\]]*\]$|what (?:to (?:put|write|add)|goes|belongs) here:", re.I
)
# In italics, these words speak to whoever fills the template in.
TO_THE_WRITER = re.compile(
    r"\b(?:fill|add|update[ds]?|record|replace|edit|curated|this (?:file|section|is)|here"
    r"|your?|over time|e\.g)\b",
    re.IGNORECASE,
)
ABOUT_THE_FILE = re.compile(
    r"this (?:file|document) (?:provides|contains|gives|describes|holds|stores) "
    r"(?:\w+,? ){0,3}(?:guidance|guidelines|instructions|information|context|memories)\b"
    r"|this is your (?:\w+ )?(?:long-term |curated )memory\b"
    r"|the more you know, the better you can help",
    re.IGNORECASE,
)
# [Setup](#setup), a badge, @AGENTS.md, [!NOTE]
SIGNPOST = re.compile(r"\[[^\]]*\]\(#[^)]*\)|\[?!\[.*\)|@[\w./~-]+\.mdc?|\[![A-Z]+\]")
STRUCK_OUT = re.compile(r"~~[^~]+~~\W*")

_MEMORY = r"(?:remember|know|memor|stored|saved|learned|noted|gathered|about you|list|summary)"
OPENING = re.compile(
    r"(?:sure(?: thing)?|certainly|of course|absolutely|ok(?:ay)?|alright|got it|no problem"
    r"|happy to help|claro|bien sûr|gerne?|natürlich|certo)(?: ?[!,.:—–]|$)"
    r"|(?:here(?:['’]s| is| are)|below (?:is|are)|(?:this|these) (?:is|are) (?:what|all|every))"
    rf".*{_MEMORY}|(?:based on|from) (?:our|your|what).*(?:here|{_MEMORY}).*:$"
    r"|i (?:currently )?(?:remember|know|have (?:stored|saved)) the following"
    r"|(?:voici|hier (?:ist|sind)|aquí (?:está|tienes)|esto es) (?:tout|ce|alles|was|todo|lo)\b",
    re.IGNORECASE,
)
CLOSING = re.compile(
    r"(?:(?:just |please )?let me know|tell me|feel free|if you(?:['’]d| would)? (?:like|want))\b"
    r".*\b(?:update|forg[eo]t|change|add|remove|correct|delete|edit|anything|missing)"
    r"|(?:would you like|do you want|want) (?:me )?to\b.*\?|(?:is there )?anything else\b.*\?"
    r"|(?:i )?hope (?:this|that) helps"
    r"|th(?:at|is)(?:['’]s| is) (?:all|everything|the (?:complete|full|whole) (?:set|list))\b",
    re.IGNORECASE,
)


def why_not_a_memory(text: str) -> str:
    """The reason to report, or nothing if it is one."""
    if len(text) > LONGEST or "\n" in text:
        return ""
    words = unemphasised(text)
    label = FIELD.match(text)
    value = text[label.end() :] if label else text
    is_blank = BLANK.fullmatch(value) or BLANK.fullmatch(unemphasised(value))
    if is_blank and (not label or value or len(label[1].split()) <= 4):
        return HINT
    if ADVICE.match(words):
        return HINT
    if words != text and text[1] not in "*_" and TO_THE_WRITER.search(words):
        return "" if DECIDED.match(words) or is_of_the_person(words) else HINT
    if ABOUT_THE_FILE.match(words):
        return "It only describes the file."
    if SIGNPOST.fullmatch(text):
        return "It only points somewhere else."
    return "It is struck out." if STRUCK_OUT.fullmatch(text) else ""


def is_caption(text: str) -> bool:
    """Under a heading, "*Key decisions, and why they were made*" says what should go there."""
    words = unemphasised(text)
    is_italic = words != text and text[1] not in "*_"
    return (
        is_italic and not SENTENCE_END.search(words) and ": " not in words and not is_order(words)
    )


def is_opening(text: str) -> bool:
    return len(text) < 400 and bool(OPENING.match(unemphasised(text)))


def is_closing(text: str) -> bool:
    return len(text) < 400 and bool(CLOSING.match(unemphasised(text)))
