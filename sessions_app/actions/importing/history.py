"""Stores imported conversations without making other writers wait.

New channels are staged, and the last transaction only reveals them. What is added to a channel
that exists is sealed beforehand, and inserted by that transaction.
"""

from collections.abc import Mapping, Sequence
from uuid import UUID

from django.db.models import Model
from django.utils import timezone

from memories.access import Actor
from memories.actions.activity import log
from memories.actions.importing.memories import Progress
from memories.actions.importing.staging import Stage
from memories.actions.writes.inserting import Values, insert_prepared, prepare_by_model
from memories.exchange.records import Bundle
from memories.models import Account, Notebook, Tombstone, Verb
from sessions_app.actions.canvas import write_canvas
from sessions_app.actions.forgetting.replays import LONG_AGO
from sessions_app.actions.forgetting.sweeping import sweep_soon
from sessions_app.actions.importing.places import Arrival, compared
from sessions_app.actions.importing.rows import Rows, Terms
from sessions_app.actions.sessions import last_position, lock_channel, take_part
from sessions_app.models import Learning, Message, Participant, Role, Sweep

Speakers = dict[str, Notebook | None]
Sealed = tuple[dict[type[Model], list[Values]], Speakers]


class History:
    def __init__(
        self,
        bundle: Bundle,
        arrivals: Sequence[Arrival],
        notebooks: Mapping[str, Notebook],
        stage: Stage,
        *,
        learn: bool,
    ) -> None:
        """The notebooks must have been saved."""
        self._arrivals, self._stage = arrivals, stage
        self._agent = agent = arrivals[0].notebook.agent
        self._stones = Tombstone.objects.filter(notebook__agent__owner=agent.owner_id)
        # Read first: whatever is forgotten from now on is swept up afterwards.
        self._known_stones = set(self._stones.values_list("pk", flat=True))
        self._terms = Terms(
            notebooks=notebooks,
            own_account_id=Account.objects.get_or_create(owner=agent.owner, user_id="")[0].pk,
            forgetful=set(self._stones.values_list("notebook__account__user_id", flat=True)),
            is_ours=bundle.format == "buzzsite",
            learn=learn,
            cited=dict.fromkeys(c.message for entry in bundle.entries for c in entry.sources),
            clock=timezone.now(),
        )
        self._additions: list[tuple[Arrival, Sealed]] = []

    @property
    def cited(self) -> dict[str, UUID]:
        return {theirs: ours for theirs, ours in self._terms.cited.items() if theirs and ours}

    def prepare(self, progress: Progress | None) -> None:
        """Hold no lock."""
        done, total = 0, sum(arrival.new_messages for arrival in self._arrivals)
        # The learner takes them as they arrive, and an export often lists the newest first.
        for arrival in sorted(self._arrivals, key=lambda a: a.conversation.created_at or LONG_AGO):
            if not arrival.channel:
                self._stage_new(Rows(arrival, self._terms))
            elif arrival.is_new:
                self._additions.append((arrival, self._seal(arrival)))
            elif self._terms.cited:
                self._seal(arrival)  # Which notes the ids of the cited.
            if progress and arrival.new_messages:
                progress(done := done + arrival.new_messages, total)
            self._stage.renew()
        self._stage.flush()

    def commit(self, actor: Actor) -> None:
        """The accounts must be locked."""
        self._stage.reveal()
        for arrival, sealed in self._additions:
            self._add(actor, arrival, sealed)
        self._sweep_up()
        if count := sum(arrival.new_messages for arrival in self._arrivals):
            log(actor, Verb.IMPORTED, agent=self._agent, count=count, code="messages")

    def queue_known(self) -> None:
        """For the learner, those that an earlier import brought. Each channel is a short write."""
        for arrival in self._arrivals:
            if arrival.channel and arrival.known:
                turns = arrival.channel.messages.filter(role=Role.USER, by_person=True)
                unread = turns.filter(imported=True, withheld=False, learning=Learning.NONE)
                unread.filter(agent=self._agent).update(learning=Learning.LATER)

    def _stage_new(self, rows: Rows) -> None:
        for row in rows:
            self._stage.add(row, len(row.sealed_content) if isinstance(row, Message) else 0)
        for speaker, notebook in rows.speakers.items():
            account_id = notebook.account_id if notebook else None
            self._stage.add(
                Participant(channel=rows.channel, speaker=speaker, account_id=account_id)
            )

    def _seal(self, arrival: Arrival) -> Sealed:
        rows = Rows(arrival, self._terms)
        return prepare_by_model(rows), rows.speakers

    def _add(self, actor: Actor, arrival: Arrival, sealed: Sealed) -> None:
        channel = arrival.channel
        assert channel
        lock_channel(channel)
        if last_position(channel) != arrival.last_position:  # Somebody has spoken meanwhile.
            sealed = self._seal(arrival := compared(arrival))
        prepared, speakers = sealed
        changed = channel.next_revision()
        for model, values in prepared.items():
            insert_prepared(model, values, changed=changed)
        for speaker, notebook in speakers.items():
            take_part(channel, speaker, notebook)
        if arrival.has_new_canvas:
            text, notebook = arrival.conversation.canvas[-1].text, arrival.notebook
            write_canvas(
                actor=actor, channel=channel, text=text, notebook=notebook, allow_empty=True
            )

    def _sweep_up(self) -> None:
        """A forgetting could not see the messages that were on their way in."""
        late = [
            row
            for row in self._stones.values_list("pk", "notebook")
            if row[0] not in self._known_stones
        ]
        for notebook in self._terms.notebooks.values():
            if stones := [str(pk) for pk, holder in late if holder == notebook.pk]:
                Sweep.objects.create(notebook=notebook, tombstones=stones, replies=[], redact=False)
                sweep_soon(notebook)
