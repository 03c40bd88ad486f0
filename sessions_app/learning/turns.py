"""The turns before a message, which may say what its "yes" or its "she" is about."""

from dataclasses import replace
from datetime import timedelta

from memories.text.credentials import mask_conversation
from sessions_app.language.candidate import Turn
from sessions_app.models import Message, Role

MOST_TURNS = 6
# A question stands at the end of a long answer, and a paste's middle explains nothing.
MOST_CHARACTERS = 4000
LONGEST_PAUSE = timedelta(days=1)


def turns_before(message: Message) -> list[Turn]:
    """Oldest first. They stop at whatever is withheld or another person's, and at a reset."""
    return masked_together(message, "")[0]


def masked_together(message: Message, words: str) -> tuple[list[Turn], str]:
    """Those turns and the message's words, since one may repeat a secret that another labels."""
    turns = _unmasked(message)
    *texts, words = mask_conversation([*(turn.text for turn in turns), words])
    return [replace(turn, text=text) for turn, text in zip(turns, texts, strict=True)], words


def _unmasked(message: Message) -> list[Turn]:
    if message.session is None:
        return []
    reset = message.session.starts_after
    earlier = message.session.messages.filter(
        position__range=(reset + 1 if reset < message.position else 0, message.position - 1),
        thread=message.thread,
        in_history=True,
    )
    latest = earlier.order_by("-position").defer("sealed_vector")[:MOST_TURNS]
    turns: list[Turn] = []
    for said in message.channel.claim(latest):
        is_theirs = said.turn_of == message.turn_of or not said.turn_of
        if said.withheld or not is_theirs or message.sent_at - said.sent_at > LONGEST_PAUSE:
            break
        text = said.content
        text = text[-MOST_CHARACTERS:] if said.role == Role.ASSISTANT else text[:MOST_CHARACTERS]
        turns.append(Turn(said.role, text, said.pk))
    return turns[::-1]
