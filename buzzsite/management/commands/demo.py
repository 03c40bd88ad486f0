from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError

from buzzsite.operations.demo.conversations import AGENT
from buzzsite.operations.demo.play import fill_account
from buzzsite.operations.installation import prepare
from memories.access import agents_of, memories_of
from memories.actions.accounts import create_owner, setup_code
from memories.embedding.embedder import current_embedder, fetch_model
from memories.errors import Refusal
from memories.models import Owner, State


class Command(BaseCommand):
    help = "Fill an account by sending example conversations through the real learner."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--owner", metavar="NAME", help="default: the only owner")

    def handle(self, *args: Any, **options: Any) -> None:
        prepare()
        try:
            owner = _owner(options["owner"])
            if agents_of(owner).filter(name=AGENT).exists():
                self.stdout.write(f"{owner} has an agent named {AGENT} already. Nothing was added.")
            else:
                self.fill(owner)
        except Refusal as refusal:
            raise CommandError(f"{refusal.message} Nothing was added.") from None
        self.stdout.write(_next_steps(owner))

    def fill(self, owner: Owner) -> None:
        # Loaded now, so that a running server does not wait for it on the database's lock.
        fetch_model(progress=True)
        current_embedder()
        memories = memories_of(owner).filter(notebook__agent=fill_account(owner))
        self.stdout.write(
            f"{owner} has a new agent, {AGENT}. From the example conversations it keeps "
            f"{memories.filter(state=State.ACTIVE).count()} memories, and holds "
            f"{memories.filter(state=State.PENDING).count()} for review."
        )


def _owner(name: str | None) -> Owner:
    owners = list((Owner.objects.filter(username=name) if name else Owner.objects.all())[:2])
    if len(owners) == 1:
        return owners[0]
    if owners:
        raise CommandError("There are several owners. Name one with --owner.")
    if Owner.objects.exists():
        raise CommandError(f"There is no owner named {name!r}.")
    return create_owner(username=name or "owner")


def _next_steps(owner: Owner) -> str:
    if owner.has_usable_password():
        sign_in = f"Sign in as {owner}."
    elif setup_code():
        sign_in = f"Open the one-time link that it prints, and choose the username {owner}."
    else:
        sign_in = f"Set a password with `buzzsite changepassword {owner}`, and sign in."
    return (
        "\nNext:\n"
        "  1. Run `buzzsite serve`, unless it is running.\n"
        f"  2. {sign_in}\n"
        '  3. Open Chat, and choose "Why did it say that?" under a reply.\n'
        "  4. Open Knowledge to correct or forget what was learned.\n"
        f"To remove the examples, retire {AGENT} under Agents and delete its channels under Chat."
    )
