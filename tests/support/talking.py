"""Short ways to speak through each official client."""

import asyncio
import json
import re

import httpx2
from mcp import Client as McpClient
from mcp.client.streamable_http import streamable_http_client

from tests.support.server import wait_until

CONTEXT = re.compile(r"\A(?:<(\w+)>\n.*?\n</\1>\n\n)+", re.DOTALL)


def said(text):
    return {"role": "user", "content": text}


def answered(text="OK."):
    return {"role": "assistant", "content": text}


def complete(openai, *messages, **options):
    messages = [said(m) if isinstance(m, str) else m for m in messages]
    return openai.chat.completions.create(**{"model": "default", **options}, messages=messages)


def streamed_text(stream):
    return "".join(chunk.choices[0].delta.content or "" for chunk in stream)


def last_sent(model):
    return model.requests["chat"][-1]["messages"]


def last_turn(model):
    """The last user message, with the part of the context that goes in it."""
    return [message for message in last_sent(model) if message["role"] == "user"][-1]["content"]


def without_context(messages):
    """What is left of a request's messages when all that Buzzsite adds is taken out."""

    def bare(content):
        if isinstance(content, list):
            return [part for part in content if not CONTEXT.match(part.get("text", "") + "\n\n")]
        return content and CONTEXT.sub("", content)

    spoken = (message for message in messages if message.get("role") != "system")
    return [m | {"content": bare(m["content"])} if "content" in m else m for m in spoken]


def last_spoken(model):
    return without_context(last_sent(model))


def last_prompt(model):
    return json.dumps(last_sent(model))


def chats(memory, name="api", kind="dm"):
    """The channel's sessions that have messages, oldest first."""
    channel = memory.session(name, kind=kind).channel
    found = memory.connection.pages("sessions/", channel=channel.id)
    sessions = (memory.session(name, kind=kind, thread=each["thread"]) for each in found)
    return [session for session in sessions if session.messages()]


def said_in(session):
    """What it holds, but for notes of commands' outcomes."""
    return [message.content for message in session.messages() if message.role != "system"]


def stored(memory, name="api", kind="dm"):
    return [text for session in chats(memory, name, kind) for text in said_in(session)]


def learned(memory, name="api", kind="dm"):
    sessions = chats(memory, name, kind)
    wait_until(lambda: not any(session.state().pending for session in sessions), "learning")
    return [found.text for found in memory.memories()]


def in_chat(openai, chat, header="X-Buzzsite-Thread"):
    return openai.with_options(default_headers={header: chat})


def over_mcp(url, token, work, *, mode="auto", **options):
    """Run `work(client)`. Each option is an X-Buzzsite- header."""
    headers = {f"X-Buzzsite-{name.title()}": value for name, value in options.items()}

    async def connected():
        # There is no TLS here, and loading the certificates would cost more than the calls.
        async with (
            httpx2.AsyncClient(
                headers={"Authorization": f"Bearer {token}", **headers}, verify=False, timeout=60
            ) as http,
            McpClient(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
        ):
            return await work(client)

    try:
        return asyncio.run(connected())
    except ExceptionGroup as error:
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        raise error from None


def use_tool(url, token, name, arguments=None, **options):
    result = over_mcp(url, token, lambda client: client.call_tool(name, arguments), **options)
    return result.content[0].text
