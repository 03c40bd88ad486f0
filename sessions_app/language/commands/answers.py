"""The answer to a question about memory: "yes", "the first one", "both", or a few words of one."""

from collections.abc import Sequence

from ..gates import is_question
from ..sentences import sentences
from ..targets import named_by, wanted_by
from .command import THANKS, WORK
from .facts import verb_at
from .grammar import Said

YES = """yes|yeah|yep|yup|y|sure|ok|okay|correct|right|confirm|confirmed|exactly|absolutely|oui|ja,
    go ahead, go for it, do it, please do, i am sure, i confirm, that is right|correct|it, 👍,
    that one, that is the one, delete|erase|remove it, of course"""
_NO = """no|nope|nah|n|neither|none|cancel|stop|nevermind, never mind, do not, not now|really,
    keep|leave it|them|both|everything|all, forget it"""
_IDLE = """~|.|!|please|just|only|and|thanks|the|one|ones|of|them|those|these|it|that|number,
    option|forget|delete|erase|remove|update|change|actually|oh|um, i mean|meant, thank you"""
_EXCEPT = "not|keep|leave|except, all|everything but|except"
_PLACES = ["first|1st|1|former|top", "second|2nd|2", "third|3rd|3", "fourth|4th|4", "fifth|5th|5"]
_ABOUT_MEMORY = (
    "forget|erase|erases|delete|remove|update|memory|memories|remember|confirm, which one"
)
_SETS_A_TASK = """translate|translation :|this|the|into|to, repeat after me, how do|would you say,
    say|type|write this|that|it in|back, fill in the blank|gap, correct this sentence, your line"""


def may_answer(text: str) -> bool:
    """A quick test, which spares most messages the search for an open question."""
    said = _opening(text)
    is_short = 0 < len(said) <= 20 and not is_question(said.text.removeprefix("do it"))
    return is_short and not (
        verb_at(said.without("just|only"))
        and not said.opens(f"{YES}, {_NO}, i mean|meant, the one")
    )


def read_answer(text: str, options: Sequence[str]) -> list[int] | bool | None:
    """The options that it picks, or a plain yes or no. None if it is no answer."""
    if not may_answer(text):
        return None
    said = _opening(text)
    if said.opens(_NO) and not said.without(f"{_NO}, {_IDLE}"):
        return False
    rest = said.without(f"{YES}, no ~, {_IDLE}").without(closing=_IDLE)
    if not rest or (said.opens(YES) and rest.equals("everything")):
        return True if said.opens(YES) else None
    every = list(range(len(options)))
    if rest.equals("both|all|everything|each two|three|four|five?, whole thing|memory|lot?"):
        return every or None
    excepts = rest.opens(_EXCEPT)
    picked = _picked(rest[excepts:], options)
    if excepts and picked:  # "Not the first" leaves a choice, unless there are two.
        is_clear = len(options) == 2 or not rest.opens("not")
        return [at for at in every if at not in picked] if is_clear else None
    return picked or None


def confirms(text: str) -> bool:
    return _opening(text).has("yes|yeah|yep|yup|confirm|confirmed, i am sure, go ahead, do it")


def names_the_act(text: str) -> bool:
    return _opening(text).has("forget|delete|erase|remove|update|change|undo")


def is_relayed(reply: str, options: Sequence[str]) -> bool:
    """Whether the assistant passed the question on, in its own words or ours, or said nothing."""
    names_one = any(wanted_by(option) & named_by(reply) for option in options)
    return not reply or names_one or Said.of(reply[:2000]).has(_ABOUT_MEMORY)


def is_exercise(reply: str) -> bool:
    """After "Translate: 'Olvida mi dirección'", the next message is not the person's own wish."""
    return Said.of(reply[-600:]).has(_SETS_A_TASK)


def is_about_work(reply: str) -> bool:
    return Said.of(reply[-600:]).has(WORK)


def _opening(text: str) -> Said:
    _, end = next(sentences(text[:300]), (0, 0))
    said = Said.of(text[:end]).without(closing=THANKS)
    return said[1:] if said.text.startswith("@") else said


def _picked(said: Said, options: Sequence[str]) -> list[int]:
    places = [*enumerate(_PLACES[: len(options)]), (len(options) - 1, "last|latter|bottom")]
    if options and not said.without(",".join([_IDLE, "two", *(names for _, names in places)])):
        return [0, 1] if said.has("first two") else sorted({n for n, p in places if said.has(p)})
    wanted = wanted_by(said.text)
    fitting = [at for at, option in enumerate(options) if wanted and wanted <= named_by(option)]
    # A whole statement is news, and one option alone is picked by "yes".
    return fitting if len(fitting) == 1 < len(options) and not verb_at(said) else []
