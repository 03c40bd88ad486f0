"""Works out how a statement bears on what is known. It writes nothing.

The risk is a guess that overwrites something true. So a memory is revised only when the words are
sure, in the same channel or about the person, and is otherwise marked or left alone.
"""

from dataclasses import dataclass, field
from functools import cached_property
from uuid import UUID

from memories.access import Reach
from memories.models import Kind, Memory, Origin, Reason, Source, State
from memories.models.memory import STANDING_KINDS, folded, key_digest
from sessions_app.language.candidate import Candidate, Turn
from sessions_app.language.commands.grammar import Said
from sessions_app.language.kinds import kind_of
from sessions_app.language.revisions import (
    Change,
    common_ground,
    compare,
    in_full,
    is_about_the_same,
    is_news,
    is_of_a_channel,
    restates,
    tone_of,
)
from sessions_app.language.sentences import trim
from sessions_app.language.words import content, words
from sessions_app.learning.neighbours import neighbours, vectors_beside
from sessions_app.learning.sources import Nominee
from sessions_app.learning.turns import turns_before
from sessions_app.models import Message, Role

# A statement that seems to end more than this has been misread.
MOST_OUTDATED = 5
# Of other channels' own memories, the latest that are read for another "the database".
MOST_ELSEWHERE = 60
LEAD_IN = 120


