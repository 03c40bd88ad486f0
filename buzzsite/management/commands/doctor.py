from typing import Any

from django.core.management.base import BaseCommand, CommandError

from buzzsite.operations.doctor.checks import examine
from buzzsite.operations.doctor.result import Level


class Command(BaseCommand):
    help = "Check keys, migrations, worker and models, and open every record. Changes nothing."
    requires_system_checks = []

    def handle(self, *args: Any, **options: Any) -> None:
        styles = {
            Level.OK: self.style.SUCCESS,
            Level.WARNING: self.style.WARNING,
            Level.FAULT: self.style.ERROR,
        }
        faults = 0
        for finding in examine():
            faults += finding.level == Level.FAULT
            self.stdout.write(f"{styles[finding.level](f'{finding.level:8}')}{finding.text}")
            if finding.remedy:
                self.stdout.write(f"{'':8}To mend it: {finding.remedy}")
        if faults:
            raise CommandError(f"Faults found: {faults}.")
