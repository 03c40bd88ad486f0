"""A chat that was copied as text, with "User:" or "### Assistant" before each turn."""

import re

from memories.exchange.chats.plain import ASSISTANTS, FORMAT
from memories.exchange.chats.talk import Said, Talk

TIME = r"[\[(]?\d[\d/.:,TZ+ -]{3,30}(?:[AP]M)?[\])]?"
# ### USER, **Assistant:**, You said:, [2025-03-04 09:00] User:, ## User (2025-03-04 09:00)
TURN = re.compile(
    rf"^(?P<heading>#{{1,6}} +)?(?:(?P<before>{TIME}) (?:- )?)?"
    r"[^\w\s+>-]{0,4} ?(?<!^\* )"
    rf"(?:(?P<person>user|human|you|me|prompt)|(?P<system>system)|{ASSISTANTS})(?: said)?"
    rf"(?:\*{{0,2}} (?:[-–—·] )?(?P<after>{TIME}))?"
    r"(?:\*{0,2}:\*{0,2}|(?(heading)|\*\*)[ \t]*$)\s{0,8}(?=(?P<said>.{0,200}))",
    re.IGNORECASE | re.MULTILINE,
)
DAY = re.compile(r"\d[-/.]\d+[-/.]\d")
FENCED = re.compile(r"^```.*?(?:^```|\Z)", re.MULTILINE | re.DOTALL)
NOTE = re.compile(r"[-*+] |#|\W*[\w ]{1,30}:")
TITLE = re.compile(r"\s*# +(.+)")
RULE = re.compile(r"\n(?:-{3,}|\*{3,})\Z")


def is_transcript(text: str) -> bool:
    """A person speaks and is answered. Notes under "## User" and "## Assistant" are bulleted."""
    asked = ""
    for turn in _turns(text):
        said = turn["said"].rstrip()
        if turn["person"]:
            asked = asked if NOTE.match(said) else said
        elif asked and not turn["system"]:
            is_sentence = len(said.split()) > 3 or said.endswith((".", "!", "?"))
            if asked.endswith("?") or (is_sentence and not NOTE.match(said)):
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
            time = (turn["before"] or turn["after"] or "").strip("[]() -")
            date = time if DAY.search(time) else None
            talk.said.append(Said("user" if turn["person"] else "assistant", said, date))
    return talk, bool(above[title.end() if title else 0 :].strip())


def _turns(text: str) -> list[re.Match[str]]:
    """Outside code, whose place is kept by filling it in."""
    return list(TURN.finditer(FENCED.sub(lambda code: "_" * len(code[0]), text)))
