"""`buzzsite import`: read a file, a folder or one of Buddy's stores into an agent's notebooks."""

import json
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import rich.progress
from django.core.management.base import BaseCommand, CommandError
from rich.console import Console

from buzzsite.management.agent_options import add_agent_options, named_agent
from memories.access import OPERATOR
from memories.actions.importing.memories import Choices, Progress
from memories.errors import Refusal
from memories.exchange.fields.dates import ORDERS
from memories.exchange.importers import TEXT_FORMATS, read_bytes, read_location
from memories.exchange.records import Hints
from memories.exchange.report import Report
from memories.limits import IMPORT_BYTES
from sessions_app.actions.importing.bundle import import_bundle

QUIET_BELOW = 500


class Command(BaseCommand):
    help = "Import memories and chats, all or nothing. The format is detected."
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("source", help="a file, a folder, the URL of a Buddy store, or - for standard input")
        add_agent_options(parser, user_help="import into this end user's notebook")
        add("--one-notebook", action="store_true", help="ignore the user ids in the source")
        add("--dry-run", action="store_true", help="report, and change nothing")
        add("--raise-cap", action="store_true", help="raise the owner's cap for good, if need be")
        add("--learn", action="store_true", help="learn from its chats, into the review queue")
        add("--format", choices=TEXT_FORMATS, default="", help="if detection gets it wrong")
        add("--encoding", default="", help="of a text file, such as cp1251")
        add("--date-order", choices=ORDERS, default="", help="how to read 03/04/2025")
        add("--json", action="store_true", help="print the report as JSON")

    def handle(self, *, source: str, **options: Any) -> None:
        hints = Hints(options["format"], options["encoding"], options["date_order"])
        choices = Choices(
            user_id=options["user_id"] or "",
            one_notebook=options["one_notebook"],
            dry_run=options["dry_run"],
            raise_cap=options["raise_cap"],
            learn=options["learn"],
        )
        try:
            agent = named_agent(options["owner"], options["agent"])
            if source == "-":
                bundle = read_bytes(sys.stdin.buffer.read(IMPORT_BYTES + 1), hints=hints)
            else:
                bundle = read_location(source, hints)
            with self.progress() as progress:
                report = import_bundle(
                    actor=OPERATOR, agent=agent, bundle=bundle, choices=choices, progress=progress
                )
        except Refusal as refusal:
            raise CommandError(refusal.message) from None
        if options["json"]:
            self.stdout.write(json.dumps(report.as_json()))
        else:
            # The import is done by now, and a name that the terminal lacks must not hide that.
            encoding = sys.stdout.encoding or "utf-8"
            words = "\n".join(in_words(report))
            self.stdout.write(words.encode(encoding, "backslashreplace").decode(encoding))

    @contextmanager
    def progress(self) -> Iterator[Progress]:
        """A bar on a terminal, and in a log a line for each tenth."""
        if sys.stderr.isatty():
            with rich.progress.Progress(console=Console(stderr=True), transient=True) as bar:
                task = bar.add_task("Importing", total=None)
                yield lambda done, total: bar.update(task, completed=done, total=total)
            return
        shown = set()

        def show(done: int, total: int) -> None:
            if total >= QUIET_BELOW and (tenth := (10 * done // total, total)) not in shown:
                shown.add(tenth)
                self.stderr.write(f"Importing: {done:,} of {total:,}", style_func=str)

        yield show


def in_words(report: Report) -> Iterator[str]:
    facts = report.as_json()
    yield f"Read {report.source_name}."
    yield f"{counted(facts)}, {len(facts['skipped']):,} skipped."
    if any(notebook["user_id"] for notebook in facts["notebooks"]):
        for notebook in facts["notebooks"]:
            whose = f"user {notebook['user_id']}" if notebook["user_id"] else "the owner"
            yield f"  Notebook of {whose}: {counted(notebook)}."
    for skipped in facts["skipped"]:
        yield f"  Skipped {skipped['where'] or 'one'}: {skipped['reason']}"
    if report.cores:
        yield f"Cores written: {report.cores:,}."
    if report.sessions:
        yield f"Sessions added as history: {report.sessions:,}. Messages: {report.messages:,}."
    if report.canvases or report.files:
        yield f"Canvases written: {report.canvases:,}. Workspace files: {report.files:,}."
    if report.cap_raised_to:
        yield f"The owner's cap rises to {report.cap_raised_to:,}."
    yield from facts["notes"]
    if report.dry_run:
        yield "This was a dry run: nothing was changed."


def counted(counts: Mapping[str, Any]) -> str:
    rare = [f"{counts[name]:,} {name}" for name in ("revised", "restored") if counts[name]]
    return ", ".join([f"{counts['added']:,} added", *rare, f"{counts['known']:,} already known"])
