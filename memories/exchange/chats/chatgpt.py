"""ChatGPT's `conversations.json`: each conversation is a tree, of which one branch was kept."""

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
from memories.text.json import as_object

SPOKEN = (None, "text", "multimodal_text")
# Its widgets lie between private-use characters. That of an entity holds a name that was shown.
ENTITY = re.compile(r'\ue200entity\ue202\["[^"\ue200]*",\s*"([^"\ue200]*)"[^\ue200\ue201]*\ue201')
WIDGET = re.compile(r" ?(?:\ue200[^\ue200\ue201]*\ue201|【[\d:]+†[^【】]*】)|[\ue203-\ue206]")


def is_chat(item: dict[str, Any]) -> bool:
    nodes = item.get("mapping")
    if not isinstance(nodes, dict):
        return False
    is_tree = any(as_object(node).keys() & {"message", "children"} for node in nodes.values())
    return is_tree or bool(item.keys() & {"current_node", "create_time"})


def messages_of(chat: dict[str, Any], losses: Losses) -> list[dict[str, Any]]:
    """Those of the kept branch, hidden ones included."""
    nodes = {id: as_object(node) for id, node in chat["mapping"].items()}
    messages = {id: as_object(node.get("message")) for id, node in nodes.items()}
    parents = {id: word(node.get("parent")) for id, node in nodes.items()}
    if not any(parents.values()):
        return [message for message in messages.values() if message]
    branch = kept_branch(
        parents,
        word(chat.get("current_node")),
        losses,
        newest=lambda id: number(messages[id].get("create_time")),
    )
    return [messages[id] for id in branch if messages[id]]


def read(chat: dict[str, Any], messages: list[dict[str, Any]], losses: Losses) -> Talk:
    talk = Talk(
        "chatgpt",
        id=word(chat.get("conversation_id") or chat.get("id")),
        title=word(chat.get("title")),
        date=chat.get("create_time") or chat.get("update_time"),
        off_record=is_unremembered(chat),
    )
    for message in messages:
        content, role = as_object(message.get("content")), role_of(message)
        if (
            role in ("user", "assistant")
            and message.get("recipient") in (None, "all")
            and content.get("content_type") in SPOKEN
            and not as_object(message.get("metadata")).get("is_visually_hidden_from_conversation")
        ):
            text = words_in(content.get("parts"), losses)
            if role == "assistant":
                text = WIDGET.sub("", ENTITY.sub(r"\1", text))
            talk.said.append(Said(role, text, message.get("create_time")))
        elif content.get("parts") != [""] and not word(content.get("content_type")).endswith(
            "editable_context"
        ):
            losses[Loss.WORKINGS] += message.get("recipient") != "bio"
    return talk


def role_of(message: dict[str, Any]) -> str:
    return keyword(as_object(message.get("author")).get("role"))


def is_unremembered(chat: dict[str, Any]) -> bool:
    return chat.get("is_do_not_remember") is True or chat.get("is_temporary_chat") is True
