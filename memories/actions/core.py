"""Writes the one text of a notebook that every session receives."""

from memories.access import Actor
from memories.actions.activity import log
from memories.actions.attributes import refuse_credentials
from memories.actions.documents import add_version, check_document
from memories.actions.writes.locking import writing
from memories.errors import NotFound
from memories.limits import MEMORY_BYTES
from memories.models import CoreVersion, Notebook, Verb


def write_core(
    *,
    actor: Actor,
    notebook: Notebook,
    text: str,
    version: int | None = None,
    allow_empty: bool = False,
) -> CoreVersion:
    check_document(text, limit=MEMORY_BYTES, allow_empty=allow_empty)
    refuse_credentials(text, field="text")
    with writing(actor, notebook):
        draft = CoreVersion(notebook=notebook)
        core = add_version(notebook.core_versions.all(), draft, text=text, version=version)
        if core is draft:
            log(actor, Verb.WROTE_CORE, agent=notebook.agent, subject=notebook.pk)
        return core


def restore_core(
    *, actor: Actor, notebook: Notebook, to_version: int, version: int | None = None
) -> CoreVersion:
    earlier = notebook.core_versions.filter(version=to_version).first()
    if earlier is None:
        raise NotFound("version", field="version")
    return write_core(
        actor=actor, notebook=notebook, text=earlier.text, version=version, allow_empty=True
    )
