"""The whole of an export. Only our JSON has room for conversations and files."""

from dataclasses import replace

from memories.access import Actor
from memories.actions.erase import in_batches
from memories.actions.exporting import Selection, export_memories, selected_notebooks, whose
from memories.exchange.records import Bundle, File
from memories.models import Agent, Notebook
from sessions_app.actions.exporting.history import Conversations
from sessions_app.actions.forgetting.sweeping import settle
from sessions_app.models import WorkspaceFile


def export_bundle(*, actor: Actor, agent: Agent, format: str, selection: Selection) -> Bundle:
    notebooks = selected_notebooks(actor, agent, selection)
    is_whole = format == "json" and selection.among is None
    for notebook in notebooks if is_whole else ():
        settle(notebook)
    bundle = export_memories(actor=actor, agent=agent, format=format, selection=selection)
    cited = {source.message for entry in bundle.entries for source in entry.sources}
    conversations = Conversations(notebooks, cited, everyone=selection.is_everyone_for(actor))
    if is_whole:
        bundle.conversations = list(conversations)
        bundle.files = [file for notebook in notebooks for file in _files(notebook)]
    elif files := _count_files(notebooks):
        counted = "1 workspace file" if files == 1 else f"{files:,} workspace files"
        bundle.notes.append(f"Left out {counted}. A JSON export with no filter keeps them.")
    # Evidence is a message's own words, so it leaves only where that message does.
    bundle.entries = [
        replace(e, sources=tuple(s for s in e.sources if s.message in conversations.quotable))
        if e.sources
        else e
        for e in bundle.entries
    ]
    bundle.notes.insert(0, whose(bundle))
    return bundle


def _files(notebook: Notebook) -> list[File]:
    files = (
        File(row.path, row.text, notebook.user_id, row.version, row.created_at, row.updated_at)
        for row in notebook.files.all()
    )
    return sorted(files, key=lambda file: file.path)


def _count_files(notebooks: list[Notebook]) -> int:
    batches = in_batches(notebooks)
    return sum(WorkspaceFile.objects.filter(notebook__in=batch).count() for batch in batches)
