"""The whole of an import: memories, and Buddy's sessions as history."""

from django.db import transaction

from memories.access import Actor
from memories.actions.importing import Choices, Progress, admit, import_memories
from memories.exchange.records import Bundle
from memories.exchange.report import Report
from memories.models import Agent


def import_bundle(
    *,
    actor: Actor,
    agent: Agent,
    bundle: Bundle,
    choices: Choices,
    progress: Progress | None = None,
) -> Report:
    admitted = admit(actor=actor, agent=agent, bundle=bundle, choices=choices)
    with transaction.atomic():
        report = import_memories(
            actor=actor, agent=agent, admitted=admitted, choices=choices, progress=progress
        )
        transaction.set_rollback(choices.dry_run)
    return report
