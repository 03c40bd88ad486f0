"""Run and type-checked where only the client's wheel is installed."""

from importlib.metadata import requires
from importlib.util import find_spec
from typing import assert_type

from buzzsite.client import AsyncClient, AsyncSession, Client, Context, Found, Session


def blocking(client: Client) -> None:
    assert_type(client.for_user("alice").recall("tea", topics=["drinks"]), list[Found])
    assert_type(client.session("support"), Session)
    assert_type(client.session("support").context(), Context)
    client.recall("tea", topic="drinks")  # type: ignore[call-arg]


async def awaited(client: AsyncClient) -> None:
    assert_type(await client.for_user("alice").recall("tea"), list[Found])
    chat = assert_type(await client.session("support"), AsyncSession)
    assert_type(await chat.context(), Context)


Client("http://127.0.0.1:8000", "bz_token").close()
assert len([each for each in requires("buzzsite-client") or () if "extra" not in each]) == 1
assert not any(map(find_spec, ("django", "pydantic", "memories", "buzzsite.settings")))
