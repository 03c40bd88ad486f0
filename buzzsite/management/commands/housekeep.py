from argparse import ArgumentParser, ArgumentTypeError
from datetime import date, datetime
from typing import Any

from django.core.management.base import BaseCommand
from django.utils import timezone

from buzzsite.operations.installation import prepare
from memories.access import OPERATOR
from memories.actions.erasure.purging import purge
from memories.actions.erasure.scrubbing import scrub
from memories.actions.housekeeping import housekeep
from memories.limits import FIRST_YEAR, LAST_YEAR
from sessions_app.actions.traces import expire_traces


def as_of(text: str) -> datetime:
    """That day, at the present time of day, so that 90 days from today is 90 whole days."""
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not a date written as YYYY-MM-DD") from None
    if not FIRST_YEAR <= day.year <= LAST_YEAR:
        raise ArgumentTypeError(f"the year must be between {FIRST_YEAR} and {LAST_YEAR}")
    return datetime.combine(day, timezone.localtime().timetz())


class Command(BaseCommand):
    help = "Archive old memories, reconcile the cap and expire traces, as beat does hourly."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--as-of", type=as_of, metavar="YYYY-MM-DD", help="Act as on this day.")
        parser.add_argument("--dry-run", action="store_true", help="Report, and change nothing.")

    def handle(self, *args: Any, **options: Any) -> None:
        prepare()
        now, dry_run = options["as_of"], options["dry_run"]
        tidied = housekeep(actor=OPERATOR, now=now, dry_run=dry_run)
        traces = expire_traces(now=now, dry_run=dry_run)
        if dry_run:
            self.stdout.write("Dry run: nothing was changed.")
        self.stdout.write(f"Archived as expired: {tidied.expired}")
        self.stdout.write(f"Archived as unused: {tidied.archived}")
        self.stdout.write(f"Evicted over the cap: {tidied.evicted}")
        self.stdout.write(f"Traces expired: {traces}")
        if not dry_run and (rows := purge()):
            self.stdout.write(f"Rows deleted to finish an erasure: {rows}")
        if not dry_run and scrub():
            self.stdout.write("Scrubbed destroyed keys from the database's files.")
