"""Tells a conversation from a list of memories. What an assistant said is nobody's fact."""

import re
from collections.abc import Iterable
from typing import Any

from memories.errors import Invalid
from memories.exchange.rows import field_name

REASON = "It is a conversation, not a list of memories."
SPEAKER_FIELDS = ("role", "sender", "author", "speaker", "from", "type")
PEOPLE = "user|human|you|me"
ASSISTANTS = "assistant|ai|bot|model|gpt|chatgpt|claude|gemini|copilot"
ASSISTANT = re.compile(ASSISTANTS, re.IGNORECASE)
# ### USER, **Assistant:**, You said:
TURN = re.compile(
    rf"^(?P<heading>#{{1,6}} +)?[^\w\s+-]{{0,4}} ?(?<!^\* )"
    rf"(?:(?P<person>{PEOPLE})|{ASSISTANTS})(?: said)?"
    r"(?:\*{0,2}:\*{0,2}|(?(heading)|\*\*)[ \t]*$)\s{0,8}(?=(?P<said>.{0,200}))",
    re.IGNORECASE | re.MULTILINE,
)
FENCED = re.compile(r"^```.*?(?:^```|\Z)", re.MULTILINE | re.DOTALL)


def refusal() -> Invalid:
    return Invalid(
        "This is a conversation, not a list of memories. Ask the assistant to list what it "
        "remembers about you, and import that list."
    )


def is_text(text: str) -> bool:
    """A person speaks and is answered. Notes under "## User" and "## Assistant" are bulleted."""
    asked = False
    for turn in TURN.finditer(FENCED.sub("", text)):
        said = turn["said"]
        if re.match(r"[-*+] |#|\W*[\w ]{1,30}:", said):
            continue
        if turn["person"]:
            asked = True
        elif asked and (len(said.split()) > 3 or said.rstrip().endswith((".", "!", "?"))):
            return True
    return False


def is_records(records: Iterable[Any]) -> bool:
    """Whether any of these JSON records or table rows is an assistant's turn."""
    for record in records:
        # mem0 says whose words a memory came from, and calls it a memory.
        if isinstance(record, dict) and "memory" not in record:
            speakers = (
                value for name, value in record.items() if field_name(name) in SPEAKER_FIELDS
            )
            if any(_is_assistant(speaker) for speaker in speakers):
                return True
    return False


def _is_assistant(speaker: object) -> bool:
    name = speaker.get("role") if isinstance(speaker, dict) else speaker
    return isinstance(name, str) and bool(ASSISTANT.fullmatch(name.strip()))
