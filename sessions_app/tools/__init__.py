"""An agent's tools, defined once for the chat page and for MCP."""

from collections.abc import Sequence
from typing import Any

from pydantic import ValidationError

from memories.errors import Refusal
from memories.limits import check_nested
from sessions_app.actions.forgetting.sweeping import settle
from sessions_app.tools import channels, memory, work
from sessions_app.tools.definition import Binding, Result, Tool

__all__ = ["TOOLS", "Binding", "Result", "Tool", "call_tool", "tools_for"]

TOOLS = [
    value
    for module in (memory, channels, work)
    for value in vars(module).values()
    if isinstance(value, Tool)
]


def tools_for(binding: Binding, among: Sequence[Tool] = TOOLS) -> list[Tool]:
    return [tool for tool in among if tool.offered(binding)]


def call_tool(binding: Binding, name: str, arguments: Any, among: Sequence[Tool] = TOOLS) -> Result:
    for tool in tools_for(binding, among):
        if tool.name == name:
            return _run(binding, tool, arguments)
    return Result("Error: no such tool is offered on this turn.", failed=True)


def _run(binding: Binding, tool: Tool, arguments: Any) -> Result:
    """A refusal comes back as a failed result, in words that the model can act on."""
    try:
        check_nested(arguments, field="arguments")
        settle(binding.notebook)
        return tool.function(binding, **tool.read(arguments))
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"])) or "arguments"
        return Result(f"Error in {field}: {fault['msg']}.", failed=True)
    except Refusal as refusal:
        where = f" in {refusal.field}" if refusal.field else ""
        return Result(f"Error{where}: {refusal.message}", failed=True)
