"""A `BaseStore` for LangGraph, in which each item is a memory."""

from importlib.util import find_spec

if find_spec("langgraph") is None:
    raise ModuleNotFoundError(
        "This adapter needs LangGraph: install buzzsite-client[langgraph] or buzzsite[langgraph].",
        name="langgraph",
    )

from buzzsite.client.langgraph.store import Store

__all__ = ["Store"]
