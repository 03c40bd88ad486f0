"""Measure what the no-model learner captures, and how much junk it lets in.

    python -m benchmarks.learning PATH_TO_prefeval500.json

Only totals are printed, so that the held-out parts stay unseen. The exit status is 1 if a
held-out figure misses its target.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from benchmarks.labelled import default_embedder, labelled
from memories.embedding.embedder import Embedder
from memories.text.credentials import find_credential
from sessions_app.language import parse_command, read_statements, read_tool_result

LEAST_CAPTURE = 0.90
MOST_JUNK = 0.03
SAID_AT = datetime(2026, 3, 4, tzinfo=UTC)
CHATTER = (
    "Hey, hope your day is going well! {preference} {question}",
    "{question} By the way, {preference} Thanks a lot!",
    "ok, I'm back. Sorry about that. {preference} Anyway, {question}",
    "Quick one before I head out.\n{question}\nFor context, {preference}",
)

Message = tuple[str, str]  # What is said, and the part of it that should be learned.


def preferences(rows: list[dict[str, str]], *, chatty: bool) -> list[Message]:
    messages = []
    for index, row in enumerate(rows):
        # Some rows are wrapped in quotation marks, which nobody types round their own words.
        preference = row["preference"].strip().strip('"')
        frame = CHATTER[index % len(CHATTER)] if chatty else "{preference}"
        messages.append((frame.format(preference=preference, question=row["question"]), preference))
    return messages


def learned(messages: list[Message], embedder: Embedder | None) -> tuple[int, int]:
    """From how many messages the wanted part is learned, and from how many without review."""
    total = at_once = 0
    for message, wanted in messages:
        command = parse_command(message)
        if command and command.action == "remember":
            found = [(command.text, "")]
        else:
            candidates = read_statements(message, said_at=SAID_AT, embedder=embedder)
            found = [(candidate.evidence, candidate.doubt) for candidate in candidates]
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
    time_each("Commands", parse_command, texts)
    time_each("Credentials", find_credential, texts)
    time_each("Statements, 1 MiB", partial(statements, embedder=embedder), large)
    time_each("Commands, 1 MiB", parse_command, large)
    time_each("Credentials, 1 MiB", find_credential, large)
    time_each("Tool result, 1 MiB", partial(read_tool_result, "docs_get_page"), large)


def main() -> int:
    parser = argparse.ArgumentParser(description="Measure the no-model learner.")
    parser.add_argument("prefeval", type=Path, help="a JSON list of preference and question pairs")
    rows = json.loads(parser.parse_args().prefeval.read_text("utf-8"))
    seen, unseen = rows[::5], [row for index, row in enumerate(rows) if index % 5]
    embedder = default_embedder()
    row = partial(report, embedder=embedder)

    print("Share of messages learned from (in brackets: without waiting for review)\n")
    print("| Messages | Count | Default embedder | Embeddings off |\n|---|---|---|---|")
    capture = row("PrefEval alone, held out", preferences(unseen, chatty=False))
    capture += row("PrefEval in chat, held out", preferences(unseen, chatty=True))
    row("PrefEval with its quotation marks", [(r["preference"], r["preference"]) for r in unseen])
    row("Durable facts, held out", whole("durable_held_out"))
    junk = row("Nothing durable, held out", whole("nothing_held_out"))
    row("PrefEval alone, development", preferences(seen, chatty=False))
    row("PrefEval in chat, development", preferences(seen, chatty=True))
    row("Nothing durable, development", whole("nothing_development"))
    print()
    report_speed(embedder)
    return int(min(capture) < LEAST_CAPTURE or max(junk) > MOST_JUNK)


if __name__ == "__main__":
    sys.exit(main())
