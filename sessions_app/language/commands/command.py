"""What a person asks of memory."""

from dataclasses import dataclass

# Where a command says in so many words that it is about memory.
FROM_MEMORY = "from|in <memory>, out of <memory>, from|in your records"
NAMES_MEMORY = """all? of? the|that|my|your? saved|stored? memory|memories|fact|preference
    about|of|that|on|for|regarding, what|everything|anything|whatever that? you have?
    <known>|have|got|about|on, what|everything|anything i have? ever? told|said|mentioned,
    everything|anything about|regarding <own>|me,
    all|any? the? info|information|details about|on|regarding <own>|me"""


@dataclass(frozen=True)
class Command:
    # remember, narrow, list, update, undo, forget, forget_all, or one of those in keeping.py
    action: str
    text: str = ""
    target: str = ""
    kind: str = "fact"
    channel_only: bool = False
    channel: str = ""  # The name of that channel, if one was given.
    everywhere: bool = False  # For an agent that otherwise keeps it to the channel.
    certain: bool = True  # False when it may be a request for work.
    doubted: bool = False  # It stands where pasted text might.
    mistaken: bool = False  # What is to be forgotten was never true.
    spared: str = ""  # What is not to be forgotten with it.
    several: bool = False  # "Any of that" may reach back past the last message.
