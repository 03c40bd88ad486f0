"""The `conversations.json` of Claude's data export."""

from typing import Any

from memories.exchange.chats.talk import (
    Loss,
    Losses,
    Said,
    Talk,
    kept_branch,
    keyword,
    word,
    words_in,
)
from memories.text.json import as_object, as_objects

ROLES = {"human": "user", "user": "user", "assistant": "assistant"}
NO_PARENT = "00000000-0000-"


def is_chat(item: dict[str, Any]) -> bool:
    return "chat_messages" in item


def read(chat: dict[str, Any], losses: Losses) -> Talk:
    talk = Talk(
        "claude",
        id=word(chat.get("uuid")),
        title=word(chat.get("name")),
        date=chat.get("created_at"),
        user_id=word(as_object(chat.get("account")).get("uuid")),
    )
    for message in _kept(chat, losses):
        if not (role := ROLES.get(keyword(message.get("sender")))):
            losses[Loss.WORKINGS] += 1
            continue
        # Where there are parts, `text` holds the reasoning as well.
        text = words_in(message.get("content") or message.get("text"), losses)
        if role == "user":
            text = text or word(message.get("text"))
        date = message.get("created_at")
        talk.said.append(Said(role, text, date))
        # A pasted document is not the person's words, so it is kept as a tool's result.
        for attached in as_objects(message.get("attachments")):
            if pasted := word(attached.get("extracted_content")):
                titled = "\n\n".join(filter(None, [word(attached.get("file_name")), pasted]))
                talk.said.append(Said("tool", titled, date, "attachment"))
        losses[Loss.MEDIA] += len(as_objects(message.get("files")))
    return talk


def _kept(chat: dict[str, Any], losses: Losses) -> list[dict[str, Any]]:
    """Older exports have no tree. Newer ones list every branch, and seldom say which was kept."""
    listed = as_objects(chat["chat_messages"])
    messages = {word(message.get("uuid")): message for message in listed}
    named = {id: word(message.get("parent_message_uuid")) for id, message in messages.items()}
    if len(messages) < len(listed) or not any(parent in messages for parent in named.values()):
        return listed
    parents = {
        id: parent if parent in messages or parent.startswith(NO_PARENT) else before
        for (id, parent), before in zip(named.items(), ["", *named], strict=False)
    }
    branch = kept_branch(
        parents,
        word(chat.get("current_leaf_message_uuid")),
        losses,
        newest=lambda id: word(messages[id].get("created_at")),
    )
    return [messages[id] for id in branch]
