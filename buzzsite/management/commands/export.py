"""`buzzsite export`: write an agent's notebooks to standard output, a file, a store or a relay."""

import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from buzzsite.management.agent_options import add_agent_options, named_agent
from memories.access import OPERATOR
from memories.actions.exporting import Selection
from memories.errors import Refusal
from memories.exchange.buddy import stores
from memories.exchange.exporters import FORMATS, PLAINTEXT, format_for, render, write_private
from memories.exchange.records import Bundle
from memories.exchange.relay import relays
from sessions_app.actions.exporting.bundle import export_bundle


class Command(BaseCommand):
    help = f"Export an agent's memories. {PLAINTEXT}"
    requires_system_checks: list[str] = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add_agent_options(parser, user_help="only this end user's notebook (default: all)")
        add("--format", choices=FORMATS, help="default: by the file's ending, or else json")
        add("--to", default="-", help="a file, or a Buddy store's or relay's URL (default: stdout)")

    def handle(self, *, to: str, format: str | None, **options: Any) -> None:
        selection = Selection(user_id=options["user_id"] or "")
        if stores.is_url(to):
            format = "buzz" if relays.is_url(to) else "buddy"
        format = format or format_for(to)
        try:
            agent = named_agent(options["owner"], options["agent"])
            bundle = export_bundle(actor=OPERATOR, agent=agent, format=format, selection=selection)
            if relays.is_url(to):
                outcome = relays.write(to, bundle)
            else:
                self.deliver(bundle, format, to)
                outcome = [PLAINTEXT]
        except Refusal as refusal:
            raise CommandError(refusal.message) from None
        for line in (f"Memories exported: {len(bundle.entries):,}.", *bundle.notes, *outcome):
            self.stderr.write(line, style_func=str)

    def deliver(self, bundle: Bundle, format: str, to: str) -> None:
        if format == "buddy":
            stores.write(to, bundle)
        elif to != "-":
            write_private(Path(to).expanduser(), render(bundle, format))
        else:
            # As bytes, so that it is UTF-8 whatever the terminal's encoding.
            sys.stdout.buffer.writelines(render(bundle, format))
            sys.stdout.buffer.flush()
