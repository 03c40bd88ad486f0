"""Reads what a session is working on."""

from uuid import UUID

from django.db.models import QuerySet

from memories.models import Notebook
from sessions_app.models import Session, TaskNote


def task_of(session: Session, notebook: Notebook) -> str:
    return "".join(note.text for note in notebook.claim(_notes(session.pk, notebook.pk)))


def _notes(session_id: UUID, notebook_id: UUID) -> QuerySet[TaskNote]:
    return TaskNote.objects.filter(session=session_id, notebook=notebook_id)
