import asyncio
import uuid

import httpx
import pytest
from mcp import Client, MCPError, StdioServerParameters

from buzzsite.client import Client as Rest
from buzzsite.mcp.bridge import Remote
from tests.support.server import BUZZSITE, free_port
from tests.support.talking import over_mcp, use_tool

SESSION_TOOLS = {"chat_history", "write_task", "write_canvas", "list_sessions", "take_over"}
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


@pytest.fixture
def call(server, tokens, user):
    return lambda *args, **options: use_tool(
        server.url, tokens["agent"], *args, user=user, **options
    )


@pytest.fixture
def tools(server, tokens, user):
    def listed(**options):
        found = over_mcp(server.url, tokens["agent"], Client.list_tools, user=user, **options)
        return {tool.name: tool for tool in found.tools}

    return listed


@pytest.fixture
def post(server, tokens):
    usual = {"Authorization": f"Bearer {tokens['agent']}", "Accept": "application/json"}
    with httpx.Client(base_url=server.url, headers=usual, verify=False, timeout=60) as http:
        yield lambda path="/mcp", body=PING, **headers: http.post(path, json=body, headers=headers)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_memory_is_saved_found_and_forgotten_with_no_session(call, memory, mode):
    handle = call("remember", {"text": "Invoices go out on the 3rd."}, mode=mode).split()[2][:8]
    assert "the 3rd" in call("recall", {"query": "When do we bill?"}, mode=mode)
    assert list(memory.channels()) == []
    call("forget", {"id": handle}, mode=mode)
    assert memory.memories() == []


def test_tools_carry_hints_and_the_sessions_appear_with_a_channel(tools):
    plain = tools()
    assert plain["context"].annotations.read_only_hint
    assert plain["forget"].annotations.destructive_hint
    assert plain["remember"].annotations.destructive_hint is False
    assert tools(channel="design").keys() - plain.keys() == SESSION_TOOLS


def test_context_brings_core_preferences_and_what_is_relevant(call, memory):
    memory.write_core("I help with releases.")
    memory.remember("I prefer bullet points.", kind="preference")
    memory.remember("Staging is at staging.acme.example.")
    memory.remember("My cat is called Pepper.")
    context = call("context", {"query": "Where is staging?"})
    assert all(words in context for words in ("releases", "bullet points", "staging.acme"))
    assert "Pepper" not in context


def test_core_is_a_resource(server, tokens, user, memory):
    async def read(client):
        [core] = (await client.list_resources()).resources
        return (await client.read_resource(core.uri)).contents[0].text

    memory.write_core("I help with releases.")
    assert over_mcp(server.url, tokens["agent"], read, user=user) == "I help with releases."


def test_no_turn_in_a_room_reaches_private_memory(call, tools, memory, user):
    memory.remember("My salary is 90,000.")
    room = memory.session("team")
    [theirs] = room.say("What is the salary?", speaker="bob").ids
    [mine] = room.say("What is my salary?", speaker=user).ids
    for tool in ("recall", "context"):
        assert "90,000" in call(tool, {"query": "salary"})
        assert "90,000" not in call(tool, {"query": "salary"}, channel="team", message=mine)
        assert "90,000" not in call(tool, {"query": "salary"}, message=theirs)
        assert "90,000" not in call(tool, {"query": "salary"}, channel=room.channel.id)
    assert not {"remember", "read_file"} & tools(channel="team").keys()


def test_an_owners_token_names_its_agent_and_starts_no_stray_threads(server, tokens, user):
    server.client(tokens["owner"]).post(
        "agents/", json={"name": user, "thread_scoped_sessions": True}
    ).raise_for_status()
    with pytest.raises(MCPError, match="must name an agent"):
        use_tool(server.url, tokens["owner"], "read_core")
    place = {"agent": user, "channel": user}
    assert "no thread" in use_tool(server.url, tokens["owner"], "context", **place)
    use_tool(server.url, tokens["owner"], "write_task", {"text": "Draft."}, thread="t1", **place)
    with Rest(server.url, tokens["owner"], agent=user) as rest:
        assert [session["thread"] for session in rest.connection.pages("sessions/")] == ["t1"]


@pytest.mark.parametrize(
    ("name", "arguments", "told"),
    [
        ("remember", {"text": "a\x00b"}, "NUL"),
        ("remember", {"text": "Hi.", "user_id": "bob"}, "user_id"),
        ("context", {"query": "a\x00b"}, "NUL"),
        ("context", {"budget_tokens": 0}, "budget_tokens"),
        ("juggle", {}, "no such tool"),
    ],
)
def test_bad_arguments_come_back_as_words_for_the_model(call, name, arguments, told):
    assert told in call(name, arguments)


