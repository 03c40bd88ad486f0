"""Open WebUI's export of chats. Older files have no `chat` wrapper."""

import re
from typing import Any

from memories.exchange.chats.talk import (
    Loss,
    Losses,
    Said,
    Talk,
    kept_branch,
    keyword,
    number,
    word,
    words_in,
)
from memories.text.json import as_object, as_objects

# It keeps a model's reasoning and tool calls inside the reply's text.
WORKINGS = re.compile(
    r'(?:<details type="\w+".*?(?:</details>|\Z)|\A\s*<think>.*?(?:</think>|\Z))\s*', re.DOTALL
)


def is_chat(item: dict[str, Any]) -> bool:
    chat = as_object(item.get("chat"))
    return bool(chat.keys() & {"history", "messages"}) or isinstance(
        as_object(item.get("history")).get("messages"), dict
    )


def read(item: dict[str, Any], losses: Losses) -> Talk:
    chat = as_object(item.get("chat")) or item
    talk = Talk(
        "open-webui",
        id=word(item.get("id") or chat.get("id")),
        title=word(item.get("title") or chat.get("title")),
        date=item.get("created_at") or chat.get("timestamp"),
        user_id=word(item.get("user_id")),
    )
    for message in _kept(chat, losses):
        if (role := keyword(message.get("role"))) not in ("user", "assistant"):
            losses[Loss.WORKINGS] += 1
            continue
        replies = [out for out in as_objects(message.get("output")) if out.get("type") == "message"]
        parts = [part for reply in replies for part in as_objects(reply.get("content"))]
        text = words_in(message.get("content") or parts, losses)
        if role == "assistant":
            text, count = WORKINGS.subn("", text)
            losses[Loss.WORKINGS] += count
        losses[Loss.MEDIA] += len(as_objects(message.get("files")))
        talk.said.append(Said(role, text, message.get("timestamp")))
    return talk


def _kept(chat: dict[str, Any], losses: Losses) -> list[dict[str, Any]]:
    history = as_object(chat.get("history"))
    messages = {id: as_object(each) for id, each in as_object(history.get("messages")).items()}
    if not messages:
        return as_objects(chat.get("messages"))
    branch = kept_branch(
        {id: word(message.get("parentId")) for id, message in messages.items()},
        word(history.get("currentId")),
        losses,
        newest=lambda id: number(messages[id].get("timestamp")),
    )
    return [messages[id] for id in branch]
