"""A chat that was copied as text, with "User:" or "### Assistant" before each turn."""

import re

from memories.exchange.chats.plain import ASSISTANTS, FORMAT
from memories.exchange.chats.talk import Said, Talk

# ### USER, **Assistant:**, You said:
TURN = re.compile(
    rf"^(?P<heading>#{{1,6}} +)?[^\w\s+>-]{{0,4}} ?(?<!^\* )"
    rf"(?:(?P<person>user|human|you|me)|(?P<system>system)|{ASSISTANTS})(?: said)?"
    r"(?:\*{0,2}:\*{0,2}|(?(heading)|\*\*)[ \t]*$)\s{0,8}(?=(?P<said>.{0,200}))",
    re.IGNORECASE | re.MULTILINE,
)
FENCED = re.compile(r"^```.*?(?:^```|\Z)", re.MULTILINE | re.DOTALL)
NOTE = re.compile(r"[-*+] |#|\W*[\w ]{1,30}:")
TITLE = re.compile(r"\s*# +(.+)")
RULE = re.compile(r"\n(?:-{3,}|\*{3,})\Z")


def is_transcript(text: str) -> bool:
    """A person speaks and is answered. Notes under "## User" and "## Assistant" are bulleted."""
    asked = False
    for turn in _turns(text):
        said = turn["said"]
        if turn["system"] or NOTE.match(said):
            continue
        if turn["person"]:
            asked = True
        elif asked and (len(said.split()) > 3 or said.rstrip().endswith((".", "!", "?"))):
            return True
    return False


def read(text: str) -> tuple[Talk, bool]:
    """Also whether more than a title stands above the first turn."""
    turns = _turns(text)
    above = text[: turns[0].start()]
    title = TITLE.match(above)
    talk = Talk(FORMAT, title=title[1] if title else "")
    for turn, end in zip(turns, [*(t.start() for t in turns[1:]), len(text)], strict=True):
        if not turn["system"]:
            said = RULE.sub("", text[turn.end() : end].strip()).strip()
            talk.said.append(Said("user" if turn["person"] else "assistant", said))
    return talk, bool(above[title.end() if title else 0 :].strip())


def _turns(text: str) -> list[re.Match[str]]:
    """Outside code, whose place is kept by filling it in."""
    return list(TURN.finditer(FENCED.sub(lambda code: "_" * len(code[0]), text)))
