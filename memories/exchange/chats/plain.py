"""Chats in no tool's own shape: records that each have a role and a text, in JSON or a table."""

import re
from collections.abc import Iterable
from typing import Any

from memories.exchange.chats.talk import Loss, Losses, Said, Talk, keyword, word, words_in
from memories.exchange.fields.rows import named_fields
from memories.exchange.records import Place
from memories.text.json import as_object

FORMAT = "chats"
PEOPLE = "user|human|you|me|customer|prompt"
ASSISTANTS = (
    r"(?:ai )?assistant|ai|(?:chat)?bot|model|llm|response|(?:chat)?gpt(?:[ -]\d[\w.-]*)?"
    "|claude|gemini|copilot|grok|deepseek|perplexity"
)
ROLES = {
    "user": re.compile(PEOPLE),
    "assistant": re.compile(ASSISTANTS),
    "tool": re.compile("tool|function|observation"),
    "system": re.compile("system|developer"),
}
OF_TURNS = ("role", "sender", "speaker", "from")
SPEAKER = (*OF_TURNS, "author", "type", "who", "participant", "name")
TEXT = ("content", "text", "message", "value", "parts", "body")
TIME = ("created_at", "timestamp", "create_time", "time", "date", "datetime", "sent_at")
CHAT = ("conversation_id", "session_id", "chat_id", "thread_id", "conversation", "session", "chat")
TITLE = ("title", "conversation_title", "subject")
LISTS = ("messages", "conversation", "conversations", "history", "turns", "chat", "contents")
# Of records that say who wrote them, or list messages, and yet are memories.
OF_MEMORIES = frozenset(["memory", "memories", "results", "core_memory"])
USED = frozenset([*SPEAKER, *TEXT, *TIME, *CHAT, *TITLE, *LISTS, "id", "user_id"])


def is_answered(records: Iterable[Any]) -> bool:
    """Whether several take turns in them. What the others said is not the person's fact."""
    roles, speakers = set(), set()
    for record in filter(is_message, records):
        roles.add(role := _role(fields := _fields(record)))
        # A list of memories may well have an author or a type, and that may be "Claude".
        if roles >= {"user", "assistant"} or (role == "assistant" and fields.keys() & OF_TURNS):
            return True
        # And a `role` may be a job, unless somebody's is "user".
        if fields.keys() & {"role", "sender", "speaker"}:
            speakers.add(keyword(_speaker(fields)))
            if len(speakers) > 1 and ("user" in roles or "role" not in fields):
                return True
    return False


def is_message(record: object) -> bool:
    fields = _fields(record)
    return bool(_speaker(fields) and fields.keys() & TEXT and not fields.keys() & OF_MEMORIES)


def messages_in(item: object) -> list[Any]:
    """Those of a chat that lists its own, or else none."""
    fields = named_fields(as_object(item))
    if fields.keys() & OF_MEMORIES:
        return []
    for listed in (item, *map(fields.get, LISTS)):
        if isinstance(listed, list) and any(_role(_fields(each)) for each in listed):
            return listed if any(map(is_message, listed)) else []
    return []


def heading(record: object, place: Place, *, is_chat: bool = False) -> Talk:
    """What a chat says of itself, or a message of its chat."""
    fields = _fields(record)
    return Talk(
        FORMAT,
        id=word(_first(fields, (*CHAT[:4], "id", "uuid") if is_chat else CHAT)),
        title=word(_first(fields, (*TITLE, "name") if is_chat else TITLE)),
        date=_first(fields, TIME),
        user_id=word(fields.get("user_id")).strip(),
        place=place,
    )


def add(talk: Talk, record: object, losses: Losses) -> None:
    fields = _fields(record)
    role = _role(fields)
    if role == "system" or not is_message(record) or fields.get("is_meta"):
        losses[Loss.WORKINGS] += 1
        return
    text = words_in(_first(fields, TEXT), losses)
    name = word(fields.get("name")) if role else _speaker(fields)
    talk.said.append(Said(role or "user", text, _first(fields, TIME), name, by_guest=not role))


def _fields(record: object) -> dict[str, Any]:
    """Logs, and LangChain, keep the message itself one level down."""
    fields = named_fields(as_object(record))
    inner = as_object(fields.get("message") or fields.get("data"))
    return {**inner, **fields, **{name: inner[name] for name in ("role",) if name in inner}}


def _speakers(fields: dict[str, Any]) -> list[str]:
    values = (fields[name] for name in SPEAKER if name in fields)
    return [word(as_object(value).get("role") or value).strip() for value in values]


def _speaker(fields: dict[str, Any]) -> str:
    return next(filter(None, _speakers(fields)), "")


def _role(fields: dict[str, Any]) -> str:
    if isinstance(by_user := fields.get("is_created_by_user"), bool):  # LibreChat
        return "user" if by_user else "assistant"
    speakers = list(map(keyword, _speakers(fields)))
    if speakers[:1] == ["agent"] and fields.keys() & OF_TURNS:  # As a type, it is a memory's.
        return "assistant"
    return next((role for s in speakers for role, named in ROLES.items() if named.fullmatch(s)), "")


def _first(fields: dict[str, Any], names: Iterable[str]) -> Any:
    return next((fields[name] for name in names if fields.get(name) not in (None, "", [])), None)
