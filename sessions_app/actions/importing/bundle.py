"""The whole of an import: memories, conversations and files. All of it happens, or none."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from django.db import transaction
from django.utils import timezone

from memories.access import Actor
from memories.actions.importing.memories import (
    Choices,
    Progress,
    admit,
    import_memories,
    prepare_memories,
)
from memories.actions.importing.staging import staging
from memories.actions.notebooks import keep_notebook, peek_notebook
from memories.actions.writes.locking import writing
from memories.actions.writes.long_writes import long_write
from memories.actions.writes.queueing import queue_on_commit
from memories.errors import Invalid
from memories.exchange.records import Bundle, File
from memories.exchange.report import SAMPLE, Report
from memories.models import Agent, Notebook
from memories.models.tombstone import was_forgotten
from sessions_app.actions.forgetting.replays import LONG_AGO
from sessions_app.actions.importing.history import History
from sessions_app.actions.importing.places import Arrival, place_conversations
from sessions_app.actions.workspace import path_digest
from sessions_app.models import WorkspaceFile


def import_bundle(
    *,
    actor: Actor,
    agent: Agent,
    bundle: Bundle,
    choices: Choices,
    progress: Progress | None = None,
) -> Report:
    bundle = admit(actor=actor, agent=agent, bundle=bundle, choices=choices)
    # In one order, so that two imports cannot each hold an account that the other waits for.
    notebooks = {
        u: peek_notebook(actor=actor, agent=agent, user_id=u) for u in sorted(bundle.people())
    }
    report = Report(bundle.format, choices.dry_run, bundle.skipped, bundle.notes)
    _drop_forgotten(bundle, notebooks)
    arrivals = place_conversations(bundle, notebooks)
    _describe(arrivals, agent, choices, report)
    with staging(agent) as stage:
        history = None
        if arrivals and not choices.dry_run:
            if bundle.entries:  # Passing the cap must not come to light after minutes of work.
                _try_memories(actor, agent, bundle, choices)
            notebooks = {u: keep_notebook(actor=actor, notebook=n) for u, n in notebooks.items()}
            arrivals = [replace(a, notebook=notebooks[a.conversation.user_id]) for a in arrivals]
            history = History(bundle, arrivals, notebooks, stage, learn=choices.learn)
            history.prepare(progress)
        prepared = prepare_memories(bundle, notebooks, choices)
        with long_write():
            notebooks = {u: _lock(actor, notebook) for u, notebook in notebooks.items()}
            if history:
                history.commit(actor)
            for file in bundle.files:
                _import_file(notebooks[file.user_id], file, bundle, report)
            import_memories(
                actor=actor,
                agent=agent,
                admitted=bundle,
                notebooks=notebooks,
                prepared=prepared,
                choices=choices,
                report=report,
                cited=history.cited if history else {},
                progress=progress,
            )
            transaction.set_rollback(choices.dry_run)
    if history and choices.learn:
        history.queue_known()
        for notebook in notebooks.values():
            queue_on_commit("sessions_app.tasks.learn", notebook.pk)
    return report


def _lock(actor: Actor, notebook: Notebook) -> Notebook:
    """Until the enclosing transaction ends."""
    notebook = keep_notebook(actor=actor, notebook=notebook)
    with writing(actor, notebook) as account:
        notebook.account = account
    return notebook


def _try_memories(actor: Actor, agent: Agent, bundle: Bundle, choices: Choices) -> None:
    alone = Bundle(bundle.format, bundle.entries)
    trial = Choices(dry_run=True, raise_cap=choices.raise_cap)
    import_bundle(actor=actor, agent=agent, bundle=alone, choices=trial)


def _drop_forgotten(bundle: Bundle, notebooks: Mapping[str, Notebook]) -> None:
    """ChatGPT's memories are messages, and none that was sent before a forgetting undoes it."""
    if bundle.format != "chatgpt":
        return
    entries, bundle.entries = bundle.entries, []
    for entry in entries:
        if was_forgotten(notebooks[entry.user_id], entry.text, said_at=entry.dated or LONG_AGO):
            bundle.skip(entry.place, "It has been forgotten here since.")
        else:
            bundle.entries.append(entry)


def _describe(arrivals: Sequence[Arrival], agent: Agent, choices: Choices, report: Report) -> None:
    for arrival in arrivals:
        conversation = arrival.conversation
        report.canvases += arrival.has_new_canvas if arrival.channel else bool(conversation.canvas)
        if count := arrival.new_messages:
            report.sessions += 1
            report.messages += count
            if len(report.chats) < SAMPLE:
                title = conversation.title or arrival.room.name
                report.chats.append((title, conversation.created_at, count))
    if known := sum(bool(each.known) and not each.new_messages for each in arrivals):
        report.notes.append(f"Conversations already known: {known:,}.")
    if not any(each.conversation.turns for each in arrivals):
        return
    if choices.learn:
        report.notes.append("The learner reads your messages, and what it finds awaits review.")
    elif report.format != "buzzsite":
        report.notes.append("Nothing is learned from history unless you ask for that (learn).")
    needs = {
        "recall_history to everywhere": agent.recall_history != "everywhere",
        "read_chat_history on": not agent.read_chat_history,
        "add_history_to_messages on": not agent.add_history_to_messages,
    }
    if lacking := [setting for setting, is_lacking in needs.items() if is_lacking]:
        report.notes.append(
            f"To recall passages of these conversations in other chats, set the agent's "
            f"{' and '.join(lacking)}."
        )
    else:
        report.notes.append("The agent recalls passages of them, as recall_history is everywhere.")


def _import_file(notebook: Notebook, file: File, bundle: Bundle, report: Report) -> None:
    """A file has no earlier versions, so one that is there is never replaced."""
    try:
        digest = path_digest(notebook, file.path)
    except Invalid as refusal:
        bundle.skip(file.place, refusal)
        return
    if held := notebook.files.filter(path_digest=digest).first():
        if held.text != file.text:
            bundle.skip(file.place, f"The workspace has another {file.path}, which stays.")
        return
    row = WorkspaceFile(notebook=notebook, path_digest=digest, version=file.version)
    row.path, row.text = file.path, file.text
    row.created_at = file.created_at or timezone.now()
    row.updated_at = file.updated_at or row.created_at
    row.save()
    report.files += 1
