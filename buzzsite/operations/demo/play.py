"""Sends the example conversations through the same actions and learner as real ones."""

import json
from datetime import datetime, timedelta
from itertools import count

from django.db import transaction
from django.utils import timezone

from buzzsite.operations.demo import conversations as example
from buzzsite.operations.demo.conversations import Conversation, Exchange
from memories.access import OPERATOR, memories_of
from memories.actions.agents import create_agent
from memories.actions.channels import open_channel
from memories.actions.core import write_core
from memories.actions.notebooks import open_notebook
from memories.actions.revise import revise
from memories.errors import Conflict
from memories.models import Agent, Memory, Notebook, Owner, RecallHistory, State
from sessions_app.actions.canvas import write_canvas
from sessions_app.actions.drafts import Draft
from sessions_app.actions.messages import post_messages
from sessions_app.actions.sessions import open_session
from sessions_app.actions.task_notes import write_task
from sessions_app.actions.workspace import write_file
from sessions_app.chat.turn import begin_turn
from sessions_app.learning.learn import catch_up
from sessions_app.models import Role, Session

# No model wrote these replies, and nobody should think that one did.
MARK = "[Example reply]"
PAUSE = timedelta(minutes=2)


@transaction.atomic
def fill_account(owner: Owner) -> Agent:
    """Add the example agent with all its conversations, or nothing."""
    archive = memories_of(owner).filter(state=State.ARCHIVED)
    archived = set(archive.values_list("pk", flat=True))
    agent = create_agent(
        actor=OPERATOR,
        owner=owner,
        name=example.AGENT,
        instructions=example.INSTRUCTIONS,
        recall_history=RecallHistory.EVERYWHERE,
    )
    notebook = open_notebook(actor=OPERATOR, agent=agent)
    write_core(actor=OPERATOR, notebook=notebook, text=example.CORE)
    for path, text in example.FILES.items():
        write_file(actor=OPERATOR, notebook=notebook, path=path, text=text)
    for conversation in example.CONVERSATIONS:
        _hold(agent, conversation)
    if set(archive.values_list("pk", flat=True)) != archived:
        raise Conflict(f"The examples do not fit under {owner}'s cap of {owner.cap} memories.")
    return agent


def _hold(agent: Agent, conversation: Conversation) -> None:
    notebook = open_notebook(actor=OPERATOR, agent=agent, user_id=conversation.user_id)
    name = _free_name(notebook, conversation.channel)
    channel, _ = open_channel(actor=OPERATOR, notebook=notebook, name=name, kind=conversation.kind)
    session, _ = open_session(actor=OPERATOR, notebook=notebook, channel=channel)
    if conversation.canvas:
        write_canvas(actor=OPERATOR, notebook=notebook, channel=channel, text=conversation.canvas)
    if conversation.task:
        write_task(actor=OPERATOR, notebook=notebook, session=session, text=conversation.task)
    exchanges = conversation.exchanges
    start = timezone.now() - timedelta(days=conversation.days_ago) - PAUSE * len(exchanges)
    for index, exchange in enumerate(exchanges):
        began, at = timezone.now(), start + PAUSE * index
        _exchange(notebook, session, exchange, at=at)
        # The actions stamp their records with the present, and this exchange is set in the past.
        memories = Memory.objects.filter(notebook__agent=agent)
        for stamp in ("created_at", "updated_at", "last_used_at"):
            memories.filter(**{f"{stamp}__gte": began}).update(**{stamp: at})
        session.traces.filter(created_at__gte=began).update(created_at=at)


def _free_name(notebook: Notebook, wanted: str) -> str:
    """The examples must not land in a room that is there already."""
    others = notebook.account.channels.filter(dm_agent=None).exclude(agents=notebook.agent)
    taken = set(others.values_list("name", flat=True))
    names = (wanted if number == 1 else f"{wanted}-{number}" for number in count(1))
    return next(name for name in names if name not in taken)


def _exchange(notebook: Notebook, session: Session, exchange: Exchange, *, at: datetime) -> None:
    said = Draft(Role.USER, exchange.said, exchange.speaker or notebook.person, created_at=at)
    posted = post_messages(actor=OPERATOR, notebook=notebook, session=session, drafts=[said])
    [message] = posted.messages
    if posted.commands:
        drafts = [Draft(Role.ASSISTANT, posted.commands[0].reply, created_at=at)]
        for memory in posted.commands[0].memories if exchange.published else ():
            revise(actor=OPERATOR, memory=memory, for_end_users=True)
    else:
        begin_turn(actor=OPERATOR, notebook=notebook, session=session, message=message)
        reply = Draft(Role.ASSISTANT, f"{MARK}\n{exchange.reply}", created_at=at)
        drafts = [*_tool_messages(exchange, at), reply]
    answered = post_messages(
        actor=OPERATOR, notebook=notebook, session=session, drafts=drafts, reply_to=message
    )
    # There may be no worker, and the next turn's context should hold what this one taught.
    catch_up(notebook, before=answered.messages[-1])


def _tool_messages(exchange: Exchange, at: datetime) -> list[Draft]:
    drafts = []
    for call in exchange.calls:
        call_id = f"example_{call.tool}"
        function = {"name": call.tool, "arguments": json.dumps(call.arguments)}
        asked = {"id": call_id, "type": "function", "function": function}
        drafts += [
            Draft(Role.ASSISTANT, tool_calls=[asked], created_at=at),
            Draft(Role.TOOL, call.output, name=call.tool, tool_call_id=call_id, created_at=at),
        ]
    return drafts
