"""Examples that connect a client to this server, ready to paste."""

import json
from dataclasses import dataclass


@dataclass(frozen=True)
class Snippet:
    title: str
    note: str
    code: str


CURL = """\
curl {url}/api/v1/memories/ \\
  -H "Authorization: Bearer $BUZZSITE_TOKEN" -H "Content-Type: application/json" \\
  -d '{{"text": "Invoices go out on the 3rd."}}'

curl {url}/api/v1/memories/search/ \\
  -H "Authorization: Bearer $BUZZSITE_TOKEN" -H "Content-Type: application/json" \\
  -d '{{"query": "When do we send invoices?"}}'"""

PYTHON = """\
import os
from buzzsite.client import Client

memory = Client("{url}", os.environ["BUZZSITE_TOKEN"])
memory.remember("Invoices go out on the 3rd.")
print(memory.recall("When do we send invoices?"))"""

OPENAI = """\
import os
from openai import OpenAI

client = OpenAI(base_url="{url}/v1", api_key=os.environ["BUZZSITE_TOKEN"])
reply = client.chat.completions.create(
    model={model},
    messages=[{{"role": "user", "content": "When do we send invoices?"}}],
)
print(reply.choices[0].message.content)"""

TOKEN = "${BUZZSITE_TOKEN}"


def snippets(url: str, model: str) -> list[Snippet]:
    remote = {"type": "http", "url": f"{url}/mcp", "headers": {"Authorization": f"Bearer {TOKEN}"}}
    local = {"command": "buzzsite", "args": ["mcp", "--url", url], "env": {"BUZZSITE_TOKEN": TOKEN}}
    return [
        Snippet("curl", "Save a memory, then find it", CURL.format(url=url)),
        Snippet("Python", "The client that comes with Buzzsite", PYTHON.format(url=url)),
        Snippet("MCP over HTTP", "For a client's mcp.json", _mcp(remote)),
        Snippet("MCP over stdio", "For clients that start a command", _mcp(local)),
        Snippet(
            "OpenAI SDK",
            "Change the base URL, and chats get memory",
            OPENAI.format(url=url, model=json.dumps(model)),
        ),
    ]


def _mcp(server: object) -> str:
    return json.dumps({"mcpServers": {"buzzsite": server}}, indent=2)
