from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import transaction

from buzzsite.operations.installation import prepare
from memories.access import OPERATOR, agents_of
from memories.actions.accounts import create_owner
from memories.actions.agents import create_agent
from memories.actions.tokens import issue_token
from memories.errors import Refusal
from memories.models import Agent, Owner


class Command(BaseCommand):
    help = "Print a new token: an agent's, or without --agent an owner's."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--owner", required=True, metavar="NAME")
        parser.add_argument("--agent", metavar="NAME")
        parser.add_argument("--user-id", metavar="ID", help="Bind it to one end user.")
        parser.add_argument("--create", action="store_true", help="Make a missing owner or agent.")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["user_id"] == "":
            raise CommandError("--user-id must not be empty.")
        prepare()
        try:
            with transaction.atomic():
                owner = _owner(options["owner"], create=options["create"])
                agent = _agent(owner, options["agent"], create=options["create"])
                _, secret = issue_token(
                    actor=OPERATOR, owner=owner, agent=agent, user_id=options["user_id"] or ""
                )
        except Refusal as refusal:
            raise CommandError(f"{refusal.field}: {refusal.message}") from None
        self.stdout.write(secret)


def _owner(name: str, *, create: bool) -> Owner:
    if owner := Owner.objects.filter(username=name).first():
        return owner
    if not create:
        raise CommandError(f"There is no owner named {name!r}. Add --create to make one.")
    return create_owner(username=name)


def _agent(owner: Owner, name: str | None, *, create: bool) -> Agent | None:
    if name is None:
        return None
    if agent := agents_of(owner).filter(name=name).first():
        return agent
    if not create:
        raise CommandError(f"{owner} has no agent named {name!r}. Add --create to make one.")
    return create_agent(actor=OPERATOR, owner=owner, name=name)
