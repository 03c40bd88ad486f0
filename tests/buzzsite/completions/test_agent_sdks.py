"""Each SDK keeps its defaults, and is given only our base URL and a token."""

import asyncio
import json
import shutil
import subprocess
from pathlib import Path

import pytest

from buzzsite.client import Client
from tests.support.scripted_model import Reply
from tests.support.talking import chats, learned, said_in

pytestmark = pytest.mark.slow

PEERS = "It needs the extra buzzsite[peers]."


def weather() -> str:
    return "Drizzle."


@pytest.fixture
def agents_sdk():
    agents = pytest.importorskip("agents", reason=PEERS)
    agent = agents.Agent(name="Assistant", tools=[agents.function_tool(weather)])

    async def chat(turns, streamed):
        items, answers = [], []
        for text in turns:
            items.append({"role": "user", "content": text})
            if streamed:
                result = agents.Runner.run_streamed(agent, items)
                async for _ in result.stream_events():
                    pass
            else:
                result = await agents.Runner.run(agent, items)
            items = result.to_input_list()
            answers.append(result.final_output)
        return answers

    return chat


@pytest.fixture
def pydantic_ai():
    sdk = pytest.importorskip("pydantic_ai", reason=PEERS)

    async def chat(turns, streamed):
        history, answers = [], []
        async with sdk.Agent("openai:default", tools=[weather]) as agent:
            for text in turns:
                if streamed:
                    async with agent.run_stream(text, message_history=history) as result:
                        answers.append(await result.get_output())
                else:
                    result = await agent.run(text, message_history=history)
                    answers.append(result.output)
                history = result.all_messages()
        return answers

    return chat


@pytest.fixture(scope="module")
def vercel(tmp_path_factory):
    if not shutil.which("npm"):
        pytest.skip("It needs Node.")
    folder = tmp_path_factory.mktemp("vercel")
    shutil.copytree(Path(__file__).with_name("vercel"), folder, dirs_exist_ok=True)

    def run(*command):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.splitlines()

    async def chat(turns, streamed):
        return run("node", "chat.js", "streamed" if streamed else "whole", *turns)

    run("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", "--ignore-scripts")
    return chat


@pytest.mark.parametrize("sdk", ["agents_sdk", "pydantic_ai", "vercel"])
def test_a_fact_is_carried_from_one_chat_to_the_next(sdk, request, server, model, monkeypatch):
    chat, token = request.getfixturevalue(sdk), server.token(sdk, "assistant")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("OPENAI_API_KEY", token)
    first = ["I live in Ghent.", "Do I need an umbrella?"]
    second = ["Which city do I live in?", "Is it raining?"]

    def check(turns, answers, *, streamed):
        model.requests["chat"].clear()
        model.says(answers[0], Reply(calls=[("weather", {})]), answers[1])
        assert loop.run(chat(turns, streamed)) == answers
        assert "Drizzle." in json.dumps(model.requests["chat"][-1]["input"])
        kept = [text for text in said_in(chats(memory)[-1]) if text]
        assert kept == [turns[0], answers[0], turns[1], "Drizzle.", answers[1]]

    # One loop, since the Agents SDK keeps its connections from run to run.
    with Client(server.url, token) as memory, asyncio.Runner() as loop:
        check(first, ["Noted.", "Take one."], streamed=False)
        assert learned(memory) == ["I live in Ghent."]
        check(second, ["A fine one.", "A little."], streamed=True)
        assert len(chats(memory)) == 2
    opening = json.dumps(model.requests["chat"][0])
    assert ("Ghent" in opening, "umbrella" in opening) == (True, False)
