"""Random histories of one account, checked after every step against a plain model of the rules."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count

import hypothesis
import pytest
from django.db import transaction
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from memories.actions.housekeeping import housekeep
from memories.models import Revision
from tests.support.api import run_worker

CAP, STALE = 2, timedelta(days=90)

TEXTS = (
    "I like amber",
    "I LIKE AMBER ",
    "I like birch",
    "I like cedar",
    "I like dill",
    "I like elm",
)
texts = st.sampled_from(TEXTS)
picks = st.integers(0, 11)


@dataclass
class Kept:
    id: str
    key: str | None
    used: datetime
    # Oldest first. A change of anything makes a version, so a text may repeat.
    texts: list
    pinned: bool = False
    archived: datetime | None = None

    def says(self, text):
        return self.texts[-1].strip().lower() == text.strip().lower()


class Keeping(RuleBasedStateMachine):
    def __init__(self, api, clock):
        super().__init__()
        self.api, self.clock = api, clock
        self.now = datetime(2030, 1, 1, tzinfo=UTC)
        self.kept, self.serials = [], count()
        # Each text that was forgotten, with a moment before that.
        self.forgotten = []
        self.savepoint = transaction.savepoint()
        self.tick()
        self.chat = api.chat()

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    def tick(self, **span):
        """No two steps share a moment, so the least recently used is never in doubt."""
        self.now += timedelta(seconds=1, **span)
        self.clock.move_to(self.now, tick=False)

    def active(self):
        return [memory for memory in self.kept if not memory.archived]

    def pick(self, number):
        self.tick()
        return self.kept[number % len(self.kept)]

    def has_room(self):
        return sum(memory.pinned for memory in self.active()) < CAP

    def activate(self, memory):
        """Return the ids that this evicts."""
        memory.archived, memory.used = None, self.now
        others = [m for m in self.active() if not m.pinned and m is not memory]
        evicted = sorted(others, key=lambda m: m.used)[: max(0, len(self.active()) - CAP)]
        self.archive(evicted)
        return [m.id for m in evicted]

    def archive(self, memories):
        for memory in memories:
            memory.archived = self.now

    def erase(self, memories):
        self.kept = [memory for memory in self.kept if memory not in memories]

    def old(self):
        return [m for m in self.kept if not m.pinned and m.used <= self.now - STALE]

    @rule(text=texts, key=st.sampled_from([None, None, "x", "y"]))
    def remember(self, text, key):
        self.tick()
        keyed = [m for m in self.kept if key and m.key == key]
        twins = [m for m in self.kept if m.says(text) and not (key and m.key)]
        fitting = keyed or [m for m in twins if not m.archived] or twins
        if not any(m in self.active() for m in fitting) and not self.has_room():
            self.api.post("memories/", {"text": text, "key": key}, expect=409)
            return
        status = 200 if fitting else 201
        saved = self.api.post("memories/", {"text": text, "key": key}, expect=status)
        if fitting:
            [memory] = [m for m in fitting if m.id == saved["id"]]
            if not memory.says(text):
                memory.texts.append(text)
            elif key and not memory.key:
                memory.key = key
                memory.texts.append(memory.texts[-1])
        else:
            self.kept.append(memory := Kept(saved["id"], key, self.now, [text]))
        assert saved["evicted"] == self.activate(memory)

    @rule(many=st.sampled_from([1, 7]))
    def crowd(self, many):
        for _ in range(many):
            self.remember(f"filler {next(self.serials)}", None)

    @precondition(lambda self: self.kept)
    @rule(number=picks, text=texts)
    def revise(self, number, text):
        memory = self.pick(number)
        self.api.patch(f"memories/{memory.id}/", {"text": text})
        memory.used = self.now
        if text != memory.texts[-1]:
            memory.texts.append(text)

    @precondition(lambda self: self.kept)
    @rule(number=picks)
    def pin_or_unpin(self, number):
        memory = self.pick(-number - 1)
        memory.pinned, memory.used = not memory.pinned, self.now
        memory.texts.append(memory.texts[-1])
        self.api.patch(f"memories/{memory.id}/", {"pinned": memory.pinned})

    @precondition(lambda self: self.kept)
    @rule(number=picks, version=picks)
    def restore(self, number, version):
        memory = self.pick(number)
        index = version % len(memory.texts)
        path, body = f"memories/{memory.id}/restore/", {"version": index + 1}
        if memory.archived and not self.has_room():
            self.api.post(path, body, expect=409)
            return
        restored = self.api.post(path, body)
        if index < len(memory.texts) - 1:
            memory.used = self.now
        if memory.texts[index] != memory.texts[-1]:
            memory.texts.append(memory.texts[index])
        assert restored["evicted"] == (self.activate(memory) if memory.archived else [])

    @precondition(lambda self: self.kept)
    @rule(number=picks)
    def forget(self, number):
        memory = self.pick(number)
        self.api.delete(f"memories/{memory.id}/")
        self.erase([memory])
        self.forgotten += [(text, self.now - timedelta(seconds=1)) for text in memory.texts]
        self.api.post(f"memories/{memory.id}/restore/", expect=404)

    @precondition(lambda self: self.forgotten)
    @rule(number=picks, lead=st.sampled_from(["", "Remember that "]))
    def replay_a_message_from_before_the_forgetting(self, number, lead):
        self.tick()
        text, said_at = self.forgotten[number % len(self.forgotten)]
        self.chat.say(f"{lead}{text}", created_at=said_at.isoformat())
        run_worker()

    @rule(text=texts)
    def recall(self, text):
        self.tick()
        found = self.api.post("memories/search/", {"query": text, "limit": 1})["results"]
        assert found or not any(memory.says(text) for memory in self.active())
        for hit in found:
            [memory] = [m for m in self.active() if m.id == hit["id"]]
            assert hit["text"] == memory.texts[-1]
            memory.used = self.now

    @rule(days=st.sampled_from([45, 89, 90]))
    def let_time_pass(self, days):
        self.tick(days=days)

    @rule()
    def housekeep(self):
        self.tick()
        stale = [memory for memory in self.old() if not memory.archived]
        assert housekeep().archived == len(stale)
        self.archive(stale)

    @rule()
    def clear_old(self):
        self.tick()
        assert self.api.post("memories/clear-old/") == {"erased": len(self.old())}
        self.erase(self.old())

    @invariant()
    def the_notebook_is_as_the_model_says(self):
        stored = {
            str(m.pk): (m.text, m.key or None, m.pinned, m.version, m.last_used_at, m.state)
            for m in self.api.notebook.memories.all()
        }
        assert stored == {
            m.id: (
                *(m.texts[-1], m.key, m.pinned, len(m.texts), m.used),
                "archived" if m.archived else "active",
            )
            for m in self.kept
        }
        assert len(self.active()) <= CAP
        assert Revision.objects.count() == sum(len(m.texts) - 1 for m in self.kept)


@pytest.mark.parametrize("histories", [4, pytest.param(20, marks=pytest.mark.slow)])
def test_any_history_of_keeping_follows_the_rules(api, settings, time_machine, histories):
    settings.MEMORY_CAP, settings.RATE_LIMIT = CAP, 0
    run(lambda: Keeping(api, time_machine), histories)


def run(machine, histories):
    run_state_machine_as_test(
        machine,
        settings=hypothesis.settings(
            max_examples=histories,
            stateful_step_count=30,
            derandomize=True,
            phases=[hypothesis.Phase.generate],  # Shrinking a history takes minutes.
            deadline=None,
            database=None,
            suppress_health_check=list(hypothesis.HealthCheck),
        ),
    )


@dataclass(frozen=True)
class Fact:
    text: str
    secret: str  # In all that gives it away, and in nothing else.
    mention: str
    lookalike: str


FACTS = (
    Fact("My locker is in the Halvorsen gym", "Halvorsen", "Is Halvorsen open?", "Is a gym open?"),
    Fact("My salary is 71000 euros", "71000", "is 71000 a lot?", "Is a salary in euros taxed?"),
    Fact(
        "I like tea",
        "I like tea",
        "Was it clear that I like tea?",
        "Does it look like tea is late?",
    ),
)
facts = st.sampled_from(FACTS)
leads = st.sampled_from(["", "Remember that "])
# How far ahead the sender's clock is. None sends no date.
clocks = st.sampled_from([None, timedelta(0), timedelta(minutes=2), timedelta(days=400)])


@dataclass
class Said:
    fact: Fact | None
    message: dict
    first_sent: datetime
    id: str


class Forgetting(RuleBasedStateMachine):
    """Messages come in time, late, twice, undated and dated ahead, round forgettings."""

    def __init__(self, api, clock):
        super().__init__()
        self.api, self.clock = api, clock
        self.now = datetime(2030, 1, 1, tzinfo=UTC)
        self.said, self.known, self.forgotten_at = [], set(), {}
        self.savepoint = transaction.savepoint()
        self.tick()
        self.chat = api.chat()

    teardown, tick = Keeping.teardown, Keeping.tick

    def send(self, fact, content, *, dated=None, first_sent=None, history=False):
        self.tick()
        message = {"role": "user", "content": content, "created_at": dated and dated.isoformat()}
        [id] = self.chat.post(message, history=history)["ids"]
        self.said.append(said := Said(fact, message, first_sent or self.now, id))
        if fact and content.endswith(fact.text) and not history and not self.is_forgotten(said):
            self.known.add(fact)

    def is_forgotten(self, said):
        return said.fact in self.forgotten_at and said.first_sent <= self.forgotten_at[said.fact]

    def date(self, ahead):
        return None if ahead is None else self.now + timedelta(seconds=1) + ahead

    def memories_of(self, fact):
        return [m for m in self.api.notebook.memories.all() if fact.secret in m.text]

    @initialize(fact=facts, lead=leads, ahead=clocks)
    def begin_with_something_forgotten(self, fact, lead, ahead):
        self.state(fact, lead, ahead)
        self.forget(fact)

    @rule(fact=facts, lead=leads, ahead=clocks)
    def state(self, fact, lead, ahead):
        self.send(fact, f"{lead}{fact.text}", dated=self.date(ahead))

    @rule(fact=facts, ahead=clocks)
    def mention(self, fact, ahead):
        self.send(fact, fact.mention, dated=self.date(ahead))

    @rule(fact=facts, days=st.sampled_from([None, 0, 500]), history=st.booleans())
    def say_something_unrelated(self, fact, days, history):
        dated = None if days is None else self.now - timedelta(days=days)
        self.send(None, fact.lookalike, dated=dated, history=history)

    @rule(fact=facts)
    def forget(self, fact):
        self.tick()
        for id in [m.pk for m in self.memories_of(fact)] or [self.api.save(fact.text)["id"]]:
            self.api.delete(f"memories/{id}/")
        self.known.discard(fact)
        self.forgotten_at[fact] = self.now

    @rule(number=picks, lead=leads)
    def deliver_late(self, number, lead):
        fact, at = list(self.forgotten_at.items())[number % len(self.forgotten_at)]
        sent = at - timedelta(milliseconds=1)
        self.send(fact, f"{lead}{fact.text}", dated=sent, first_sent=sent)

    @precondition(lambda self: any(said.message["created_at"] for said in self.said))
    @rule(number=picks)
    def replay(self, number):
        dated = [said for said in self.said if said.message["created_at"]]
        said = dated[number % len(dated)]
        at = datetime.fromisoformat(said.message["created_at"])
        self.send(said.fact, said.message["content"], dated=at, first_sent=said.first_sent)

    @precondition(lambda self: self.forgotten_at.keys() - self.known)
    @rule(number=picks, whole=st.booleans())
    def sync_without_dates(self, number, whole):
        gone = [fact for fact in self.forgotten_at if fact not in self.known]
        fact = gone[number % len(gone)]
        content = fact.text if whole else fact.mention
        self.send(fact, content, first_sent=self.forgotten_at[fact], history=True)

    @rule(days=st.sampled_from([0, 40]))
    def let_the_worker_run(self, days):
        self.tick(days=days)
        run_worker()
        housekeep()
        assert {fact for fact in FACTS if self.memories_of(fact)} == self.known

    @invariant()
    def forgotten_text_never_returns(self):
        told = self.known | {said.fact for said in self.said if not self.is_forgotten(said)}
        for fact in set(FACTS) - self.known:
            assert not self.memories_of(fact)
        if secrets := [fact.secret for fact in self.forgotten_at if fact not in told]:
            found = self.api.post("messages/search/", {"query": " ".join(secrets)})
            shown = str([self.chat.prompt(), self.chat.state()["summary"]])
            shown += str([message["content"] for message in found["results"]])
            assert not [secret for secret in secrets if secret in shown]

    @invariant()
    def everything_else_stays(self):
        shown = self.api.get(f"{self.chat.path}messages/", limit=1000)["results"]
        staying = {s.id: s.message["content"] for s in self.said if not self.is_forgotten(s)}
        assert {message["id"]: message["content"] for message in shown} == staying


@pytest.mark.exhaustive
@pytest.mark.parametrize("histories", [2, pytest.param(12, marks=pytest.mark.slow)])
def test_any_history_of_forgetting_follows_the_rules(api, settings, time_machine, histories):
    settings.RATE_LIMIT = 0
    run(lambda: Forgetting(api, time_machine), histories)
