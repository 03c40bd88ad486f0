"""What a session is working on, and handing that to a sibling."""

from memories.access import Actor
from memories.actions.activity import log
from memories.actions.writes.locking import writing
from memories.errors import Conflict, Invalid
from memories.limits import MEMORY_BYTES, check_text
from memories.models import Notebook, Verb
from sessions_app.access import check_session
from sessions_app.context.task_note import task_of
from sessions_app.models import Handover, Session, TaskNote


def write_task(*, actor: Actor, notebook: Notebook, session: Session, text: str) -> None:
    """An empty text means that the task is done."""
    check_text(text, field="text", limit=MEMORY_BYTES, blank=True)
    check_session(actor, notebook, session)
    with writing(actor, notebook):
        notebook.task_notes.filter(session=session).delete()
        if text.strip():
            note = TaskNote(session=session, notebook=notebook)
            note.text = text
            note.save()
        log(actor, Verb.WROTE_TASK, agent=notebook.agent, subject=session.pk)


def take_over(*, actor: Actor, notebook: Notebook, session: Session, sibling: Session) -> str:
    """Move the sibling's task note here, after any that is here already, and return the result."""
    if sibling == session:
        raise Invalid("A session cannot take over from itself.", field="session")
    check_session(actor, notebook, sibling)
    with writing(actor, notebook):
        if not (theirs := task_of(sibling, notebook)):
            raise Conflict("That session has no task note to take over.", field="session")
        text = "\n\n".join(filter(None, (task_of(session, notebook), theirs)))
        write_task(actor=actor, notebook=notebook, session=session, text=text)
        notebook.task_notes.filter(session=sibling).delete()
        Handover.objects.create(notebook=notebook, giver=sibling, taker=session)
        log(actor, Verb.TOOK_OVER, agent=notebook.agent, subject=session.pk)
        return text
