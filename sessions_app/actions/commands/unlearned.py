"""Forgets what no memory says. A message may, and a summary or a search would bring it back."""

from collections.abc import Iterable
from functools import partial

from memories.actions.forget import forget_texts
from memories.actions.writes.locking import after_unlock
from memories.recall.search import search
from sessions_app.actions.commands.asking import ask
from sessions_app.actions.commands.request import Choice, Outcome, Request
from sessions_app.actions.forgetting.withhold import withhold
from sessions_app.language.commands.facts import parts_of, statement_in
from sessions_app.language.quoting import own_words
from sessions_app.language.sentences import sentences
from sessions_app.language.targets import fit, is_anothers, is_personal
from sessions_app.models import Message, Role
from sessions_app.recall.search import search_messages

# The latest are read at once, for the reply. Older ones are searched for, outside the lock.
MOST_READ = 40
READ_CHARS = 2000


def forget_unlearned(request: Request, target: str) -> Outcome:
    notebook, texts = request.notebook, []
    if is_personal(target):  # "Forget the tests" may only wave them aside.
        turns = notebook.messages.filter(role=Role.USER, by_person=True, withheld=False)
        earlier = turns.filter(received_at__lt=request.message.received_at)
        latest = list(earlier.prefetch_related("channel").order_by("-received_at")[:MOST_READ])
        texts = _forget_in(request, target, latest)
        if len(latest) == MOST_READ:
            after_unlock(partial(_forget_older, request, target))
    if statement := statement_in(target):
        forget_texts(actor=request.actor, notebook=notebook, texts=[statement])
    if texts or statement:
        withhold([request.message])
    if texts:
        reply = "I had saved no memory of that. I'll no longer recall the messages that say it."
        return Outcome("forget", reply, gone=texts)

    lead = "I have no such memory, so there was nothing to forget."
    if statement or is_personal(target):
        lead += " I won't recall any message that says it."
    near = [match.memory for match in search(request.showable, target, limit=3) if match.relevant]
    if choices := [Choice("forget", m) for m in near if not is_anothers(target, m.text)]:
        return ask(request, choices, lead=lead)
    return Outcome("clarify", lead, gone=[statement or target])


def _forget_older(request: Request, target: str) -> None:
    found = (each.message for each in search_messages(request.reach, target, limit=MOST_READ))
    own = [m for m in found if m.notebook_id == request.notebook.pk and m.role == Role.USER]
    asked_at = request.message.received_at
    _forget_in(request, target, (m for m in own if m.by_person and m.received_at < asked_at))


def _forget_in(request: Request, target: str, messages: Iterable[Message]) -> list[str]:
    """Return the person's statements that the target names."""
    said = [
        (message.pk, part)
        for message in messages
        for part in _statements(message.content[:READ_CHARS])
        if "?" not in part and not message.asked and is_personal(part) and fit(target, part)
    ]
    texts, sources = [part for _, part in said], [pk for pk, _ in said]
    if said:
        forget_texts(
            actor=request.actor, notebook=request.notebook, texts=texts, source_ids=sources
        )
    return texts


def _statements(text: str) -> list[str]:
    own = own_words(text)
    return [part for start, end in sentences(own) for part in parts_of(own[start:end].strip())]
