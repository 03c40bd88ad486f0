"""What the built-in reader takes from single messages, and how much CPU time that costs.

    python -m benchmarks.reader PATH_TO_prefeval500.json

Only totals are printed, so that the held-out parts stay unseen. The exit status is 1 if a
held-out figure misses its target.
"""

import argparse
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from benchmarks.labelled import Message, default_embedder, labelled, preferences
from memories.embedding.embedder import Embedder
from memories.text.credentials import find_credential
from sessions_app.language.commands.parsing import parse_commands
from sessions_app.language.statements import read_statements
from sessions_app.language.tool_results import read_tool_result

LEAST_CAPTURE = 0.90
MOST_JUNK = 0.03
SAID_AT = datetime(2026, 3, 4, tzinfo=UTC)


def learned(messages: list[Message], embedder: Embedder | None) -> tuple[int, int]:
    """From how many messages the wanted part is learned, and from how many without review."""
    total = at_once = 0
    for message, wanted in messages:
        commands = parse_commands(message)
        if commands and commands[0].action == "remember":
            found = [(commands[0].text, "")]
        else:
            candidates = read_statements(message, said_at=SAID_AT, embedder=embedder)
            found = [(c.evidence, c.doubt) for c in candidates if not c.only_revises]
        doubts = [doubt for evidence, doubt in found if evidence in wanted]
        total += bool(doubts)
        at_once += "" in doubts
    return total, at_once


def report(title: str, messages: list[Message], embedder: Embedder) -> list[float]:
    results = [learned(messages, choice) for choice in (embedder, None)]
    count = len(messages)
    cells = [f"{total / count:.1%} ({at_once / count:.1%})" for total, at_once in results]
    print(f"| {title} | {count} | {' | '.join(cells)} |")
    return [total / count for total, _ in results]


def whole(name: str) -> list[Message]:
    return [(message, message) for message in labelled(name)]


def time_each(title: str, read: Callable[[str], object], texts: list[str]) -> None:
    start = time.process_time()
    for text in texts:
        read(text)
    print(f"{title}: {(time.process_time() - start) / len(texts) * 1000:.3f} ms of CPU")


def report_speed(embedder: Embedder) -> None:
    texts = labelled("durable_held_out")
    large = [" ".join(texts * 300)[: 2**20]]
    statements = partial(read_statements, said_at=SAID_AT)
    time_each("Statements, with the embedder", partial(statements, embedder=embedder), texts)
    time_each("Statements, words alone", statements, texts)
    time_each("Commands", parse_commands, texts)
    time_each("Credentials", find_credential, texts)
    time_each("Statements, 1 MiB", partial(statements, embedder=embedder), large)
    time_each("Commands, 1 MiB", parse_commands, large)
    time_each("Credentials, 1 MiB", find_credential, large)
    time_each("Tool result, 1 MiB", partial(read_tool_result, "docs_get_page"), large)


def main() -> int:
    parser = argparse.ArgumentParser(description="Measure the no-model learner.")
    parser.add_argument("prefeval", type=Path, help="a JSON list of preference and question pairs")
    path = parser.parse_args().prefeval
    embedder = default_embedder()
    row = partial(report, embedder=embedder)

    print("Share of messages learned from (in brackets: without waiting for review)\n")
    print("| Messages | Count | Default embedder | Embeddings off |\n|---|---|---|---|")
    capture = row("PrefEval alone", preferences(path, held_out=True))
    capture += row("PrefEval in a chatty message", preferences(path, held_out=True, chatty=True))
    row("Durable facts", whole("durable_held_out"))
    junk = row("Nothing durable", whole("nothing_held_out"))
    print()
    report_speed(embedder)
    return int(min(capture) < LEAST_CAPTURE or max(junk) > MOST_JUNK)


if __name__ == "__main__":
    sys.exit(main())