@dataclass
class Statement:
    candidate: Candidate
    message: Message
    origin: Origin
    hold: Reason | None = None
    nominated: Nominee = None
    # It was given as an update.
    is_news: bool = False

    @cached_property
    def turns(self) -> list[Turn]:
        return turns_before(self.message)

    @cached_property
    def lead_in(self) -> str:
        """The words just before it, and the question that it answers."""
        if self.is_news:
            return "correction"
        content, evidence = self.message.content, self.candidate.evidence
        start = max(content.find(evidence), 0)
        asked = [t.text for t in self.turns[-1:] if t.role == Role.ASSISTANT]
        question = asked[0][-LEAD_IN // 3 :] if asked and asked[0].endswith("?") else ""
        return f"{question} {content[max(start - LEAD_IN, 0) : start + len(evidence)]}"[:600]

    @property
    def corrects(self) -> bool:
        return tone_of(self.lead_in)[0]

    def may_be_of_another(self, memory: Memory) -> bool:
        """ "I need a sofa. My budget is 400" and "Their CEO is Mei" need not mean the known one."""
        candidate = self.candidate
        if self.origin != Origin.LEARNED or self.nominated:
            return False
        before, _, after = self.message.content.partition(candidate.evidence)
        said = Said.of(candidate.text)
        # What follows may take it back or show whose words they were.
        if _says_something(after[:LEAD_IN]) or said.has("<adds_up>"):
            return True
        if self.corrects:
            return False
        if _says_something(before[-LEAD_IN:]):
            return True
        is_reworded = not folded(candidate.text).startswith(folded(candidate.evidence)[:12])
        is_open = is_reworded or said.has("<not_exclusive>")
        return not is_news(candidate.text) and (is_open or self._follows_other_talk(memory))

    def _follows_other_talk(self, memory: Memory) -> bool:
        """After "next stop, Kyoto", "the hotel" is another one."""
        last = next((t for t in reversed(self.turns) if t.role == Role.USER), None)
        if not (last and last.id and _says_something(last.text[-LEAD_IN:])):
            return False
        taught = Source.objects.filter(message_id=last.id).values_list("memory", flat=True)
        is_related = common_ground(last.text, self.candidate.text)
        return memory.pk not in taught and bool(is_related or not taught)


def _says_something(text: str) -> bool:
    return bool(content(words(trim(text.lstrip(".!, ")))))


@dataclass
class Bearing:
    text: str
    same: Memory | None = None
    revises: Memory | None = None
    outdates: list[Memory] = field(default_factory=list)
    # It names what follows something that its message has just ended: "Olu left, it's Priya now".
    succeeds: bool = False
    # Said of "the database" in another channel, each with that channel.
    elsewhere: dict[Memory, UUID] = field(default_factory=dict)
    # What has ended it since it was said.
    outdated_by: Memory | None = None


def bearing_of(reach: Reach, statement: Statement) -> Bearing:
    candidate, text = statement.candidate, statement.candidate.text
    if keyed := _keyed(reach, candidate):
        is_same = folded(keyed.text) == folded(text)
        return Bearing(text, same=keyed) if is_same else Bearing(text, revises=keyed)
    known = _comparable(reach, statement)
    same = next(
        (m for m in known if folded(m.text) == folded(text) or restates(text, m.text)), None
    )
    if same and not same.outdated_by_id:
        return Bearing(text, same=same)
    bearing = Bearing(text, same=same)
    current = [m for m in known if m != same and not m.outdated_by_id]
    # What is outdated already competes too, or a second word on it would land on another.
    changes = _changes(statement, [m for m in known if m != same and m.reason != Reason.WITHDRAWN])
    ended = [memory.outdated_by for memory in changes if memory.outdated_by]
    bearing.succeeds = not candidate.ends and any(_is_from(statement.message, m) for m in ended)
    changes = {memory: change for memory, change in changes.items() if memory in current}
    if is_of_a_channel(text) and not candidate.channel_only and not same:
        _keep_channels_apart(reach, statement, changes, bearing)
    if len(changes) == 1 and (whole := in_full(text, (old := next(iter(changes))).text)) != text:
        just_said = [turn.id for turn in statement.turns if turn.id]
        is_fresh = old.sources.filter(message_id__in=just_said).exists()
        bearing.text, changes[old] = whole, Change.SURE if is_fresh else Change.LIKELY
    # What lasts only until Friday must leave the old one to come back to.
    if not (same or candidate.expires_at):
        bearing.revises = next((m for m in changes if changes[m] == Change.SURE), None)
    outdated = [m for m in changes if m != bearing.revises and m.state != State.PENDING]
    bearing.outdates = outdated if len(outdated) <= MOST_OUTDATED else []
    later = (m for m in current if m.observed_at > statement.message.sent_at and m not in changes)
    bearing.outdated_by = next((m for m in later if compare(m.text, text) >= Change.LIKELY), None)
    return bearing


def _keyed(reach: Reach, candidate: Candidate) -> Memory | None:
    if not candidate.key:
        return None
    channel = reach.channel if candidate.channel_only else None
    digest = key_digest(reach.notebook, candidate.key)
    return reach.notebook.memories.filter(key_digest=digest, channel=channel).first()


def _comparable(reach: Reach, statement: Statement) -> list[Memory]:
    """In use before archived, and this channel's own before a global one."""
    candidate = statement.candidate
    known = [memory for memory in neighbours(reach, candidate.text) if not memory.replaces_id]
    if candidate.channel_only:  # What holds for one channel changes nothing in the others.
        known = [memory for memory in known if memory.channel_id]
    elif statement.origin == Origin.COMMAND and not is_of_a_channel(candidate.text):
        known = [memory for memory in known if not memory.channel_id]
    if candidate.key:  # Tools' mappings differ by key, however alike they read.
        known = [memory for memory in known if memory.origin != Origin.TOOL_RESULT]
    return sorted(known, key=lambda memory: (memory.state, memory.channel_id is None))


def _changes(statement: Statement, known: list[Memory]) -> dict[Memory, Change]:
    candidate, text = statement.candidate, statement.candidate.text
    if candidate.only_revises and Said.of(text).opens("forget"):  # It only turns the talk.
        return {}
    edits = statement.origin == Origin.LEARNED and Said.of(text).opens("<change> the|my|our")
    if edits or (candidate.only_revises and candidate.kind == Kind.INSTRUCTION):
        # "Delete the staging database" is a task, and says nothing of what is so.
        known = [m for m in known if m.kind in STANDING_KINDS or kind_of(m.text) != Kind.FACT]
    lead_in = statement.lead_in if known else ""
    vectors = vectors_beside(text, known)
    changes = {
        m: compare(text, m.text, vectors.get(m, ()), is_over=candidate.ends, lead_in=lead_in)
        for m in known
    }
    if statement.nominated:
        memory, change = statement.nominated
        if memory in changes or not candidate.channel_only:
            allowed = Change.SURE if is_about_the_same(text, memory.text) else Change.LIKELY
            changes[memory] = max(changes.get(memory, Change.NONE), min(change, allowed))
    changes = {
        m: change for m, change in changes.items() if change and not _is_beside(statement, m)
    }
    for memory, change in changes.items():
        if change == Change.SURE and statement.may_be_of_another(memory):
            changes[memory] = Change.LIKELY
    return _best_fitting(statement, changes)


def _is_beside(statement: Statement, memory: Memory) -> bool:
    """Said in the same breath: "My son is 6. My son is 9." tells of two."""
    corrects_it = is_news(statement.candidate.text) and statement.corrects
    return not corrects_it and _is_from(statement.message, memory)


def _is_from(message: Message, memory: Memory) -> bool:
    return memory.sources.filter(message_id=message.pk).exists()


def _best_fitting(statement: Statement, changes: dict[Memory, Change]) -> dict[Memory, Change]:
    """ "We no longer live above the shop" is about one memory, though many mention the shop."""
    text, nominee = statement.candidate.text, statement.nominated and statement.nominated[0]
    ground = {memory: common_ground(text, memory.text) for memory in changes}
    fitting = {
        memory: change
        for memory, change in changes.items()
        if memory == nominee or not any(ground[memory] < other for other in ground.values())
    }
    is_remark = statement.candidate.only_revises and not (statement.candidate.ends or is_news(text))
    is_alone = len(fitting) == 1 and not is_remark
    return {m: change for m, change in fitting.items() if is_alone or change > Change.POSSIBLE}


def _keep_channels_apart(
    reach: Reach, statement: Statement, changes: dict[Memory, Change], bearing: Bearing
) -> None:
    text, here = statement.candidate.text, reach.channel_id
    homes = {memory: _channel_of(memory, but=here) for memory in changes}
    foreign = {memory: home for memory, home in homes.items() if home}
    if is_news(text) and len(foreign) == len(changes):  # It is news of some old value, at least.
        changes |= {memory: min(changes[memory], Change.LIKELY) for memory in foreign}
        return
    for memory in foreign:
        del changes[memory]
    if not changes:
        scoped = reach.notebook.memories.filter(channel__isnull=False).exclude(channel=here)
        others = scoped.defer("sealed_vector").order_by("-changed")[:MOST_ELSEWHERE]
        rivals = {m: m.channel_id for m in others if m.channel_id and compare(text, m.text)}
        bearing.elsewhere = foreign | rivals


def _channel_of(memory: Memory, *, but: UUID | None) -> UUID | None:
    """Where it was said, unless that was here too."""
    said = Message.objects.filter(pk__in=memory.sources.values("message_id"))
    channels = list(said.order_by("-received_at").values_list("channel", flat=True))
    return None if memory.channel_id or but in channels else next(iter(channels), None)
