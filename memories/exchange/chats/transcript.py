"""A chat that was copied as text, with "User:" or "### Assistant" before each turn."""

import re

from memories.exchange.chats.plain import ASSISTANTS, FORMAT
from memories.exchange.chats.talk import Said, Talk

TIME = r"[\[(]?\d[\d/.:,TZ+ -]{3,30}(?:[AP]M)?[\])]?"
PERSON = "user|human|you|me|prompt|usu[aá]rio|utilisateur|utente|(?:be)?nutzer|用户|ユーザー"
ANSWERER = f"{ASSISTANTS}|ass?istente?|助手|アシスタント"
# ### USER, **Assistant:**, You said:, [2025-03-04 09:00] User:, ## User (2025-03-04 09:00),
# Ada (user):, Assistant (Otto):
TURN = (
    rf"^(?P<heading>#{{1,6}} +)?(?:(?P<before>{TIME}) (?:- )?)?"
    r"[^\w\s+>-]{0,4} ?(?<!^\* )"
    r"(?:(?P<named>[^\W\d]\w{0,20}) \((?=(?:user|human|assistant|system)\)))?"
    rf"(?:(?P<person>%(person)s)|(?P<system>system)|{ANSWERER})"
    r"(?(named)\)|(?: said| \((?P<called>[^\W\d][^()\n]{0,30})\))?)"
    rf"(?:\*{{0,2}} (?:[-–—·] )?(?P<after>{TIME}))?"
    r"(?:\*{0,2}[:：]\*{0,2}|(?(heading)|%(mark)s)[ \t]*$)\s{0,8}(?=(?P<said>.{0,200}))"
)
BARE_OPENING = re.compile(rf"\s*(?:{PERSON})[ \t]*\n", re.IGNORECASE)
NAMED_OPENING = re.compile(r"\s*([A-Z][a-z]{1,20}): .*\?[ \t]*\n")
DAY = re.compile(r"\d[-/.]\d+[-/.]\d")
FENCED = re.compile(r"^```.*?(?:^```|\Z)", re.MULTILINE | re.DOTALL)
NOTE = re.compile(r"[-*+] |#|\W*[\w ]{1,30}:")
SMALL_TALK = re.compile(r"(?:hi|hello|hey|thanks?|good \w+|ok(?:ay)?|yes|no|sure)\b(?!-)", re.I)
NAME = re.compile(r"[A-Z][\w.-]*(?: [A-Z\d][\w.-]*)*|[a-z]+-?\d\S*")  # Otto, gpt-4o
TITLE = re.compile(r"\s*# +(.+)")
RULE = re.compile(r"\n(?:-{3,}|\*{3,})\Z")


def is_transcript(text: str) -> bool:
    """A person speaks and is answered. Notes under "## User" and "## Assistant" are bulleted."""
    turns, asked, answers = _turns(text), "", 0
    # Short turns may be the fields of a form, so they count only if the text opens with them.
    opens = bool(turns) and not TITLE.sub("", text[: turns[0].start()], count=1).strip()
    is_alone = len(re.findall(r"\S.*", text[:1000])) == 2
    for at, turn in enumerate(turns):
        said = turn["said"].rstrip()
        if turn["person"]:
            asked = asked if NOTE.match(said) else said
        elif asked and not turn["system"]:
            is_sentence = len(said.split()) > 3 or said.endswith(tuple(".!?。！？"))
            if asked.endswith(("?", "？")) or (is_sentence and not NOTE.match(said)):
                return True
            if opens and turns[at - 1]["person"] and not NOTE.match(said):
                answers += 1
                is_talk = SMALL_TALK.match(asked) or SMALL_TALK.match(said)
                if answers > 1 or is_talk or (is_alone and not NAME.fullmatch(said)):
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
            role = "user" if turn["person"] else "assistant"
            talk.said.append(Said(role, said, date, _name(turn)))
    return talk, bool(above[title.end() if title else 0 :].strip())


def _name(turn: re.Match[str]) -> str:
    return (turn["person"] and (turn["named"] or turn["called"])) or ""


def _turns(text: str) -> list[re.Match[str]]:
    """Outside code, whose place is kept by filling it in."""
    person, mark = PERSON, r"\*\*"
    # A bare "You" or a name could stand in any list, so it marks turns only if it opens the text.
    if BARE_OPENING.match(text):
        mark = r"(?:\*\*|(?(system)(?!)))"
    elif named := NAMED_OPENING.match(text):
        person += "" if re.fullmatch(ANSWERER, named[1], re.IGNORECASE) else f"|{named[1]}"
    turn = re.compile(TURN % {"person": person, "mark": mark}, re.IGNORECASE | re.MULTILINE)
    return list(turn.finditer(FENCED.sub(lambda code: "_" * len(code[0]), text)))
