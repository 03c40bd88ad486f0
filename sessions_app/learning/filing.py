"""The checks between a statement and the notebook. With a model or without, all pass here."""

from contextlib import suppress
from dataclasses import replace

from memories.access import Actor, Reach, channels_of
from memories.actions.attributes import Attributes, Citation, cite
from memories.actions.outdating import mark_outdated
from memories.actions.remember import Saved, remember
from memories.actions.revise import revise
from memories.errors import Conflict
from memories.models import Kind, LearnScope, Memory, Origin, Reason, State
from memories.models.memory import STANDING_KINDS
from memories.models.tombstone import was_forgotten
from sessions_app.language.candidate import Candidate
from sessions_app.language.commands.grammar import Said
from sessions_app.language.orders import reads_like_orders
from sessions_app.learning.bearing import Bearing, Statement, bearing_of
from sessions_app.learning.lateness import corrected_after, said_after
from sessions_app.learning.sources import Nominee
from sessions_app.models import Message, Role


def file_learned(
    actor: Actor,
    reach: Reach,
    message: Message,
    candidate: Candidate,
    nominated: Nominee = None,
) -> None:
    """File what was overheard, unless a rule of learning forbids it."""
    notebook, agent = reach.notebook, reach.notebook.agent
    if was_forgotten(notebook, candidate.text, candidate.evidence, said_at=message.sent_at):
        return
    hold = Reason(candidate.doubt) if candidate.doubt and not candidate.faint else None
    origin = Origin.LEARNED
    if message.role == Role.TOOL:
        origin = Origin.TOOL_RESULT
        if reads_like_orders(candidate.text) or reads_like_orders(candidate.evidence):
            hold = Reason.ORDER_LIKE
        if candidate.kind in STANDING_KINDS:
            if hold != Reason.ORDER_LIKE:
                return
            candidate = replace(candidate, kind=Kind.FACT)
    # "The old account is closed" is worth keeping only if it ends something that is known.
    said = Said.of(candidate.text)
    tells_more = said.opens("i|we|my|our") or said.has("to|and|now")  # "Ana has moved to Lyon"
    if candidate.ends and candidate.kind == Kind.FACT and not tells_more:
        candidate = replace(candidate, only_revises=True)
    if agent.review_learned or message.imported:
        hold = hold or Reason.REVIEW
    if agent.learn_scope == LearnScope.CHANNEL:
        candidate = replace(candidate, channel_only=True)
    file_statement(actor, reach, Statement(candidate, message, origin, hold, nominated))


def file_statement(
    actor: Actor, reach: Reach, statement: Statement
) -> tuple[Saved, Bearing] | None:
    """Restate, revise or add. None if what is known outranks it. Hold the account's lock."""
    candidate, message = statement.candidate, statement.message
    bearing = bearing_of(reach, statement)
    if not _may_be_filed(reach, statement, bearing):
        return None
    if candidate.faint and not (bearing.revises or bearing.outdates or bearing.succeeds):
        statement.hold = statement.hold or Reason.DOUBTFUL
    if later := [memory for memory in bearing.outdates if said_after(message, memory)]:
        bearing.outdates, bearing.outdated_by = [], later[0]
    if statement.hold:  # Nothing changes until a person approves, and that is no guess.
        sole = bearing.outdates[0] if len(bearing.outdates) == 1 else None
        bearing.revises = bearing.revises or (None if candidate.expires_at else sole)
    saved = remember(
        actor=actor,
        notebook=reach.notebook,
        text=bearing.same.text if bearing.same else bearing.text,
        origin=statement.origin,
        hold=statement.hold,
        replacing=bearing.revises,
        citation=Citation(message.pk, candidate.evidence, message.overheard),
        **_attributes(reach, statement, bearing),
    )
    for turn in candidate.cites:
        if turn.id:
            cite(saved.memory, Citation(turn.id, turn.text, explains=True))
    if saved.memory.state == State.ACTIVE:
        _mark(actor, reach, saved.memory, bearing)
    return saved, bearing


def _may_be_filed(reach: Reach, statement: Statement, bearing: Bearing) -> bool:
    message, old = statement.message, bearing.revises
    if statement.origin == Origin.TOOL_RESULT:  # It never changes what a person said.
        touched = [m for m in (old, *bearing.outdates) if m]
        if any(memory.origin != Origin.TOOL_RESULT for memory in touched):
            return False
    # A guess that awaits review is no reason to trust a second one.
    is_known = old is not None and (old.state != State.PENDING or statement.hold is not None)
    is_known |= bool(bearing.outdates or bearing.succeeds or bearing.elsewhere)
    if statement.candidate.only_revises and not is_known:
        return False
    # Saying an outdated thing again lifts its mark, which a late message must not do.
    lifted = bearing.same and bearing.same.outdated_by
    if any(memory and said_after(message, memory) for memory in (old, lifted)):
        return False
    return not corrected_after(message, bearing.text, reach.notebook)


def _attributes(reach: Reach, statement: Statement, bearing: Bearing) -> Attributes:
    candidate, counterpart = statement.candidate, bearing.same or bearing.revises
    # A new value goes no further than the old one did.
    related = [counterpart] if counterpart else bearing.outdates
    is_scoped = any(memory.channel_id for memory in related)
    is_scoped |= not counterpart and (candidate.channel_only or bool(bearing.elsewhere))
    attributes: Attributes = {
        "channel": reach.channel if is_scoped else None,
        "observed_at": statement.message.sent_at,
    }
    if not counterpart or statement.origin == Origin.COMMAND:
        attributes["kind"] = candidate.kind
    if candidate.key and not counterpart:
        attributes["key"] = candidate.key
    if candidate.app:
        attributes["app"] = candidate.app
    # "Until Friday" must not put an end to what was known to last.
    if candidate.expires_at and not (counterpart and counterpart.expires_at is None):
        attributes["expires_at"] = candidate.expires_at
    return attributes


def _mark(actor: Actor, reach: Reach, memory: Memory, bearing: Bearing) -> None:
    for older in bearing.outdates:
        if older != memory and memory.channel_id in (None, older.channel_id):
            mark_outdated(actor=actor, memory=older, by=memory)
    if bearing.outdated_by and bearing.outdated_by.channel_id in (None, memory.channel_id):
        mark_outdated(actor=actor, memory=memory, by=bearing.outdated_by)
    for rival, home in bearing.elsewhere.items():
        # Where a person has filed it is not for a guess to change.
        if rival.channel_id is None and not (rival.confirmed or rival.pinned):
            for channel in channels_of(reach.notebook).filter(pk=home):
                with suppress(Conflict):  # That channel has its key already.
                    revise(actor=actor, memory=rival, origin=Origin.LEARNED, channel=channel)
