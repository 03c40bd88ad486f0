"""Short ways to import and export in a test."""

from django.core.management import call_command

from memories.access import OPERATOR
from memories.actions.exporting import Selection
from memories.actions.importing.memories import Choices
from memories.exchange.exporters import render
from memories.exchange.records import Bundle
from memories.models import Memory
from sessions_app.actions.exporting.bundle import export_bundle
from sessions_app.actions.importing.bundle import import_bundle
from tests.memories.exchange.reading import read


def bring(agent, source, *, actor=OPERATOR, progress=None, **choices):
    bundle = source if isinstance(source, Bundle) else read(source)
    return import_bundle(
        actor=actor, agent=agent, bundle=bundle, choices=Choices(**choices), progress=progress
    )


def take(agent, format="json", **options):
    bundle = export_bundle(
        actor=OPERATOR, agent=agent, format=format, selection=Selection(**options)
    )
    return b"".join(render(bundle, format))


def command(name, agent, *arguments):
    call_command(name, *map(str, arguments), owner=agent.owner.username, agent=agent.name)


def stored(agent, **filters):
    return list(Memory.objects.filter(notebook__agent=agent, **filters).order_by("created_at"))


def held(agent, **filters):
    """Each notebook's texts, by `user_id`."""
    found = {}
    for memory in stored(agent, **filters):
        found.setdefault(memory.notebook.user_id, set()).add(memory.text)
    return found
