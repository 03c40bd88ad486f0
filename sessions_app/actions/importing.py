"""The whole of an import: memories, and Buddy's sessions as history."""

from collections import Counter

from django.db import transaction

from memories.access import Actor
from memories.actions.channels import open_channel
from memories.actions.importing import Choices, Progress, admit, import_memories
from memories.actions.notebooks import open_notebook
from memories.exchange.buddy.layout import KEY_PREFIX
from memories.exchange.records import Bundle, Conversation, Turn
from memories.exchange.report import Report
from memories.limits import MESSAGES_PER_CALL
from memories.models import Agent, ChannelKind
from sessions_app.actions.drafts import Draft
from sessions_app.actions.messages import post_messages
from sessions_app.actions.sessions import last_position, open_session
from sessions_app.models import Session


def import_bundle(
    *,
    actor: Actor,
    agent: Agent,
    bundle: Bundle,
    choices: Choices,
    progress: Progress | None = None,
) -> Report:
    admitted = admit(actor=actor, agent=agent, bundle=bundle, choices=choices)
    with transaction.atomic():
        report = import_memories(
            actor=actor, agent=agent, admitted=admitted, choices=choices, progress=progress
        )
        for conversation in admitted.conversations:
            if added := _import_conversation(actor, agent, conversation):
                report.sessions += 1
                report.messages += added
        transaction.set_rollback(choices.dry_run)
    if known := len(admitted.conversations) - report.sessions:
        report.notes.append(f"Sessions already known: {known:,}.")
    return report


def _import_conversation(actor: Actor, agent: Agent, conversation: Conversation) -> int:
    """Store it as a DM of its user, and return how many of its messages were new."""
    notebook = open_notebook(actor=actor, agent=agent, user_id=conversation.user_id)
    channel, _ = open_channel(
        actor=actor, notebook=notebook, name=KEY_PREFIX + conversation.id, kind=ChannelKind.DM
    )
    session, is_new = open_session(actor=actor, notebook=notebook, channel=channel)
    drafts = [
        Draft(turn.role, turn.content, created_at=turn.created_at, name=turn.name)
        for turn in _not_yet_in(session, conversation.turns)
    ]
    for start in range(0, len(drafts), MESSAGES_PER_CALL):
        batch = drafts[start : start + MESSAGES_PER_CALL]
        post_messages(actor=actor, notebook=notebook, session=session, drafts=batch, history=True)
    # If any message tells of something forgotten, Buddy's summary may too. Ours is made instead.
    if is_new and conversation.summary and not session.messages.filter(withheld=True).exists():
        session.summary, session.summary_through = conversation.summary, last_position(channel)
        session.save(update_fields=["sealed_summary", "summary_through"])
    return len(drafts)


def _not_yet_in(session: Session, turns: list[Turn]) -> list[Turn]:
    """Known by time where they have one, so that a redacted message is not put back."""
    held: Counter[tuple[str, object]] = Counter()
    for message in session.messages.defer("sealed_vector").prefetch_related("channel"):
        held.update([(message.role, message.created_at), (message.role, message.content)])
    new = []
    for turn in turns:
        mark = (turn.role, turn.created_at or turn.content)
        held[mark] -= 1
        if held[mark] < 0:
            new.append(turn)
    return new
