"""Binds the agent's tools to what a request's token and headers name."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from buzzsite.callers.caller import Caller
from buzzsite.callers.channels import named_channel
from buzzsite.mcp.bulk_tools import forget_memories, list_memories, save_memories
from memories.errors import Invalid
from memories.limits import MESSAGE_BYTES, check_text
from memories.models import Scope
from sessions_app.access import find_turn, reach_of, reach_without_turn
from sessions_app.actions.contexts import build_context
from sessions_app.actions.sessions import open_session
from sessions_app.actions.traces import note_lookups
from sessions_app.llm.tokens import DEFAULT_BUDGET
from sessions_app.tools import TOOLS as SHARED_TOOLS
from sessions_app.tools import Binding, Result, Tool, call_tool, tools_for
from sessions_app.tools.definition import tool


@tool(read_only=True)
def context(
    binding: Binding,
    query: Annotated[str, Field(description="What the person asked, or the task at hand.")] = "",
    budget_tokens: Annotated[int, Field(ge=100, le=100_000)] = DEFAULT_BUDGET,
) -> Result:
    """Get what you should know before you answer: your core, the person's standing preferences,
    and the memories and earlier words that bear on the query. Call it first in every
    conversation."""
    check_text(query, field="query", limit=MESSAGE_BYTES, blank=True)
    if binding.reach.channel and not binding.session:
        # A context with no session would reach private memories, whoever is in the room.
        message = "Error: this agent has a session per thread, and no thread was named."
        return Result(message, failed=True)
    built = build_context(
        actor=binding.actor,
        notebook=binding.notebook,
        session=binding.session,
        turn=binding.turn,
        query=query or None,
        budget_tokens=budget_tokens,
        replay=False,  # The client has its own history, and is given only the system text.
    )
    return Result(built.prompt.system)


TOOLS = [context, *SHARED_TOOLS, list_memories, save_memories, forget_memories]


def offered(caller: Caller) -> list[Tool]:
    return tools_for(_bind(caller, writing=bool(caller.channel)), TOOLS)


def call(caller: Caller, name: str, arguments: dict[str, Any]) -> Result:
    binding = _bind(caller, writing=True)
    result = call_tool(binding, name, arguments, TOOLS)
    if result.memories and binding.turn:
        traces = binding.turn.traces.filter(notebook=binding.notebook)
        if trace := traces.order_by("-created_at").first():
            note_lookups(trace, result.memories)
    return result


def core_text(caller: Caller) -> str:
    core = caller.notebook(writing=False).core_versions.first()
    return core.text if core else ""


def _bind(caller: Caller, *, writing: bool) -> Binding:
    notebook = caller.notebook(writing=writing)
    channel = named_channel(caller, notebook) if caller.channel else None
    turn = find_turn(notebook, caller.message, channel=channel) if caller.message else None
    channel = channel or (turn.channel if turn else None)
    reach = reach_of(notebook, channel, turn) if channel else reach_without_turn(notebook, None)
    if reach.by_person and caller.speaker not in ("", notebook.person):
        # The header is /v1's. Ignoring it would give this speaker the person's private memory.
        message = (
            "For someone else's turn, post their message and send its id in X-Buzzsite-Message."
        )
        raise Invalid(message, field="speaker")
    if caller.scope not in ("", *Scope.values) or (caller.scope == Scope.CHANNEL and not channel):
        raise Invalid("The scope is global, or channel if a channel is named.", field="scope")
    scope = Scope(caller.scope) if caller.scope else None
    binding = Binding(caller.actor, reach, turn=turn, scope=scope)
    if channel is None:
        return binding
    thread = caller.thread or (turn.thread if turn else "")
    if caller.agent.thread_scoped_sessions and not (thread or channel.is_dm):
        return binding  # Each request would otherwise start a thread of its own.
    session, _ = open_session(actor=caller.actor, notebook=notebook, channel=channel, thread=thread)
    return replace(binding, session=session)
