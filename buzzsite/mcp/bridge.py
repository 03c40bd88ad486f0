"""Serves MCP on stdio by passing each request on to a running server."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

import httpx2
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client
from mcp.server import Server
from mcp.server.stdio import stdio_server

T = TypeVar("T")

TIMEOUT = 60


class Remote:
    """Connects anew for each request, so the bridge outlives a restart of the server."""

    def __init__(self, url: str, token: str, options: Mapping[str, str]) -> None:
        self.url = url.rstrip("/").removesuffix("/mcp") + "/mcp"
        self.http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {token}"}, params=options, timeout=TIMEOUT
        )

    async def ask(self, request: Callable[[Client], Awaitable[T]]) -> T:
        try:
            async with Client(streamable_http_client(self.url, http_client=self.http)) as client:
                return await request(client)
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            if isinstance(error, httpx2.HTTPError | httpx2.InvalidURL):
                message = f"Cannot reach {self.url}: {error}"
                raise MCPError(types.INTERNAL_ERROR, message) from None
            raise error from None

    def handler(self, request: Callable[[Client, Any], Awaitable[T]]) -> Callable[..., Any]:
        async def handle(context: Any, params: Any) -> T:
            return await self.ask(lambda client: request(client, params))

        return handle


async def bridge(url: str, token: str, options: Mapping[str, str]) -> None:
    """Raises MCPError at once if the server cannot be reached or refuses the token."""
    remote = Remote(url, token, options)

    async def greet(client: Client) -> str | None:
        await client.list_tools()  # A wrong channel shows here.
        return client.instructions

    async with remote.http:
        server = Server(
            "buzzsite",
            instructions=await remote.ask(greet),
            on_list_tools=remote.handler(lambda client, _: client.list_tools()),
            on_call_tool=remote.handler(lambda client, p: client.call_tool(p.name, p.arguments)),
            on_list_resources=remote.handler(lambda client, _: client.list_resources()),
            on_list_resource_templates=remote.handler(
                lambda client, _: client.list_resource_templates()
            ),
            on_read_resource=remote.handler(lambda client, p: client.read_resource(p.uri)),
        )
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())
