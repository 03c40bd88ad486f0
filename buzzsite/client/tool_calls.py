"""Pairs tool calls with their results, since a model's API refuses either without the other.

Forgetting can take one half, and so can a run that was cut short.
"""

from collections.abc import Iterable, Iterator
from typing import Any

Call = dict[str, Any]
ChatMessage = dict[str, Any]


def paired(messages: Iterable[ChatMessage]) -> list[ChatMessage]:
    """Round by round, because some servers use the same ids in every answer."""
    kept = []
    for message, results in _rounds(messages):
        calls, results = matched(message.get("tool_calls") or [], results)
        rest = {name: value for name, value in message.items() if name != "tool_calls"}
        if calls:
            kept += [rest | {"tool_calls": calls}, *results]
        elif message.get("content") or message.get("role") == "user":
            kept.append(rest)
    return kept


def matched(calls: list[Call], results: list[ChatMessage]) -> tuple[list[Call], list[ChatMessage]]:
    """The calls that have a result, and the results that have a call."""
    if _answer_all(calls, results):
        return calls, results
    both = _ids(calls) & {result.get("tool_call_id") for result in results}
    return (
        [call for call in calls if _ids([call]) & both],
        [result for result in results if result.get("tool_call_id") in both],
    )


def count_results(message: ChatMessage) -> int:
    """Gemini puts a round's results in one message. Anthropic and Bedrock make it the user's."""
    if message["role"] == "tool":
        return len(message.get("tool_calls") or ()) or 1
    parts = message.get("content")
    return sum(
        isinstance(part, dict) and (part.get("type") == "tool_result" or "toolResult" in part)
        for part in (parts if isinstance(parts, list) else ())
    )


def _rounds(messages: Iterable[ChatMessage]) -> Iterator[tuple[ChatMessage, list[ChatMessage]]]:
    """Each message that is no result, with the results that follow it."""
    first: ChatMessage = {}
    results: list[ChatMessage] = []
    for message in messages:
        if count_results(message):
            results.append(message)
        else:
            yield first, results
            first, results = message, []
    yield first, results


def _answer_all(calls: list[Call], results: list[ChatMessage]) -> bool:
    """Results that name no call, as Ollama's do not, answer them in order."""
    named = {result.get("tool_call_id") for result in results} - {None}
    return len(calls) == sum(map(count_results, results)) and named <= _ids(calls)


def _ids(calls: list[Call]) -> set[str]:
    return {call[name] for call in calls for name in ("id", "call_id") if call.get(name)}
