"""The answer to a question about memory: "yes", "the first one", "both", or a few words of one."""

from collections.abc import Sequence

from ..gates import is_question
from ..sentences import sentences
from ..targets import named_by, wanted_by
from .facts import verb_at
from .grammar import LISTS, Said


def may_answer(text: str) -> bool:
    """A quick test, which spares most messages the search for an open question."""
    said = _opening(text)
    is_short = 0 < len(said) <= 20 and not is_question(said.text.removeprefix("do it"))
    is_statement = verb_at(said.without("just|only")) > 0
    return is_short and (not is_statement or said.opens("<yes>|<no>, i mean|meant, the one") > 0)


def read_answer(text: str, options: Sequence[str]) -> list[int] | bool | None:
    """The options that it picks, or a plain yes or no. None if it is no answer."""
    if not may_answer(text):
        return None
    said = _opening(text)
    if said.opens("<no>") and not said.without("<no>, <idle>"):
        return False
    rest = said.without("<yes>, no ~, <idle>").without(closing="<idle>")
    if not rest or (said.opens("<yes>") and rest.equals("everything")):
        return True if said.opens("<yes>") else None
    every = list(range(len(options)))
    if rest.equals("both|all|everything|each two|three|four|five?, whole thing|memory|lot?"):
        return every or None
    excepts = rest.opens("not|keep|leave|except, all|everything but|except")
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
    return not reply or names_one or Said.of(reply[:2000]).has("<about_memory>")


def is_exercise(reply: str) -> bool:
    """After "Translate: 'Olvida mi dirección'", the next message is not the person's own wish."""
    return Said.of(reply[-600:]).has("<exercise>")


def is_about_work(reply: str) -> bool:
    return Said.of(reply[-600:]).has("<work>")


def _opening(text: str) -> Said:
    _, end = next(sentences(text[:300]), (0, 0))
    said = Said.of(text[:end]).without(closing="<thanks>")
    return said[1:] if said.text.startswith("@") else said


def _picked(said: Said, options: Sequence[str]) -> list[int]:
    places = [*enumerate(LISTS["places"][: len(options)]), (len(options) - 1, "last|latter|bottom")]
    if options and not said.without(",".join(["<idle>", "two", *(names for _, names in places)])):
        return [0, 1] if said.has("first two") else sorted({n for n, p in places if said.has(p)})
    wanted = wanted_by(said.text)
    fitting = [at for at, option in enumerate(options) if wanted and wanted <= named_by(option)]
    # A whole statement is news, and one option alone is picked by "yes".
    return fitting if len(fitting) == 1 < len(options) and not verb_at(said) else []