def test_an_unknown_channel_id_is_not_found(tools):
    with pytest.raises(MCPError, match="No such channel"):
        tools(channel=str(uuid.uuid4()))


def test_each_request_needs_a_token_and_an_allowed_host(post):
    refused = post(Authorization="")
    assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert post("/mcp/", Host="memory.example", Origin="https://memory.example").status_code == 200
    assert post(Host="other.example").status_code == 400
    assert post(Origin="https://other.example").status_code == 403
    assert post("/mcpx").status_code == 404


def test_a_malformed_request_leaves_no_words_in_the_log(post, server):
    for version in ("2025-06-18", "2026-07-28"):
        for body in (
            {
                "jsonrpc": "2.0",
                "id": 1,
                "method": "tools/call",
                "params": {"arguments": "Zanzibar"},
            },
            {
                "jsonrpc": "2.0",
                "method": "notifications/cancelled",
                "params": {"reason": ["Zanzibar"]},
            },
            ["Zanzibar"],
        ):
            assert post(body=body, **{"MCP-Protocol-Version": version}).status_code < 500
    assert "Zanzibar" not in server.log


def test_the_bridge_passes_on_the_end_user_and_the_channel(server, tokens, user, memory, tmp_path):
    command = StdioServerParameters(
        command=BUZZSITE[0],
        args=[BUZZSITE[1], "mcp", f"--user-id={user}", "--channel=désign"],
        env={
            "BUZZSITE_URL": server.url,
            "BUZZSITE_TOKEN": tokens["agent"],
            "BUZZSITE_DATA_DIR": str(tmp_path / "data"),
        },
    )

    async def work():
        async with Client(command, mode="legacy") as client:
            assert "context" in client.instructions
            assert {tool.name for tool in (await client.list_tools()).tools} >= SESSION_TOOLS
            await client.call_tool("write_task", {"text": "Draft the notes."})
            assert (await client.read_resource("buzzsite://core")).contents[0].text == ""

    asyncio.run(work())
    assert memory.session("désign").state().task == "Draft the notes."
    assert not (tmp_path / "data").exists()


@pytest.mark.slow
def test_the_bridge_says_why_it_cannot_start(server):
    for url, told in (
        (server.url, "unknown or revoked"),
        (f"http://127.0.0.1:{free_port()}", "Cannot reach"),
    ):
        result = server.run("mcp", f"--url={url}", "--token=bz_wrong", check=False)
        assert (result.returncode, result.stdout) == (1, "")
        assert told in result.stderr
        assert "Traceback" not in result.stderr


def test_naming_another_speaker_never_reaches_private_memory(call, memory, user):
    memory.remember("My salary is 90,000.")
    for place in ({}, {"channel": "team"}):
        with pytest.raises(MCPError, match="X-Buzzsite-Message"):
            call("recall", {"query": "salary"}, speaker="bob", **place)
    assert "90,000" in call("recall", {"query": "salary"}, speaker=user)


def test_the_trace_of_a_context_claims_no_history_that_was_not_given(call, memory):
    chat = memory.session("design")
    [turn] = chat.say("Hello.").ids
    call("context", message=turn)
    chat.reply("Hi.")
    *_, reply = memory.connection.pages(f"sessions/{chat.id}/messages/")
    assert memory.connection.call("GET", f"traces/{reply['trace']}/")["session"]["messages"] == []


def test_the_bridge_names_an_address_that_is_not_buzzsites(server, tokens):
    async def greet():
        remote = Remote(f"{server.url}/api/v1", tokens["agent"], {})
        async with remote.http:
            await remote.ask(Client.list_tools)

    with pytest.raises(MCPError, match="/api/v1/mcp did not answer"):
        asyncio.run(greet())


def test_the_bridge_keeps_the_end_user_that_its_url_names(server, tokens, user, memory):
    async def save():
        remote = Remote(f"{server.url}/mcp?user_id={user}", tokens["agent"], {"channel": "design"})
        async with remote.http:
            await remote.ask(lambda client: client.call_tool("remember", {"text": "I like tea."}))

    asyncio.run(save())
    assert [saved.text for saved in memory.memories()] == ["I like tea."]
    assert [channel.name for channel in memory.channels()] == ["design"]
