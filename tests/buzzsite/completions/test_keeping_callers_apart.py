import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from mcp import MCPError
from openai import AuthenticationError, NotFoundError

from buzzsite.client import Client, NotFound, Unauthorized
from tests.support.talking import complete, over_mcp, use_tool

REVOKE = """
from memories.access import OPERATOR
from memories.actions.tokens import revoke_token
from memories.models import Token
revoke_token(actor=OPERATOR, token=Token.objects.get(label="doomed"))
"""


def test_two_tokens_at_once_never_see_each_others_data(server, tokens, official, model, user):
    pets = {"agent": "Pepper", "stranger": "Biscuit"}
    model.says(*[json.dumps] * 8)  # It answers with all that it was sent.
    for name, pet in pets.items():
        text = {"text": f"My cat is called {pet}."}
        use_tool(server.url, tokens[name], "remember", text, user=user)

    def ask(name):
        question = "What is my cat called?"
        openai = official.with_options(api_key=tokens[name])
        with Client(server.url, tokens[name], user_id=user) as memory:
            return name, [
                use_tool(server.url, tokens[name], "context", {"query": question}, user=user),
                complete(openai, question, user=user).choices[0].message.content,
                str(memory.recall(question)),
            ]

    with ThreadPoolExecutor(8) as pool:
        for name, answers in pool.map(ask, [*pets] * 4):
            for answer in answers:
                assert [pet for pet in pets.values() if pet in answer] == [pets[name]]


def test_a_token_bound_to_one_end_user_can_pick_no_other(server, tokens, official, user):
    with pytest.raises(NotFoundError):
        complete(official.with_options(api_key=tokens["bound"]), "Hello.", user=user)
    with pytest.raises(MCPError, match="No such notebook"):
        use_tool(server.url, tokens["bound"], "read_core", user=user)
    with Client(server.url, tokens["bound"], user_id=user) as memory, pytest.raises(NotFound):
        memory.memories()


def test_anothers_channel_is_not_found_by_its_id(tokens, openai, memory):
    headers = {"X-Buzzsite-Channel": memory.session("plans").channel.id}
    with pytest.raises(NotFoundError):
        complete(openai.with_options(api_key=tokens["stranger"]), "Hello.", extra_headers=headers)


def test_a_revoked_token_stops_at_once_on_connections_already_open(server, tokens, openai, user):
    openai = openai.with_options(api_key=tokens["doomed"])

    async def revoke_midway(client):
        assert not (await client.call_tool("read_core")).is_error
        server.run("shell", "--no-imports", "-c", REVOKE)
        with pytest.raises(MCPError, match="revoked"):
            await client.call_tool("read_core")

    with Client(server.url, tokens["doomed"], user_id=user) as memory:
        complete(openai, "Hello.")
        memory.memories()
        over_mcp(server.url, tokens["doomed"], revoke_midway, user=user)
        with pytest.raises(Unauthorized):
            memory.memories()
    for request in (openai.models.list, lambda: complete(openai, "Hello.")):
        with pytest.raises(AuthenticationError):
            request()
