"""Examples that connect a client to this server, ready to paste."""

import json
import sysconfig
from dataclasses import dataclass
from pathlib import Path
from shlex import quote
from urllib.parse import urlsplit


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

CLAUDE_CODE = """\
claude mcp add --transport http --scope user buzzsite {url} \\
  --header {header}"""


def snippets(url: str, model: str, token: str) -> list[Snippet]:
    """MCP clients get the token itself: each names variables in its own way, or not at all."""
    token = token or "YOUR_TOKEN"
    header = quote(f"Authorization: Bearer {token}")
    remote = {"url": f"{url}/mcp", "headers": {"Authorization": f"Bearer {token}"}}
    bridge = {"args": ["mcp", "--url", url], "env": {"BUZZSITE_TOKEN": token}}
    return [
        Snippet("curl", "Save a memory, then find it", CURL.format(url=url)),
        Snippet("Python", "The client that comes with Buzzsite", PYTHON.format(url=url)),
        Snippet(
            "Claude Code",
            "Run this in a terminal",
            CLAUDE_CODE.format(url=quote(f"{url}/mcp"), header=header),
        ),
        Snippet(
            "Claude Desktop",
            "For claude_desktop_config.json. The command must be on the same computer",
            _mcp({"command": _command(url), **bridge}),
        ),
        Snippet("Cursor", "For ~/.cursor/mcp.json", _mcp(remote)),
        Snippet(
            "OpenAI SDK",
            "Change the base URL, and chats get memory",
            OPENAI.format(url=url, model=json.dumps(model)),
        ),
    ]


def _command(url: str) -> str:
    """In full, since a desktop application does not have the shell's PATH."""
    if urlsplit(url).hostname in ("localhost", "127.0.0.1", "::1"):
        return str(Path(sysconfig.get_path("scripts"), "buzzsite"))
    return "/full/path/to/buzzsite"


def _mcp(server: object) -> str:
    return json.dumps({"mcpServers": {"buzzsite": server}}, indent=2)
