"""A command, and the tables that its readers share."""

from dataclasses import dataclass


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


OWN = "i|my|we|our"
WORK = "file|files|draft|document|code|changes|commit|folder|spreadsheet|script|pdf"
COURTESY = """~, please|pls|plz|kindly|just|also|now|then|and|but|so|yes|yep|oh|ok|okay|actually,
    go ahead and, just so you, you can,
    make|be sure to|you, try to, do me a favor|favour and, before i forget,
    can|could|would|will you, i would? want|need|like you to, confirm|confirmed, i confirm,
    i am sure, i would appreciate it if you could|would?, from now on ~? please,
    it would be great|good|nice if you could|would?"""
THANKS = "~, .|!|。|！, please|pls|plz|thanks|thx|ok|okay|lol, thank you, for me, will you"
MEMORY = "your|the|my? long-term|long|permanent|saved? term? memory|memories|notes"
FROM_MEMORY = f"from|in {MEMORY}, out of {MEMORY}, from|in your records"
KNOWN = "remember|remembered|know|recall|save|saved|stored|learned|learnt|noted"
NAMES_MEMORY = f"""all? of? the|that|my|your? saved|stored? memory|memories|fact|preference
    about|of|that|on|for|regarding, what|everything|anything|whatever that? you have?
    {KNOWN}|have|got|about|on, what|everything|anything i have? ever? told|said|mentioned,
    everything|anything about|regarding {OWN}|me,
    all|any? the? info|information|details about|on|regarding {OWN}|me"""
DO_NOT = """do not ever?, never, no need to, i do not want you to, let us not,
    i would? rather|prefer that|if? you did|do? not, you should|must not, can|could|would you
    please? not, you do not need|have to, you no longer need to"""


def joined(first: str, second: str) -> str:
    """The table of every phrase of the first followed by one of the second."""
    return ",".join(f"{one} {other}" for one in first.split(",") for other in second.split(","))
