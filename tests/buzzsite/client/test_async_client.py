import asyncio
import inspect

import pytest

from buzzsite.client import AsyncClient, AsyncSession, Client, NotFound, Unreachable
from tests.support.server import free_port


def test_it_does_what_the_blocking_client_does(server, tokens, user):
    async def use():
        async with AsyncClient(server.url, tokens["agent"]) as client:
            memory = client.for_user(user)
            await memory.remember("I like tea.")
            await asyncio.gather(*(memory.remember(f"Shelf {n} is full.") for n in range(3)))
            assert len(await memory.memories()) == 4
            chat = await memory.session("support")
            assert isinstance(chat, AsyncSession)
            await chat.say("Do I like tea?")
            assert "I like tea." in (await chat.context()).system
            with pytest.raises(NotFound):
                await memory.read_file("missing.md")
        assert client.connection.http.is_closed

    asyncio.run(use())
    assert inspect.iscoroutinefunction(AsyncClient.recall)
    assert inspect.signature(AsyncClient.recall) == inspect.signature(Client.recall)


def test_waiting_to_retry_leaves_the_loop_free():
    async def use():
        async with AsyncClient(f"http://127.0.0.1:{free_port()}", "bz_token", retries=1) as client:
            call, turns = asyncio.ensure_future(client.memories()), 0
            while not call.done():
                turns += 1
                await asyncio.sleep(0)
            with pytest.raises(Unreachable):
                await call
            return turns

    assert asyncio.run(use()) > 1


def test_the_blocking_client_works_inside_an_event_loop(memory):
    async def use():
        return memory.remember("I like tea.").version

    assert asyncio.run(use()) == 1
