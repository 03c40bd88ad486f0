"""The options by which `import` and `export` name an agent and one of its notebooks."""

from argparse import ArgumentParser, ArgumentTypeError

from django.core.management.base import CommandError

from buzzsite.operations.installation import prepare
from memories.access import agents_of
from memories.models import Agent, Owner


def add_agent_options(parser: ArgumentParser, *, user_help: str) -> None:
    parser.add_argument("--owner", required=True, metavar="NAME")
    parser.add_argument("--agent", required=True, metavar="NAME")
    parser.add_argument("--user-id", type=_not_empty, metavar="ID", help=user_help)


def named_agent(owner_name: str, agent_name: str) -> Agent:
    prepare()
    owner = Owner.objects.filter(username=owner_name).first()
    agent = agents_of(owner).filter(name=agent_name).first() if owner else None
    if agent is None:
        missing = f"agent named {agent_name!r}" if owner else f"owner named {owner_name!r}"
        raise CommandError(f"There is no {missing}. `buzzsite token --create` makes one.")
    return agent


def _not_empty(user_id: str) -> str:
    # An unset shell variable must not turn one end user's notebook into the owner's, or all.
    if not user_id.strip():
        raise ArgumentTypeError("must not be empty")
    return user_id
