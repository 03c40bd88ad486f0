"""A `Session` for the OpenAI Agents SDK.

Each item is one message, so that its words can be searched, learned from and forgotten. The
message's `extra` holds the rest of the item, and where in it the words belong.
"""

import asyncio
import copy
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, cast

from buzzsite.client import Client, Message, NotFound
from buzzsite.client import Session as Conversation
from buzzsite.client.dm import Dm
from buzzsite.client.fitting import cut, fits, storable, warn_of_loss, words_in
from buzzsite.client.tool_calls import matched

try:
    from agents import TResponseInputItem
    from agents.memory import SessionABC, SessionSettings
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "This adapter needs the OpenAI Agents SDK: "
        "install buzzsite-client[openai-agents] or buzzsite[openai-agents].",
        name=error.name,
    ) from error

CHANNEL_PREFIX = "openai-agents/"
LEFT_OUT = {"type": "input_text", "text": "[An attachment that was too large to keep]"}

Item = dict[str, Any]


class Session(SessionABC):
    """Kept as a DM of the client's user. Without `learn`, it is history and nothing more."""

    def __init__(
        self,
        session_id: str,
        client: Client,
        *,
        learn: bool = True,
        session_settings: SessionSettings | dict[str, Any] | None = None,
    ) -> None:
        self.session_id, self.client, self.learn = session_id, client, learn
        if isinstance(session_settings, dict):
            session_settings = SessionSettings(**session_settings)
        self.session_settings = session_settings
        self._dm = Dm(client, f"{CHANNEL_PREFIX}{session_id}")
        self._tool_names: dict[str, str] = {}

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        if limit is None and self.session_settings:
            limit = self.session_settings.limit
        messages = _without_stray_reasoning(await asyncio.to_thread(self._messages))
        start = 0 if limit is None else max(len(messages) - limit, 0)
        return [_item_of(message) for message in messages[start:]]

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        await asyncio.to_thread(self._add, cast(list[Item], items))

    async def pop_item(self) -> TResponseInputItem | None:
        return await asyncio.to_thread(self._pop)

    async def clear_session(self) -> None:
        await asyncio.to_thread(self._dm.use, Conversation.erase_items)

    async def context(self, query: str, *, budget_tokens: int | None = None) -> str:
        """Core, standing preferences and what bears on the query, for an agent's instructions."""
        asked = cut(storable(query)) if query.strip() else None
        context = await asyncio.to_thread(
            self._dm.use, lambda chat: chat.context(asked, budget_tokens=budget_tokens)
        )
        return context.system

    def _messages(self) -> list[Message]:
        """Without results whose call was forgotten, which a model's API would refuse."""
        messages = self._dm.use(Conversation.items)
        calls = [call for message in messages for call in message.tool_calls if "id" in call]
        self._tool_names |= {call["id"]: call.get("function", {}).get("name", "") for call in calls}
        _, results = matched(
            calls, [vars(m) for m in messages if m.role == "tool" and m.tool_call_id]
        )
        answering = {result["id"] for result in results}
        return [m for m in messages if m.role != "tool" or m.id in answering]

    def _add(self, items: list[Item]) -> None:
        items = storable(items)
        called = {item["call_id"] for item in items if item.get("type") == "function_call"}
        answered = {i["call_id"] for i in items if i.get("type") == "function_call_output"}
        if answered - called - self._tool_names.keys():
            # Another process made the call. Its name keeps a recall from being learned as new.
            self._messages()
        messages = [self._message_of(item) for item in items]
        for item, message, following in zip(items, messages, items[1:], strict=False):
            if item.get("type") == "reasoning":
                message["extra"]["leads_to"] = _label(following)
        if not self.learn:  # Undated, it would be taken for older than whatever was forgotten.
            now = datetime.now(UTC).isoformat()
            messages = [message | {"created_at": now} for message in messages]
        self._dm.add(messages, learn=self.learn)

    def _pop(self) -> TResponseInputItem | None:
        messages = self._messages()
        conversation = self._dm.use(lambda chat: chat)
        for message in reversed(messages):
            with suppress(NotFound):  # Another caller popped it first.
                conversation.erase_item(message)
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
            name = self._tool_names.get(item["call_id"]) or None
            fields = {"role": "tool", "tool_call_id": item["call_id"], "name": name}
            return fields | _take_words(item, "output")
        if kind == "message":
            taken = _take_words(item, "content")
            if taken["content"].strip():
                return {"role": role if role in ("user", "assistant") else "system", **taken}
        if role == "user":  # An image alone still begins a run.
            return {"role": role, "content": f"[{kind}]", "extra": {"item": item}}
        # Reasoning, or another kind of tool. Its words are here only for forgetting to find.
        content = cut(f"[{kind}] {words_in(item)}".strip())
        return {"role": "system", "content": content, "extra": {"item": item}}


def _take_words(item: Item, name: str) -> dict[str, Any]:
    """The texts under `name`, joined by line breaks, and the item with their lengths instead."""
    rest, texts = copy.deepcopy(item), []
    for holder, key in _places(rest, name) if item.get(name) else ():
        texts.append(holder[key])
        holder[key] = len(holder[key])
    extra = {"item": rest, "words": name}
    parts = item[name] if isinstance(item.get(name), list) else []
    attachments = [part for part in parts if "text" not in part]
    if attachments and not fits(extra):
        warn_of_loss("An attachment")
        largest = max(attachments, key=lambda part: len(str(part)))
        fewer = [dict(LEFT_OUT) if part is largest else part for part in parts]
        return _take_words(item | {name: fewer}, name)
    return {"content": cut("\n".join(texts)), "extra": extra}


def _places(item: Item, name: str) -> list[tuple[Item, str]]:
    if isinstance(parts := item.get(name), list):
        return [(part, "text") for part in parts if isinstance(part.get("text"), str | int)]
    return [(item, name)] if isinstance(parts, str | int) else []


def _label(item: Item) -> list[Any]:
    return [item.get(name) for name in ("type", "role", "id")]


def _without_stray_reasoning(messages: list[Message]) -> list[Message]:
    """The Responses API refuses reasoning once the item that it led to is gone."""
    kept: list[Message] = []
    following = None
    for message in reversed(messages):
        if message.extra.get("leads_to", following) == following:
            kept.append(message)
            following = _label(message.extra.get("item", {}))
    return kept[::-1]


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
