"""An agent's files. They are sealed rows, and never touch the server's file system."""

from django.utils import timezone

from memories import limits
from memories.access import Actor
from memories.actions.activity import log
from memories.actions.writes.locking import writing
from memories.errors import Invalid, NotFound
from memories.models import Notebook, Verb
from sessions_app.models import WorkspaceFile

PATH_CHARS = 1024


def find_file(notebook: Notebook, path: str) -> WorkspaceFile:
    if file := notebook.files.filter(path_digest=path_digest(notebook, path)).first():
        return file
    raise NotFound("file", field="path")


def list_files(notebook: Notebook) -> list[WorkspaceFile]:
    return sorted(notebook.files.defer("sealed_text"), key=lambda file: file.path)


def write_file(
    *, actor: Actor, notebook: Notebook, path: str, text: str, version: int | None = None
) -> tuple[WorkspaceFile, bool]:
    """Returns whether it is new, too. Version 0 means that it must not exist yet."""
    digest = path_digest(notebook, path)
    limits.check_text(text, field="text", limit=limits.FILE_BYTES)
    with writing(actor, notebook):
        file = notebook.files.filter(path_digest=digest).first()
        file = file or WorkspaceFile(notebook=notebook, path_digest=digest)
        limits.check_version(file.version, version)
        file.path, file.text = path, text
        file.version += 1
        file.updated_at = timezone.now()
        file.save()
        log(actor, Verb.WROTE_FILE, agent=notebook.agent, subject=file.pk)
        return file, file.version == 1


def delete_file(*, actor: Actor, notebook: Notebook, path: str, version: int | None = None) -> None:
    with writing(actor, notebook):
        file = find_file(notebook, path)
        limits.check_version(file.version, version)
        log(actor, Verb.DELETED_FILE, agent=notebook.agent, subject=file.pk)
        file.delete()


def path_digest(notebook: Notebook, path: str) -> str:
    limits.check_name(path, field="path", limit=PATH_CHARS)
    # Clients do write these paths to real disks.
    if "\\" in path or any(part.strip() in ("", ".", "..") for part in path.split("/")):
        message = "A path is names joined by single slashes, with no '.', '..' or backslash."
        raise Invalid(message, field="path")
    return notebook.data_key.digest(path, purpose="path")
