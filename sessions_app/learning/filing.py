"""The checks between a statement and the notebook. With a model or without, all pass here."""

from dataclasses import replace

from memories.access import Actor, Reach
from memories.actions.attributes import Attributes, Citation
from memories.actions.remember import Saved, remember
from memories.models import Kind, Memory, Origin, Reason, State
from memories.models.memory import STANDING_KINDS, folded, key_digest
from memories.models.tombstone import was_forgotten
from sessions_app.language import Candidate, reads_like_orders, restates, supersedes
from sessions_app.learning.lateness import corrected_after, said_after
from sessions_app.learning.neighbours import neighbours
from sessions_app.models import Message, Role


def file_learned(
    actor: Actor, reach: Reach, message: Message, candidate: Candidate, replacing: Memory | None
) -> Saved | None:
    """File what was overheard, unless a rule of learning forbids it."""
    notebook = reach.notebook
    if was_forgotten(notebook, candidate.text, candidate.evidence, said_at=message.sent_at):
        return None
    hold = Reason(candidate.doubt) if candidate.doubt else None
    origin = Origin.LEARNED
    if message.role == Role.TOOL:
        origin = Origin.TOOL_RESULT
        if reads_like_orders(candidate.text) or reads_like_orders(candidate.evidence):
            hold = Reason.ORDER_LIKE
        if candidate.kind in STANDING_KINDS:
            if hold != Reason.ORDER_LIKE:
                return None
            candidate = replace(candidate, kind=Kind.FACT)
    if notebook.agent.review_learned:
        hold = hold or Reason.REVIEW
    return file_statement(
        actor, reach, message, candidate, origin=origin, hold=hold, replacing=replacing
    )


def file_statement(
    actor: Actor,
    reach: Reach,
    message: Message,
    candidate: Candidate,
    *,
    origin: Origin,
    hold: Reason | None = None,
    replacing: Memory | None = None,
) -> Saved | None:
    """Restate, revise or add. None if what is known outranks it. Hold the account's lock."""
    text, channel = candidate.text, reach.channel if candidate.channel_only else None
    known = [memory for memory in neighbours(reach, text) if not memory.replaces_id]
    if origin == Origin.COMMAND or channel:  # The person chose the scope.
        known = [memory for memory in known if memory.channel_id == (channel and channel.pk)]
    same, outdated = _counterparts(reach, candidate, known)
    outdated = None if same else replacing or outdated
    # A guess that awaits review is no reason to trust a second one.
    is_known = outdated is not None and (outdated.state != State.PENDING or hold is not None)
    if candidate.only_revises and not is_known:
        return None
    if outdated and said_after(message, outdated):
        return None
    if corrected_after(message, text, reach.notebook):
        return None
    if outdated and origin == Origin.TOOL_RESULT and outdated.origin != Origin.TOOL_RESULT:
        return None

    attributes: Attributes = {"channel": channel, "observed_at": message.sent_at}
    if counterpart := same or outdated:
        attributes["channel"] = reach.channel if counterpart.channel_id else None
    if not counterpart or origin == Origin.COMMAND:
        attributes["kind"] = candidate.kind
    if candidate.key and not counterpart:
        attributes["key"] = candidate.key
    if candidate.app:
        attributes["app"] = candidate.app
    return remember(
        actor=actor,
        notebook=reach.notebook,
        text=same.text if same else text,
        origin=origin,
        hold=hold,
        replacing=outdated,
        citation=Citation(message.pk, candidate.evidence, message.overheard),
        **attributes,
    )


def _counterparts(
    reach: Reach, candidate: Candidate, known: list[Memory]
) -> tuple[Memory | None, Memory | None]:
    """The memory that says the same, and the one that this gives a new value."""
    text, notebook = candidate.text, reach.notebook
    if candidate.key:
        digest = key_digest(notebook, candidate.key)
        if keyed := notebook.memories.filter(key_digest=digest, channel=None).first():
            return (keyed, None) if folded(keyed.text) == folded(text) else (None, keyed)
    # In use before archived, and this channel's own before a global one.
    texts = {m: m.text for m in sorted(known, key=lambda m: (m.state, m.channel_id is None))}
    if candidate.key:  # Tools' mappings differ by key, however alike they read.
        texts = {m: old for m, old in texts.items() if m.origin != Origin.TOOL_RESULT}
    for memory, old in texts.items():
        if folded(text) == folded(old) or restates(text, old):
            return memory, None
        if supersedes(text, old):
            return None, memory
    return None, None
