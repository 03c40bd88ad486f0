import asyncio

import pytest

from tests.support.scripted_model import Reply
from tests.support.talking import answered, last_prompt, last_sent, learned, said

pytest.importorskip("agents", reason="It needs the extra buzzsite[openai-agents].")

from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool
from openai import AsyncOpenAI

from buzzsite.client.openai_agents import Session

pytestmark = pytest.mark.slow

IMAGE = {"type": "input_image", "image_url": "data:image/png;base64,AAAA"}
ITEMS = [
    {"role": "developer", "content": "Be brief."},
    said([{"type": "input_text", "text": "One\n"}, IMAGE, {"type": "input_text", "text": "𝄞 two"}]),
    {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "abc"},
    {"type": "function_call", "call_id": "c1", "name": "weather", "arguments": '{"a": 1}'},
    {"type": "function_call_output", "call_id": "c1", "output": ""},
    said([IMAGE]),
    said(" "),
    {
        "type": "message",
        "id": "msg_1",
        "role": "assistant",
        "status": "completed",
        "content": [{"type": "output_text", "text": "Wet.", "annotations": []}],
    },
]


@function_tool
def weather(city: str) -> str:
    """Tell the weather."""
    return "Wet."


def run(model, memory, text):
    async def running():
        async with AsyncOpenAI(base_url=model.url, api_key="none") as openai:
            chat_model = OpenAIChatCompletionsModel("scripted", openai)
            agent = Agent(name="Assistant", model=chat_model, tools=[weather])
            return await Runner.run(agent, text, session=Session("s1", memory))

    return asyncio.run(running()).final_output


def test_items_of_every_kind_come_back_as_they_were(memory):
    asyncio.run(Session("s1", memory).add_items(ITEMS))
    for limit, expected in ((None, ITEMS), (2, ITEMS[-2:]), (0, []), (99, ITEMS)):
        assert asyncio.run(Session("s1", memory).get_items(limit)) == expected


def test_a_runner_gets_its_tool_calls_back(memory, model):
    model.says(Reply(calls=[("weather", {"city": "Ghent"})]), "It is.")
    assert run(model, memory, "Is it wet?") == "It is."
    before = last_sent(model)
    run(model, memory, "Thanks.")
    assert last_sent(model) == [*before, answered("It is."), said("Thanks.")]


def test_popped_and_cleared_items_leave_the_session_and_its_search(memory):
    async def work(session):
        await session.add_items([said("Plan a trip."), answered("To Zanzibar.")])
        assert await session.pop_item() == answered("To Zanzibar.")
        assert "Zanzibar" not in str(memory.search_messages("Zanzibar"))
        await session.add_items([answered("To Ghent.")])
        assert await session.get_items() == [said("Plan a trip."), answered("To Ghent.")]
        await session.clear_session()
        assert await session.pop_item() is None
        assert memory.search_messages("trip") == []
        await session.add_items([answered("Welcome back.")])
        assert await session.get_items() == [answered("Welcome back.")]

    asyncio.run(work(Session("s1", memory)))


def test_it_learns_and_what_is_forgotten_leaves_the_history(memory, model):
    run(model, memory, "I live in Ghent.")
    assert learned(memory, "openai-agents/s1") == ["I live in Ghent."]
    assert "Ghent" in asyncio.run(Session("s2", memory).context("Which city do I live in?"))
    memory.forget(memory.memories()[0].id)
    run(model, memory, "Where do I live?")
    assert "Ghent" not in last_prompt(model)


def test_without_learning_it_runs_no_commands(memory):
    asyncio.run(Session("s1", memory, learn=False).add_items([said("Remember that I like tea.")]))
    assert memory.memories() == []


def test_a_result_added_by_a_later_process_knows_its_tool(memory):
    asyncio.run(Session("s1", memory).add_items([said("Is it wet?"), ITEMS[3]]))
    asyncio.run(Session("s1", memory).add_items([ITEMS[4], ITEMS[4] | {"call_id": "unknown"}]))
    assert memory.session("openai-agents/s1", kind="dm").items()[2].name == "weather"


def test_forgetting_reaches_reasoning_and_hosted_tools(memory):
    text = "The depot is in Ghent."
    saved, session = memory.remember(text), Session("s1", memory)
    items = [
        said("Where is it?"),
        {"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": text}]},
        {"type": "mcp_call", "id": "mcp_1", "name": "recall", "arguments": "{}", "output": text},
        # The Responses API refuses reasoning without the item that it led to.
        ITEMS[2],
        answered(text),
        said("Thanks."),
    ]
    asyncio.run(session.add_items(items))
    assert asyncio.run(session.get_items()) == items
    memory.forget(saved.id)
    assert asyncio.run(session.get_items()) == [said("Where is it?"), said("Thanks.")]


def test_binary_output_and_a_large_photo_do_not_fail_a_run(memory):
    photo = IMAGE | {"image_url": "data:image/png;base64," + "A" * 1_100_000}
    question = {"type": "input_text", "text": "What is this?"}
    session = Session("s1", memory, learn=False)
    asyncio.run(
        session.add_items([said([question, photo]), ITEMS[3], ITEMS[4] | {"output": "a\0"}])
    )
    asked, _, result = asyncio.run(session.get_items())
    assert [part["type"] for part in asked["content"]] == ["input_text", "input_text"]
    assert (asked["content"][0], result["output"]) == (question, "a\ufffd")


def test_more_than_one_request_can_hold_is_added(memory):
    items = [{"type": "reasoning", "summary": [], "encrypted_content": "A" * 900_000}] * 12
    asyncio.run(Session("s1", memory, learn=False).add_items(items))
    assert len(memory.session("openai-agents/s1", kind="dm").messages()) == 12


def test_a_session_starts_afresh_after_its_user_is_erased(memory, user):
    session = Session("s1", memory)
    asyncio.run(session.add_items([said("Hello.")]))
    memory.erase_user(user)
    assert asyncio.run(session.get_items()) == []
