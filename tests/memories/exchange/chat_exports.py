"""Invented chats in the shapes that ChatGPT, Claude and Open WebUI export."""

from datetime import timedelta

from tests.memories.exchange.reading import utc

BEGAN = utc(2025, 3, 4, 9)
ROLES = ("user", "assistant")


def at(minutes):
    return BEGAN + timedelta(minutes=minutes)


def said(bundle):
    return [[(turn.role, turn.content) for turn in chat.turns] for chat in bundle.conversations]


def gpt_message(role, text="", **more):
    content = {"content_type": "text", "parts": [text]}
    return {"author": {"role": role}, "recipient": "all", "content": content, **more}


def bio(text):
    return gpt_message("assistant", text, recipient="bio")


def chatgpt(*turns, id="c1", title="Bread", minute=0, **more):
    """Texts take turns, the person first. A dict is a whole message."""
    mapping, last = {"root": {"id": "root", "message": None, "parent": None}}, "root"
    for number, turn in enumerate(turns):
        message = gpt_message(ROLES[number % 2], turn) if isinstance(turn, str) else turn
        message = {"create_time": at(minute + number).timestamp(), **message}
        mapping[f"m{number}"] = {"id": f"m{number}", "parent": last, "message": message}
        last = f"m{number}"
    about = {"conversation_id": id, "title": title, "create_time": at(minute).timestamp()}
    return {**about, "current_node": last, "mapping": mapping, **more}


def claude(*turns, id="c1", title="Bread"):
    messages = [
        {
            "uuid": f"m{number}",
            "parent_message_uuid": f"m{number - 1}" if number else "00000000-0000-4000-8000-0",
            "sender": ("human", "assistant")[number % 2],
            "text": text,
            "content": [{"type": "text", "text": text}],
            "created_at": at(number).isoformat(),
        }
        for number, text in enumerate(turns)
    ]
    return {"uuid": id, "name": title, "created_at": at(0).isoformat(), "chat_messages": messages}


def open_webui(*turns, id="c1", title="Bread"):
    messages = {
        f"m{number}": {
            "parentId": f"m{number - 1}" if number else None,
            "role": ROLES[number % 2],
            "content": text,
            "timestamp": int(at(number).timestamp()),
        }
        for number, text in enumerate(turns)
    }
    history = {"currentId": f"m{len(turns) - 1}", "messages": messages}
    chat = {"title": title, "history": history}
    return {"id": id, "created_at": int(at(0).timestamp()), "chat": chat}


TOOLS = {"chatgpt": chatgpt, "claude": claude, "open-webui": open_webui}
