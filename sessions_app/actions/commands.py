"""Carries out what a person asks of memory in plain speech, and words the reply."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.db import transaction

from memories.access import Actor, Reach
from memories.actions.attributes import Citation, cite
from memories.actions.forget import forget, forget_many
from memories.actions.revise import revise
from memories.errors import Conflict, Invalid, TooLarge
from memories.models import Memory, Notebook, Origin, State
from memories.models.tombstone import was_forgotten
from memories.recall.search import search
from sessions_app.access import reach_of_command, reach_of_reply
from sessions_app.actions.withhold import withhold
from sessions_app.learning.filing import file_statement, neighbours
from sessions_app.learning.lateness import known_before, said_after
from sessions_app.learning.reading import (
    Command,
    apply_update,
    choose_target,
    is_about,
    is_offhand,
    parse_command,
    supersedes,
    to_second_person,
)
from sessions_app.learning.sources import Speech, to_remember
from sessions_app.models import Learning, Message, Role, Session

MOST_LISTED = 25
MOST_CANDIDATES = 5
# A reply quotes no more of one memory than this.
QUOTE_CHARS = 300


@dataclass(frozen=True)
class Outcome:
    action: str  # remember, update, forget, list, clarify, refused or postponed
    reply: str
    memories: Sequence[Memory] = ()


def carry_out(
    actor: Actor, notebook: Notebook, session: Session, message: Message, command: Command
) -> Outcome | None:
    """None means that it was an ordinary request after all. The account must be locked.

    It may be undone and run again, so it changes nothing but rows and `message`.
    """
    reach = reach_of_command(notebook, session.channel, message)
    request = Request(actor, reach, session, message, command)
    try:
        with transaction.atomic():
            outcome = request.answer()
    except (Invalid, TooLarge, Conflict) as refusal:
        outcome = Outcome("refused", f"I didn't save that. {refusal.message}")
    if outcome and not _teaches_more(message, command):
        message.learning = Learning.NONE
        message.save(update_fields=["learning"])
    return outcome


def _teaches_more(message: Message, command: Command) -> bool:
    """What is said beside "forget" or "update" may repeat the very thing that is to go."""
    if command.action not in ("remember", "list"):
        return False
    speech = Speech.of(message)
    return bool(speech.told) or any(map(str.isalnum, speech.words))


class Request:
    def __init__(
        self, actor: Actor, reach: Reach, session: Session, message: Message, command: Command
    ) -> None:
        self.actor, self.reach, self.notebook = actor, reach, reach.notebook
        self.session, self.message, self.command = session, message, command
        # A reply is read by the whole room, so it may show less than the turn can reach.
        self.showable = reach_of_reply(reach)

    def answer(self) -> Outcome | None:
        action = self.command.action
        if not self.reach.by_person and action != "list":
            refusal = Outcome(
                "refused", "I can change my memory only for the person it belongs to."
            )
            return refusal if self.command.certain else None
        return getattr(self, f"_{action}")()

    def _remember(self) -> Outcome:
        command, agent = self.command, self.notebook.agent
        if not (agent.enable_user_memories or agent.enable_agentic_memory):
            return Outcome("refused", "I didn't save that, because my memory is turned off.")
        if not command.text:
            return Outcome("clarify", "What should I remember? Say it after “remember that”.")
        candidate = to_remember(command, self.message, evidence=self._evidence(command.text))
        if refusal := self._refuse_replay(command.text, candidate.text):
            return refusal
        saved = file_statement(
            self.actor, self.reach, self.message, candidate, origin=Origin.COMMAND
        )
        if saved is None:
            return Outcome("refused", "I didn't save that, because I know something more recent.")
        where = " in this channel only" if saved.memory.channel_id else ""
        reply = f"Got it. I'll remember{where}: {_quote(saved.memory)}"
        if saved.evicted:
            reply += f" To make room, I archived the {len(saved.evicted)} least recently used."
        return Outcome("remember", reply, [saved.memory])

    def _list(self) -> Outcome | None:
        latest = self.showable.memories().order_by("-pinned", "-updated_at")
        lead, memories = "Here's what I remember", []
        topic = self.command.target
        if not self.command.certain:
            # "What do you know about Rust?" asks about memory only if a memory names Rust.
            found = search(self.showable, topic, limit=MOST_LISTED)
            named = choose_target(topic, [match.memory.text for match in found])
            if not (memories := [found[index].memory for index in named]):
                return None
        elif topic:
            found = search(self.showable, topic, limit=MOST_LISTED)
            memories = [match.memory for match in found if match.relevant]
            # A topic as wide as "my setup" matches no one memory well, yet means them all.
            if topic.casefold().startswith(("my ", "our ")):
                memories += [match.memory for match in found if not match.relevant]
                memories += [m for m in latest[:MOST_LISTED] if m not in memories]
        else:
            memories = list(latest[: MOST_LISTED + 1])
        if not memories:
            about = " about that" if topic else ""
            here = " that I can share here" if self.showable.narrow else ""
            return Outcome("list", f"I have nothing saved{about}{here}.")
        more = "\nThere is more on the Knowledge page." if len(memories) > MOST_LISTED else ""
        memories = memories[:MOST_LISTED]
        return Outcome("list", f"{lead}:\n{_bullets(memories)}{more}", memories)

    def _update(self) -> Outcome | None:
        command = self.command
        targets = self._targets([State.ACTIVE]) or self._outdated()
        if len(targets) != 1 or not command.text:
            return self._clarify("update", targets)
        if not command.certain and not is_about(targets[0].text, command):
            return None
        updated = replace(command, text=apply_update(targets[0].text, command))
        text = to_remember(updated, self.message, evidence="").text
        if refusal := self._refuse_replay(text):
            return refusal
        if said_after(self.message, targets[0]):
            return Outcome("refused", "I didn't change that, because I know something more recent.")
        memory = revise(
            actor=self.actor,
            memory=targets[0],
            text=text,
            origin=Origin.COMMAND,
            observed_at=targets[0].observed_at if text == targets[0].text else self.message.sent_at,
        )
        openly = self.message.overheard and targets[0].said_openly
        cite(memory, Citation(self.message.pk, self._evidence(self.command.text), openly))
        now = f" It now says: {_quote(memory)}" if self._shown([memory]) else ""
        return Outcome("update", f"Updated.{now}", [memory])

    def _forget(self) -> Outcome | None:
        if not self.command.target:
            return self._ask_which(list(self.showable.memories().order_by("-updated_at")[:3]))
        targets = self._targets([State.ACTIVE]) or self._targets([State.PENDING, State.ARCHIVED])
        if targets and not (targets := [m for m in targets if not said_after(self.message, m)]):
            reply = "I didn't forget that, because I was told it after this message was sent."
            return Outcome("refused", reply) if self.command.certain else None
        if len(targets) != 1:
            return self._clarify("forget", targets)
        if not self.command.certain or is_offhand(self.command.target, targets[0].text):
            return self._ask_which(self._shown(targets))
        said = targets[0].sources.exists()
        forget(actor=self.actor, memory=targets[0])
        withhold([self.message])
        history = " The message it came from stays in the channel's history." if said else ""
        return Outcome("forget", f"Done. I've forgotten that.{history}", targets)

    def _ask_which(self, candidates: list[Memory]) -> Outcome:
        question = "Which memory should I forget? Say “forget that”, followed by what it says."
        return Outcome("clarify", f"{question}\n{_bullets(candidates)}".strip(), candidates)

    def _forget_all(self) -> Outcome:
        if not (self.command.confirmed and self._was_asked_to_confirm()):
            warning = "That erases all I remember for you, for good."
            return Outcome("clarify", f"{warning} To go ahead, say “Yes, forget everything”.")
        memories = known_before(self.message, self.notebook)
        count = forget_many(actor=self.actor, notebook=self.notebook, memories=memories)
        reply = f"Done. I've forgotten everything: {count} in all."
        if self.notebook.memories.exists():
            reply += " I kept what I was told after this message was sent."
        return Outcome("forget", reply)

    def _was_asked_to_confirm(self) -> bool:
        earlier = self.notebook.messages.filter(
            session=self.session, role=Role.USER, by_person=True, position__lt=self.message.position
        )
        previous = earlier.order_by("-position").first()
        command = parse_command(previous.content) if previous else None
        return command is not None and command.action == "forget_all"

    def _targets(self, states: list[State]) -> list[Memory]:
        memories = [m for m in neighbours(self.reach, self.command.target) if m.state in states]
        # A key names its memory as well as the text does.
        if keyed := [m for m in memories if m.key and m.key == self.command.target]:
            return keyed
        return [memories[i] for i in choose_target(self.command.target, [m.text for m in memories])]

    def _outdated(self) -> list[Memory]:
        """What a whole statement, as in "Update your memory: Bob owns billing", overturns."""
        news = f"{self.command.text} now"
        known = neighbours(self.reach, news) if self.command.certain else []
        return [m for m in known if m.state == State.ACTIVE and supersedes(news, m.text)]

    def _clarify(self, verb: str, targets: list[Memory]) -> Outcome | None:
        if not targets and not self.command.certain:
            return None
        if len(targets) == 1:
            return Outcome("clarify", "What should it say now?", self._shown(targets))
        if targets:
            lead, candidates = f"More than one memory fits. Which should I {verb}?", targets
        else:
            found = search(self.showable, self.command.target or self.message.content, limit=3)
            candidates = [match.memory for match in found if match.relevant]
            lead = f"I couldn't find that memory, so there was nothing to {verb}."
            lead += " Did you mean one of these?" if candidates else ""
        candidates = self._shown(candidates)[:MOST_CANDIDATES]
        return Outcome("clarify", f"{lead}\n{_bullets(candidates)}".strip(), candidates)

    def _shown(self, memories: list[Memory]) -> list[Memory]:
        if not self.showable.narrow:
            return memories
        return list(self.showable.memories().filter(pk__in=[memory.pk for memory in memories]))

    def _refuse_replay(self, *texts: str) -> Outcome | None:
        if was_forgotten(self.notebook, *texts, said_at=self.message.sent_at):
            return Outcome("refused", "I was asked to forget that after this message was sent.")
        return None

    def _evidence(self, text: str) -> str:
        return text if text in self.message.content else self.message.content


def _quote(memory: Memory) -> str:
    text = " ".join(to_second_person(memory.text[:QUOTE_CHARS]).split())
    if len(memory.text) > QUOTE_CHARS:
        return f"{text}…"
    return text if text.endswith((".", "!", "?", "。")) else f"{text}."


def _bullets(memories: Sequence[Memory]) -> str:
    return "\n".join(f"- {_quote(memory)}" for memory in memories)
