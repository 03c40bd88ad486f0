import asyncio
import os
from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

DEFAULT_URL = "http://127.0.0.1:8000"
OPTIONS = ("agent", "user_id", "channel", "thread", "scope")


class Command(BaseCommand):
    help = "Serve MCP on stdio, for desktop clients, by calling a running server."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--url", help=f"Default: BUZZSITE_URL, or {DEFAULT_URL}.")
        parser.add_argument("--token", help="Default: BUZZSITE_TOKEN, which `ps` does not show.")
        parser.add_argument("--agent", metavar="NAME", help="Needed with an owner's token.")
        parser.add_argument("--user-id", metavar="ID", help="The end user.")
        parser.add_argument("--channel", metavar="NAME", help="Adds the session's tools.")
        parser.add_argument("--thread")
        parser.add_argument("--scope", choices=["global", "channel"], help="The default for saves.")

    def handle(self, *args: Any, **options: Any) -> None:
        url = options["url"] or os.environ.get("BUZZSITE_URL") or DEFAULT_URL
        token = (options["token"] or os.environ.get("BUZZSITE_TOKEN", "")).strip()
        if not (token and token.isascii() and token.isprintable()):
            raise CommandError("Set BUZZSITE_TOKEN or --token. `buzzsite token` makes one.")

        from mcp import MCPError  # Here, so that `buzzsite help` does not wait for it.

        from buzzsite.mcp.bridge import bridge

        chosen = {name: options[name] for name in OPTIONS if options[name] is not None}
        try:
            asyncio.run(bridge(url, token, chosen))
        except MCPError as error:
            raise CommandError(error.message) from None
