"""Carries out stored commands in order, each in a short write, so that other writers get between.

A command's effect and the mark that it is done commit together. The request that stored it holds
a lease on it, and the worker finishes whatever a dead request left.
"""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from django.db import OperationalError, transaction
from django.db.models import Q
from django.utils import timezone

from memories.access import SERVICE, Actor
from memories.actions.activity import log
from memories.actions.writes.locking import embedding_first, lock_channels, writing
from memories.errors import NotFound, Refusal
from memories.models import Channel, Notebook, Verb
from sessions_app.actions.commands import Outcome, carry_out, with_warnings
from sessions_app.actions.forgetting.sweeping import sweeping_once
from sessions_app.actions.forgetting.withhold import withhold
from sessions_app.language.commands.command import Command
from sessions_app.language.commands.parsing import parse_commands
from sessions_app.learning import queue
from sessions_app.learning.learn import catch_up
from sessions_app.learning.neighbours import warm_up
from sessions_app.models import Learning, Message, Session

logger = logging.getLogger(__name__)

# A command that keeps failing is given up, since it holds up all learning after it.
MOST_ATTEMPTS = 6
# SQLite's waiting writers poll for its one lock, and find it free only if it is left free.
REST = 0.25

# Each message with its commands. One with none may be the answer to a question.
Asked = Sequence[tuple[Message, list[Command]]]


def obey(actor: Actor, notebook: Notebook, session: Session, commands: Asked) -> list[Outcome]:
    if not commands:
        return []
    with sweeping_once(notebook):
        outcomes = _obey_each(actor, notebook, session, commands)
    return with_warnings(outcomes, notebook, commands[-1][0])


def _obey_each(
    actor: Actor, notebook: Notebook, session: Session, commands: Asked
) -> list[Outcome]:
    outcomes: list[Outcome] = []
    previous, rest = None, 0.0
    for index, (message, said) in enumerate(commands):
        time.sleep(rest)
        started = time.thread_time()
        following = commands[index + 1][0] if index + 1 < len(commands) else None
        try:
            if message.by_person:
                catch_up(notebook, before=message, since=previous)
                previous = message
            warm_up(notebook)
            step = partial(_carry_out, actor, notebook, session, message, said, following)
            outcomes += embedding_first(step, notebook, texts=[c.text for c in said if c.text])
        except OperationalError:
            # The messages are stored, so an error would have the client send them twice.
            logger.exception("Commands are left to the worker.")
            return outcomes + postponed(commands[index:])
        rest = REST * (time.thread_time() - started)
    return outcomes


def postponed(commands: Asked) -> list[Outcome]:
    later = Outcome("postponed", "I couldn't do that just now. I'll do it as soon as I can.")
    return [later for _, said in commands if any(command.certain for command in said)]


def finish_command(notebook: Notebook) -> bool:
    """Take over the oldest, if its lease has run out, and return whether that one is now done."""
    waiting = queue.commands().filter(notebook=notebook).select_related("session__channel")
    message = waiting.order_by("received_at").first()
    if not message or not message.command_due_at or message.command_due_at > timezone.now():
        return False
    try:
        if session := message.session:
            obey(SERVICE, notebook, session, [(message, parse_commands(message.content))])
        else:
            waiting.filter(pk=message.pk).update(command_due_at=None)
    except NotFound:
        return False  # The notebook was erased meanwhile.
    except Exception as error:
        logger.exception("The command in message %s failed.", message.pk)
        _put_off(notebook, message, error.code if isinstance(error, Refusal) else "error")
    return not waiting.filter(pk=message.pk).exists()


def _carry_out(
    actor: Actor,
    notebook: Notebook,
    session: Session,
    posted: Message,
    said: list[Command],
    following: Message | None,
) -> list[Outcome]:
    with writing(actor, notebook):
        if not said or any(command.action.startswith(("forget", "un")) for command in said):
            # Forgetting reaches the notebook's other channels, and locks must come in one order.
            spoken_in = Q(pk__in=notebook.messages.values("channel"))
            lock_channels(Channel.objects.filter(spoken_in | Q(pk=session.channel_id)))
        if following:
            lease = timezone.now() + queue.COMMAND_LEASE
            queue.commands().filter(pk=following.pk).update(command_due_at=lease)
        if not queue.commands().filter(pk=posted.pk).update(command_due_at=None):
            return postponed([(posted, said)])  # The worker took it over.
        # A copy, since this may be undone, and the message may have been redacted meanwhile.
        [message] = session.channel.claim(Message.objects.filter(pk=posted.pk))
        message.notebook = notebook
        if message.redacted:
            return []
        asker = replace(actor, asked_at=message.received_at)
        outcomes = carry_out(asker, notebook, session, message, said)
        if message.withheld:  # The reply to "forget X" tells of X as much as the command does.
            withhold(session.messages.filter(run=message.run, withheld=False))
        posted.withheld, posted.learning = message.withheld, message.learning
        posted.command_due_at = None
        return outcomes


@transaction.atomic
def _put_off(notebook: Notebook, message: Message, code: str) -> None:
    attempts, row = message.attempts + 1, queue.commands().filter(pk=message.pk)
    if attempts < MOST_ATTEMPTS:
        row.update(attempts=attempts, failure=code, command_due_at=queue.retry_at(attempts))
    else:
        row.update(attempts=attempts, failure=code, command_due_at=None, learning=Learning.NONE)
    if code != message.failure:
        log(SERVICE, Verb.FAILED, agent=notebook.agent, subject=message.pk, code=code)
