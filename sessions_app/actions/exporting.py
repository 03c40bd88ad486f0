"""Exports an agent's memories, and says what of its notebooks no export holds."""

from memories.access import Actor
from memories.actions.erase import in_batches
from memories.actions.exporting import Selection, export_memories, selected_notebooks
from memories.exchange.records import Bundle
from memories.models import Agent
from sessions_app.models import WorkspaceFile


def export_bundle(*, actor: Actor, agent: Agent, format: str, selection: Selection) -> Bundle:
    bundle = export_memories(actor=actor, agent=agent, format=format, selection=selection)
    batches = in_batches(selected_notebooks(actor, agent, selection))
    if files := sum(WorkspaceFile.objects.filter(notebook__in=batch).count() for batch in batches):
        counted = "1 workspace file" if files == 1 else f"{files:,} workspace files"
        bundle.notes.append(f"Left out {counted}. Only a backup keeps the workspace.")
    return bundle
