"""Serves MCP on stdio by passing each request on to a running server."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlencode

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
        address, _, query = url.strip().partition("?")
        self.url = address.rstrip("/").removesuffix("/mcp") + "/mcp"
        # Both are sent, so that the server refuses two that differ and none is silently dropped.
        chosen = [*parse_qsl(query, keep_blank_values=True), *options.items()]
        self.query = f"?{urlencode(chosen, errors='surrogateescape')}" if chosen else ""
        self.http = httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {token}"}, timeout=TIMEOUT
        )

    async def ask(self, request: Callable[[Client], Awaitable[T]]) -> T:
        try:
            transport = streamable_http_client(self.url + self.query, http_client=self.http)
            async with Client(transport) as client:
                return await request(client)
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            if isinstance(error, httpx2.HTTPError | httpx2.InvalidURL):
                message = f"Cannot reach {self.url}: {str(error) or type(error).__name__}"
                raise MCPError(types.INTERNAL_ERROR, message) from None
            # The server's own refusals carry data.
            if (
                isinstance(error, MCPError)
                and not error.data
                and error.code != types.INVALID_PARAMS
            ):
                message = f"{self.url} did not answer as Buzzsite does: {error.message}"
                raise MCPError(error.code, message) from None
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
