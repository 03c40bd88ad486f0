"""Speaks the protocol, through the official SDK."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any, TypeVar

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from buzzsite.mcp import tools
from buzzsite.mcp.endpoint import rpc_error
from buzzsite.refusals import as_refusal
from buzzsite.serving.event_loop import in_thread
from memories.errors import NotFound
from memories.limits import REQUEST_BYTES
from sessions_app.tools import Tool

T = TypeVar("T")

INSTRUCTIONS = (
    "This is your long-term memory. At the start of a conversation, and when its subject changes, "
    "call `context` with what the person asked. Save what will matter later with `remember`."
)
CORE = types.Resource(
    uri="buzzsite://core",
    name="core",
    description="The one text that every session of this agent receives.",
    mime_type="text/markdown",
)


async def list_tools(context: ServerRequestContext, params: Any) -> types.ListToolsResult:
    offered = await _for_caller(context, tools.offered)
    return types.ListToolsResult(tools=[_described(tool) for tool in offered])


async def call_tool(
    context: ServerRequestContext, params: types.CallToolRequestParams
) -> types.CallToolResult:
    result = await _for_caller(context, tools.call, params.name, params.arguments or {})
    content = types.TextContent(type="text", text=result.text)
    return types.CallToolResult(content=[content], is_error=result.failed)


async def list_resources(context: ServerRequestContext, params: Any) -> types.ListResourcesResult:
    return types.ListResourcesResult(resources=[CORE])


async def list_templates(
    context: ServerRequestContext, params: Any
) -> types.ListResourceTemplatesResult:
    return types.ListResourceTemplatesResult(resource_templates=[])


async def read_resource(
    context: ServerRequestContext, params: types.ReadResourceRequestParams
) -> types.ReadResourceResult:
    if params.uri != CORE.uri:
        raise MCPError(types.INVALID_PARAMS, NotFound("resource").message)
    text = await _for_caller(context, tools.core_text)
    contents = types.TextResourceContents(uri=CORE.uri, mime_type=CORE.mime_type, text=text)
    return types.ReadResourceResult(contents=[contents])


server = Server(
    "buzzsite",
    version=version("buzzsite"),
    instructions=INSTRUCTIONS,
    # No argument travels in a header. Without this, each call would first list the tools to see.
    get_tool_input_schema=lambda name: None,
    on_list_tools=list_tools,
    on_call_tool=call_tool,
    on_list_resources=list_resources,
    on_list_resource_templates=list_templates,
    on_read_resource=read_resource,
)


async def application(scope: Any, receive: Any, send: Any) -> None:
    # Host and Origin were checked at the endpoint, by Django's rules.
    manager = StreamableHTTPSessionManager(
        server, stateless=True, json_response=True, max_request_body_size=REQUEST_BYTES
    )
    async with manager.run():
        await manager.handle_request(scope, receive, send)


async def _for_caller(context: ServerRequestContext, work: Callable[..., T], *args: Any) -> T:
    assert context.request
    try:
        return await in_thread(work, context.request.scope["caller"], *args)
    except Exception as error:
        raise MCPError(**rpc_error(as_refusal(error))) from None


def _described(tool: Tool) -> types.Tool:
    return types.Tool(
        name=tool.name,
        title=tool.name.replace("_", " ").capitalize(),
        description=tool.description,
        input_schema=tool.schema,
        annotations=types.ToolAnnotations(
            read_only_hint=tool.read_only, destructive_hint=tool.destructive, open_world_hint=False
        ),
    )
