"""A `Session` for the OpenAI Agents SDK.

Each item is one message, so that its words can be searched, learned from and forgotten. The
message's `extra` holds the rest of the item, and where in it the words belong.
"""

import asyncio
import copy
from functools import cached_property
from itertools import islice
from typing import Any, cast

from buzzsite.client import Client, Message, NotFound
from buzzsite.client import Session as Conversation

try:
    from agents import TResponseInputItem
    from agents.memory import SessionABC, SessionSettings
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "This adapter needs the OpenAI Agents SDK: pip install 'buzzsite[openai-agents]'",
        name=error.name,
    ) from error

CHANNEL_PREFIX = "openai-agents/"
ITEMS_PER_CALL = 1000

Item = dict[str, Any]


class Session(SessionABC):
    """Kept as a DM of the client's user. Without `learn`, it is history and nothing more."""

    def __init__(
        self,
        session_id: str,
        client: Client,
        *,
        learn: bool = True,
        session_settings: SessionSettings | None = None,
    ) -> None:
        self.session_id, self.client, self.learn = session_id, client, learn
        self.session_settings = session_settings
        self._tool_names: dict[str, str] = {}

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        if limit is None and self.session_settings:
            limit = self.session_settings.limit
        messages = await asyncio.to_thread(self._messages)
        start = 0 if limit is None else max(len(messages) - limit, 0)
        return [_item_of(message) for message in messages[start:]]

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        await asyncio.to_thread(self._add, cast(list[Item], items))

    async def pop_item(self) -> TResponseInputItem | None:
        return await asyncio.to_thread(self._pop)

    async def clear_session(self) -> None:
        await asyncio.to_thread(lambda: self._conversation.erase_items())

    async def context(self, query: str, *, budget_tokens: int | None = None) -> str:
        """Core, standing preferences and what bears on the query, for an agent's instructions."""
        return await asyncio.to_thread(
            lambda: self._conversation.context(query, budget_tokens=budget_tokens).system
        )

    @cached_property
    def _conversation(self) -> Conversation:
        return self.client.session(CHANNEL_PREFIX + self.session_id, kind="dm")

    def _messages(self) -> list[Message]:
        """Without results whose call was forgotten, which a model's API would refuse."""
        messages = self._conversation.items()
        names = {
            call["id"]: call.get("function", {}).get("name", "")
            for message in messages
            for call in message.tool_calls
            if "id" in call
        }
        self._tool_names |= names
        return [m for m in messages if m.role != "tool" or m.tool_call_id in names]

    def _add(self, items: list[Item]) -> None:
        messages = map(self._message_of, items)
        while batch := list(islice(messages, ITEMS_PER_CALL)):
            self._conversation.add_items(batch, history=not self.learn)

    def _pop(self) -> TResponseInputItem | None:
        for message in reversed(self._messages()):
            try:
                self._conversation.erase_item(message)
            except NotFound:
                continue  # Another caller popped it first.
            return _item_of(message)
        return None

    def _message_of(self, item: Item) -> dict[str, Any]:
        kind, role = item.get("type", "message"), item.get("role")
        if kind == "function_call":
            self._tool_names[item["call_id"]] = item["name"]
            function = {"name": item["name"], "arguments": item["arguments"]}
            call = {"id": item["call_id"], "type": "function", "function": function}
            extra = {"item": {**item, "arguments": ""}}
            return {"role": "assistant", "tool_calls": [call], "extra": extra}
        if kind == "function_call_output":
            name = self._tool_names.get(item["call_id"], "")
            fields = {"role": "tool", "tool_call_id": item["call_id"], "name": name}
            return fields | _take_words(item, "output")
        if kind == "message":
            taken = _take_words(item, "content")
            if taken["content"].strip():
                return {"role": role if role in ("user", "assistant") else "system", **taken}
        # Reasoning, a hosted tool's call or an image. A user's still begins a run.
        role = "user" if role == "user" else "system"
        return {"role": role, "content": f"[{kind}]", "extra": {"item": item}}


def _take_words(item: Item, name: str) -> dict[str, Any]:
    """The texts under `name`, joined by line breaks, and the item with their lengths instead."""
    item, value = copy.deepcopy(item), item.get(name)
    texts = []
    for holder, key in _places(item, name) if value else ():
        texts.append(holder[key])
        holder[key] = len(holder[key])
    return {"content": "\n".join(texts), "extra": {"item": item, "words": name}}


def _places(item: Item, name: str) -> list[tuple[Item, str]]:
    if isinstance(parts := item.get(name), list):
        return [(part, "text") for part in parts if isinstance(part.get("text"), str | int)]
    return [(item, name)] if isinstance(parts, str | int) else []


def _item_of(message: Message) -> TResponseInputItem:
    # One that came in another way has no item of its own.
    item = message.extra.get("item") or {"role": message.role, "content": message.content}
    if item.get("type") == "function_call":
        item["arguments"] = message.tool_calls[0]["function"]["arguments"]
    start = 0
    for holder, key in _places(item, message.extra.get("words", "")):
        length = holder[key] or 0
        holder[key] = message.content[start : start + length]
        start += length + 1
    return cast(TResponseInputItem, item)
