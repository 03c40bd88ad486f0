"""Erases what an owner found by its words, wherever it is kept: all that they ticked, or none."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

from django.db.models import QuerySet

from memories.access import Actor, check_owner
from memories.actions.activity import log
from memories.actions.agents import configure_agent
from memories.actions.bulk import forget_all
from memories.actions.core import write_core
from memories.actions.forget_versions import forget_versions
from memories.actions.writes.collisions import rerun_on_collision
from memories.actions.writes.locking import one_write, writing
from memories.errors import Conflict, Invalid
from memories.models import Channel, Memory, Owner, Verb
from memories.text.literal import Words
from sessions_app.actions.canvas import write_canvas
from sessions_app.actions.forgetting.withhold import drop_evidence, rebuild_summaries, withhold
from sessions_app.actions.workspace import delete_file, write_file
from sessions_app.models import Session, TaskNote
from sessions_app.recall.everywhere import Hit, Place, find_everywhere


def ticked(owner: Owner, words: Words, tokens: Collection[str]) -> list[Hit]:
    """They are found anew, so a token can name nothing that the owner may not erase."""
    if not tokens:
        raise Invalid("Tick what you want to erase first.", field="hit")
    hits = [hit for hit in find_everywhere(owner, words) if hit.may_erase and hit.token in tokens]
    if len(hits) < len(set(tokens)):
        raise Conflict("Some of that has changed or gone since you searched. Nothing was erased.")
    return hits


@rerun_on_collision
def erase_found(*, actor: Actor, owner: Owner, words: Words, tokens: Collection[str]) -> int:
    check_owner(actor, owner.pk, what="owner")
    hits = ticked(owner, words, tokens)  # Before the lock, since it reads everything.
    with one_write():
        for place, erase in ERASERS.items():
            if rows := [hit.row for hit in hits if hit.place == place]:
                erase(actor, rows, words)
        log(actor, Verb.ERASED_FOUND, owner_id=owner.pk, count=len(hits))
    return len(hits)


def goes_whole(file: Any, words: Words) -> bool:
    """A file does if its path holds the words, or no other line would be left."""
    return words.are_in(file.path) or not words.other_lines_of(file.text).strip()


def _instructions(actor: Actor, agents: Sequence[Any], words: Words) -> None:
    for agent in agents:
        names = ("instructions", "learning_instructions")
        rest: dict[str, Any] = {name: words.other_lines_of(getattr(agent, name)) for name in names}
        configure_agent(actor=actor, agent=agent, version=agent.version, **rest)


def _memories(actor: Actor, memories: Sequence[Any], words: Words) -> None:
    forget_all(actor=actor, memories=Memory.objects.filter(pk__in=[each.pk for each in memories]))


def _versions(actor: Actor, revisions: Sequence[Any], words: Words) -> None:
    for revision in revisions:
        forget_versions(actor=actor, memory=revision.memory, versions=[revision.version])


def _evidence(actor: Actor, sources: Sequence[Any], words: Words) -> None:
    drop_evidence(sources)


def _cores(actor: Actor, cores: Sequence[Any], words: Words) -> None:
    for core in cores:
        write = partial(write_core, actor=actor, notebook=core.notebook)
        _strike(core, core.notebook.core_versions.all(), write, words)


def _canvases(actor: Actor, canvases: Sequence[Any], words: Words) -> None:
    for canvas in canvases:
        write = partial(write_canvas, actor=actor, channel=canvas.channel)
        _strike(canvas, canvas.channel.canvas_versions.all(), write, words)


def _strike(found: Any, versions: QuerySet[Any], write: Callable[..., Any], words: Words) -> None:
    """Write the document without those lines, and delete every version that has one."""
    rest = words.other_lines_of(versions.latest("version").text)
    write(text=rest, version=found.latest, allow_empty=True)
    versions.filter(pk__in=[each.pk for each in versions if words.share_a_line(each.text)]).delete()


def _task_notes(actor: Actor, notes: Sequence[Any], words: Words) -> None:
    for note in notes:
        with writing(actor, note.notebook):
            # Not through its session, which the agent may have left since.
            row = TaskNote.objects.filter(pk=note.pk)
            if (rest := words.other_lines_of(note.text)).strip():
                note.text = rest
                row.update(sealed_text=note.sealed_text)
            else:
                row.delete()


def _files(actor: Actor, files: Sequence[Any], words: Words) -> None:
    for file in files:
        at = {"actor": actor, "notebook": file.notebook, "path": file.path, "version": file.version}
        if goes_whole(file, words):
            delete_file(**at)
        else:
            write_file(**at, text=words.other_lines_of(file.text))


def _messages(actor: Actor, messages: Sequence[Any], words: Words) -> None:
    withhold(messages, redact=True)


def _titles(actor: Actor, channels: Sequence[Any], words: Words) -> None:
    Channel.objects.filter(pk__in=[each.pk for each in channels]).update(sealed_title=b"")


def _summaries(actor: Actor, sessions: Sequence[Any], words: Words) -> None:
    rebuild_summaries(Session.objects.filter(pk__in=[each.pk for each in sessions]))


# In the order that locks are taken: agents, accounts, channels.
ERASERS: dict[Place, Callable[[Actor, Sequence[Any], Words], None]] = {
    Place.INSTRUCTIONS: _instructions,
    Place.CORE: _cores,
    Place.TASK: _task_notes,
    Place.FILE: _files,
    Place.EVIDENCE: _evidence,
    Place.VERSION: _versions,
    Place.MEMORY: _memories,
    Place.CANVAS: _canvases,
    Place.MESSAGE: _messages,
    Place.TITLE: _titles,
    Place.SUMMARY: _summaries,
}
