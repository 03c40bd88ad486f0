"""Runs each page's opening snippet, with only the address, the token and the user changed."""

import asyncio
import json
import re
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from tests.support.scripted_model import Reply
from tests.support.server import BUZZSITE
from tests.support.talking import last_sent, stored, use_tool

DOCS = Path(__file__).parents[3] / "docs"


@pytest.fixture
def snippets(server, tokens, user, monkeypatch):
    monkeypatch.setenv("BUZZSITE_TOKEN", tokens["agent"])

    def read(page):
        text = (DOCS / page).read_text().replace("http://127.0.0.1:8000", server.url)
        text = text.replace('"alice"', f'"{user}"').replace("YOUR_TOKEN", tokens["agent"])
        return re.findall(r"```\w+\n(.*?)```", text, re.DOTALL)

    return read


@pytest.mark.slow
def test_the_python_clients_page(snippets, capsys):
    exec(snippets("python-client.md")[0], names := {})
    assert capsys.readouterr().out == "Staging is at staging.acme.example.\n"
    assert "staging.acme.example" in names["messages"][0]["content"]


@pytest.mark.slow
def test_the_langgraph_page(snippets, capsys):
    pytest.importorskip("langgraph", reason="It needs the extra buzzsite[langgraph].")
    exec(snippets("langgraph.md")[0], {})
    assert capsys.readouterr().out == "{'content': 'Has a beagle called Biscuit.'}\n"


def test_the_openai_page(snippets, model):
    exec(snippets("openai.md")[0], {})
    assert "I prefer bullet points" in last_sent(model)[0]["content"]


@pytest.mark.slow
def test_the_mcp_page(snippets, tmp_path):
    shell, *entries = snippets("mcp.md")[:3]
    http, stdio = (json.loads(text)["mcpServers"]["buzzsite"] for text in entries)
    assert http["url"] in shell and http["headers"]["Authorization"] in shell
    token = http["headers"]["Authorization"].removeprefix("Bearer ")
    use_tool(http["url"].removesuffix("/mcp"), token, "remember", {"text": "I like tea."})
    command = StdioServerParameters(
        command=BUZZSITE[0],
        args=[BUZZSITE[1], *stdio["args"]],
        env=stdio["env"] | {"BUZZSITE_DATA_DIR": str(tmp_path)},
    )

    async def recall():
        async with Client(command) as client:
            return await client.call_tool("recall", {"query": "drinks"})

    assert "I like tea." in asyncio.run(recall()).content[0].text


@pytest.mark.slow
def test_the_buddy_page(snippets, model, memory):
    pytest.importorskip("buddy", reason="It needs the extra buzzsite[buddy].")
    model.says("Hello.", Reply(calls=[("add_memory", {"memory": "Loves hiking"})]))
    exec(snippets("buddy.md")[0], {})
    assert [saved.text for saved in memory.memories()] == ["Loves hiking"]
    assert stored(memory, "buddy/s2") == ["What do you know about me?", "OK."]


@pytest.mark.slow
def test_the_openai_agents_page(snippets, model):
    pytest.importorskip("agents", reason="It needs the extra buzzsite[openai-agents].")
    exec(snippets("openai-agents.md")[0], {})
    sent = model.requests["chat"][-1]
    assert "I prefer bullet points" in sent["instructions"]
    assert [item["content"] for item in sent["input"]] == ["Summarise the plan."]
