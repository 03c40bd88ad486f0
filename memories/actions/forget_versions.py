"""Erases earlier versions of a memory for good, and leaves the current one."""

from collections.abc import Sequence

from memories.access import Actor
from memories.actions.activity import log
from memories.actions.forget import forget_texts
from memories.actions.writes.locking import writing
from memories.models import Memory, Receipt, Verb


def forget_versions(
    *, actor: Actor, memory: Memory, versions: Sequence[int], texts: Sequence[str] = ()
) -> None:
    """`texts` is what must not come back, if some of what those versions say is still true."""
    notebook = memory.notebook
    with writing(actor, notebook):
        revisions = memory.revisions.filter(version__in=versions)
        sources = list(memory.sources.filter(version__in=versions))
        forget_texts(
            actor=actor,
            notebook=notebook,
            texts=texts or [revision.text for revision in revisions],
            source_ids={source.message_id for source in sources},
        )
        for source in sources:
            source.evidence = ""
            source.save(update_fields=["sealed_evidence"])
        revisions.delete()
        Receipt.objects.filter(memories=memory).update(answer=b"")
        log(actor, Verb.FORGOT, agent=notebook.agent, subject=memory.pk)
