"""Tells a person's words from the prompts that a chat front end writes by itself.

Open WebUI and its like ask for titles, tags and follow-ups in a user message that quotes the chat.
Taken for the person's, such a prompt becomes standing orders, and brings back what was forgotten.
Its wording changes with each release, so it is known by its shape.
"""

import re

# Orders are at the start of a prompt, and what they quote may be of any length.
OPENING = 4000

TASK_HEADING = re.compile(r"\s*#{1,4} ?(?:task|instructions?)\b", re.I)
QUOTED_CHAT = re.compile(r"<(?:chat_history|chat|conversation(?:_history)?|messages)>", re.I)

_ABOUT_THE_CHAT = (
    r"(?:title|tags|follow-?ups?|search queries)\b[^.\n]{0,160}"
    r"\b(?:th(?:e|is) (?:\w+ )?(?:chat|conversation)|following (?:prompt|query))\b"
)
_FOR_A_PROGRAM = r"\bJSON\b|only (?:with )?the title|title only|quotation marks|no quotes"
# A message that matches every pattern of a row is a job.
JOBS = {
    # "Generate a title for the chat above. Reply in JSON."
    "label": (
        rf"\A\W*(?:task\W+)?(?:please )?(?:generate|create|write|suggest|provide|give)\b"
        rf"[^.\n]{{0,80}}\b{_ABOUT_THE_CHAT}",
        _FOR_A_PROGRAM,
    ),
    # "Give this conversation a short title.", and on a later line "User: ..."
    "transcript": (
        r"\A(?=[^\n]{0,200}\bth(?:e|is) (?:chat|conversation)\b)"
        r"[\s\S]{0,300}?\btitle\b[\s\S]{0,300}?^(?:user|human): ",
    ),
    # "Your task is to pick an emoji for the speaker's mood. Message: ```...```"
    "emoji": (r"\A\s*your task\b[^\n]{0,200}\bemoji", r"^message: ?```"),
    # "You have been given responses from several models... Responses from models: ..."
    "merge": (r"\A\s*you have been\b[^\n]{0,80}\bresponses from \w+ models\b",),
}
_JOBS = [[re.compile(sign, re.I | re.M) for sign in signs] for signs in JOBS.values()]
# Without native tool calls, the tools are listed in the system text, and the chat is quoted.
TOOL_LIST, TOOL_QUERY = re.compile(r"\s*Available Tools:"), re.compile(r"(?:Query|History):\s")


def is_job(text: str, *, system: str = "") -> bool:
    """`text` is the last user message, after `question_in`."""
    if TASK_HEADING.match(text) and (QUOTED_CHAT.search(text) or _is_retrieval(text)):
        return True
    if TOOL_LIST.match(system) and TOOL_QUERY.match(text):
        return True
    return any(all(sign.search(text, 0, OPENING) for sign in signs) for signs in _JOBS)


def question_in(text: str) -> str:
    """The person's question, if a retrieval template is wrapped round it, or else all the text."""
    if not _is_retrieval(text):
        return text
    # The last end, since a retrieved page may hold one of its own, and words after it.
    head, _, tail = text.rpartition("</context>")
    if tail.lstrip().startswith("<user_query>"):
        tagged, _, after = tail.partition("</user_query>")
        tail = after.strip() or tagged.replace("<user_query>", "", 1)
    elif not tail.strip():
        before = head.partition("<context>")[0]
        tail = before.partition("<user_query>")[2].partition("</user_query>")[0]
    return tail.strip() or text


def _is_retrieval(text: str) -> bool:
    orders, _, rest = text.partition("<context>")
    return bool(
        TASK_HEADING.match(orders)
        and "</context>" in rest
        and ("<source" in rest or "<user_query>" in text or "user query" in orders.lower())
        and not QUOTED_CHAT.search(orders)
    )
