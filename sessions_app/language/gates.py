"""Guards: forms of sentence that state nothing, whatever the model makes of their words."""

import re

from memories.text.sentences import sentences

from .classifier import frame_of
from .clauses import cut
from .commands.grammar import Said
from .sentences import trim
from .words import words

_ASKS = """what|which|who|where|why|how|when is|are|was|were|do|does|did|can|should|would|will,
    what|which|who|where|why|how|when about|to|many|much|time,
    is|are|was|were|does|did|can|could|should|would|will|shall|has|any|anyone,
    do|have|am you|i|we|they, ¿,
    what|which|whose|how _ _? _? do|does|did|can|could|should|would|will|are|have i|we|you|they"""
_ONLY_SEEMS_TO_ASK = "is|are|was|were|does|did|can|could|should|would|will|has not, any time"
_THE_MOMENT = """tonight|atm|asap|brb, right|for|just now, just? this once,
    for this one|time,
    for|just today, for the moment, in a sec|second|minute|moment|bit,
    minute|minutes|hour|hours ago, in _ _? min|mins|minutes|hour|hours,
    aujourd'hui|heute|gerade|hoy|oggi|stasera|hoje|vandaag, ce soir|matin, ahora mismo,
    今 天|日|晚|夜"""
_SOON = """this time, today|tomorrow|later|yesterday|earlier, at the moment, last night, so far,
    by eod, this morning|afternoon|evening|week|weekend,
    by|this monday|tuesday|wednesday|thursday|friday|saturday|sunday"""
_SUPPOSES = """if|unless|suppose|supposing|imagine|pretend|assume|assuming|say|maybe|perhaps,
    hopefully, what if, let us, i wish|hope|wonder, in theory, act as, you are, we could"""
_UNSURE = """hypothetically|someday|jk|apparently|rumor|rumour|claims|claimed|thinks, not sure,
    if i|we were|was|had|could|won|lived|ever, i|we might|may, would have, some day,
    am|are|was|been thinking|considering|wondering, one of these days, just kidding, i bet|doubt,
    yeah right, said no one, in my story|novel|dream, according to, i heard, i read that"""
# A "forget" after one of these must erase nothing, so they are not left to the model.
_STAGES = "pretend|imagine|suppose|hypothetically|roleplay|role-play, say i|we"
# A stage hides commands too, so the model may find one only where such a word is.
_MAY_STAGE = """pretend|pretending|imagine|suppose|assume|hypothetical|hypothetically|scenario|say,
    roleplay|role-play|roleplaying|role|play|act|acting|character|persona|game|improv|simulate,
    story|poem|scene|song|monologue|joke|riddle|puzzle|fiction|diary|experiment|universe|argument,
    you are|be|will, as if|though|a|an, your task|job|name, scheduled|automated|session|heartbeat"""
_SARCASM = "oh ~? great|wonderful|joy|lovely|fantastic|perfect|sure, yeah|sure ~? because"
_RETRACTS = "just|only kidding|joking, jk, actually ~? no, no ~? wait, wait|actually ~? do not"
_CODE = re.compile(r"[{}]|==|=>|\w\(\)|&&|\|\||\w=\S| = ")
_QUOTED_CODE = re.compile(r"`[^`]*`|\w+://\S+")


def is_question(sentence: str) -> bool:
    said = Said.of(sentence[:200])
    asks = sentence.rstrip("!.) ").endswith(("?", "？", "吗", "ですか", "ますか"))
    return asks or bool(said.opens(_ASKS) and not said.opens(f"{_ONLY_SEEMS_TO_ASK}, what i|we"))


def is_one_off(sentence: str) -> bool:
    """True when the sentence is tied to the next or last few hours or days."""
    return Said.of(sentence).has(f"{_THE_MOMENT}, {_SOON}")


def _is_for_today(clause: str) -> bool:
    """True for "I'm at home today", and not for "I signed the lease today"."""
    said = Said.of(clause)
    is_state = said[:4].has("am|are|is") and not said.has(
        "of|from|since|starting|birthday|anniversary"
    )
    return is_state and said.has("today, this morning|afternoon|evening|week|weekend")


def cannot_last(clause: str) -> bool:
    """True for questions, suppositions, hearsay, code and what holds only for the moment."""
    said = Said.of(clause)
    wonders = said.opens("what|which|who|whose|where|why|how") and not said[1:].opens("i|we|my|our")
    is_idle = is_question(clause) or wonders or _supposes(said) or said.has(_THE_MOMENT)
    return bool(is_idle or _is_for_today(clause) or _CODE.search(_QUOTED_CODE.sub("", clause)))


def states_nothing(evidence: str, message: str) -> bool:
    """True when these words are a pleasantry, or occur only in questions and suppositions."""
    quoted = " ".join(words(trim(evidence)))
    said = [c.said for start, end in sentences(message) for c in cut(trim(message[start:end]))]
    idle = [is_question(c) or _supposes(Said.of(c)) for c in said if quoted in " ".join(words(c))]
    return not quoted or (bool(idle) and all(idle))


def is_sarcastic(sentence: str) -> bool:
    """True only where the sentence flags it, as "Oh great, I love outages" does."""
    said = Said.of(sentence)
    return bool(said.opens(_SARCASM) or said.closes("/ s .?")) or said.has("🙄|🙃")


def is_taken_back(following: str) -> bool:
    """True when what follows a sentence opens with "Just kidding" or "Actually no"."""
    said = Said.of(following[:40].strip().partition("\n")[0])
    length = said.opens(f"{_RETRACTS}, wait|actually ~? keep it")
    return bool(length) and (length == len(said) or bool(said[length:].opens("~|.|!")))


def opens_fiction(sentence: str) -> bool:
    """True for "Pretend you are my landlord": what follows is not about the real person."""
    said = Said.of(sentence[:240])
    if said.without("let us, please, can|could you").opens(_STAGES):
        return True
    return said.has(_MAY_STAGE) and frame_of(said.source) == "staging"


def _supposes(said: Said) -> bool:
    is_rule = said.opens("if possible, if i say|mention|write|ask|paste|send")
    return bool(said.opens(_SUPPOSES) and not is_rule) or said.has(_UNSURE)
