"""Checks arriving messages against what was forgotten after they were first sent."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime

from django.db.models import F

from memories.actions.erase import in_batches
from memories.models import Channel, Forgotten, Notebook, Tombstone
from memories.text.clauses import Voice
from sessions_app.actions.drafts import Draft
from sessions_app.actions.forgetting.retold import voice_of, words_of
from sessions_app.models import Message, Role

LONG_AGO = datetime.min.replace(tzinfo=UTC)


class Replays:
    """For one batch of drafts. Make it before taking the lock, and `resume` it under the lock."""

    def __init__(
        self, notebook: Notebook, channel: Channel, drafts: Sequence[Draft], *, history: bool
    ) -> None:
        self._notebook, self._channel = notebook, channel
        self._drafts, self._history = drafts, history
        self._applies = history or any(draft.created_at for draft in drafts)
        self._load()
        for draft in drafts:
            for each in self._dated if draft.created_at else self._undated:
                voice = Voice.PERSON if draft.role == Role.USER else Voice.TO_PERSON
                each.retellings.find(draft.content, voice)

    def resume(self) -> None:
        if self._count() != self._counted:  # Something was forgotten meanwhile.
            self._load()

    def _count(self) -> int:
        if not self._applies:
            return 0
        return Tombstone.objects.filter(notebook__account=self._notebook.account_id).count()

    def _load(self) -> None:
        notebook, channel, drafts = self._notebook, self._channel, self._drafts
        self._counted = self._count()
        dates = sorted({draft.created_at for draft in drafts if draft.created_at})
        self._ahead: defaultdict[datetime, list[Message]] = defaultdict(list)
        for batch in in_batches(dates):
            ahead = notebook.messages.filter(created_at__gt=F("received_at")).order_by(
                "received_at"
            )
            for message in ahead.filter(created_at__in=batch).prefetch_related("channel"):
                self._ahead[message.created_at].append(message)
        times = [*dates[:1], *(first.received_at for first, *_ in self._ahead.values())]
        is_undated = self._history and not all(draft.created_at for draft in drafts)
        notebooks = _notebooks_in(channel, notebook) if times or is_undated else []
        self._dated = [Forgotten.since(each, min(times)) for each in notebooks if times]
        self._undated = [_still_forgotten(each) for each in notebooks if is_undated]
        self._telling_run: int | None = None

    def date(self, message: Message) -> None:
        """A date from a clock that runs ahead says nothing, but the first copy's arrival does."""
        for first in self._ahead.get(message.created_at, ()):
            if first.role == message.role and (first.redacted or first.content == message.content):
                message.first_seen_at = first.sent_at
                return

    def tells_of_forgotten(self, message: Message, draft: Draft) -> bool:
        if message.role == Role.ASSISTANT and message.run == self._telling_run:
            return True  # The reply nearly always repeats it.
        # History without a date may be of any age.
        known, at = (
            (self._dated, message.sent_at) if draft.created_at else (self._undated, LONG_AGO)
        )
        tells = any(
            each.is_in(words_of(message), said_at=at, voice=voice_of(message, each.notebook))
            for each in known
            if each.latest
        )
        if tells and message.role == Role.USER:
            self._telling_run = message.run
        return tells


def _notebooks_in(channel: Channel, notebook: Notebook) -> list[Notebook]:
    """The person's others too: a copy may come in through any agent in the room."""
    others = Notebook.objects.filter(account=notebook.account_id, agent__channels=channel)
    return [notebook, *others.exclude(pk=notebook.pk).select_related("agent", "account")]


def _still_forgotten(notebook: Notebook) -> Forgotten:
    known_again = notebook.memories.values("text_digest")
    return Forgotten(notebook, notebook.tombstones.exclude(text_digest__in=known_again))
