"""A few words beside a confidence that ask for it not to be kept, as in "(not for saving)".

People word these too freely for a table of phrases. So a clause counts, in any order, if it denies
keeping and holds no word that names something else. It can only hush the message that it is in.
"""

from collections.abc import Iterator

from ..kinds import is_order
from ..words import stems
from .command import DO_NOT, OWN, WORK
from .grammar import Said

_KEEPING = stems("""save store keep kept remember record memorise memorize retain note memory
    profile""")
_PUTS_BY = "hang|hold on|onto, file _? away"
_DROPS = "delete|erase|wipe|forget|discard|purge"
_FILLING = stems("""not no never nothing off out do does need should must be is are am go end up in
    into on onto to for of from a any anything something the this that it these those one here away
    down you your i we would have rather prefer appreciate like want wish if please pls plz thanks
    ok just ever make take commit allowed supposed meant bother worth info message part bit about me
    after afterwards once when answer reply respond read done hang hold file""")
_WORDS = _KEEPING | _FILLING | stems(_DROPS.replace("|", " "))
_ADDRESSED = f"{DO_NOT}, please|pls|plz|you|your|should|must|need|for|this|here|something|worth"
_REPORTS = "it|this|that is|does not saving|saved|save|keep|keeping|store|remember|remembering"
_DELETABLE = f"{WORK}|branch|table|copy|backup|post|event|temp|temporary"
_WISHES = "rather|prefer|appreciate|like|want|wish"


def has_aside(said: Said) -> bool:
    for start, end in _clauses(said):
        if not _refuses(clause := said[start:end]):
            continue
        rest = Said.of(f"{said[:start].text} {said[end:].text}")
        is_work = is_order(rest.text) or (clause.has(_DROPS) and rest.has(_DELETABLE))
        if rest.has(OWN) and not is_work:
            return True
    return False


def _clauses(said: Said) -> Iterator[tuple[int, int]]:
    start = 0
    for at, word in enumerate([*said.words, "."]):
        if word in ("and", "but", "so") or not word[-1].isalnum():
            if 0 < at - start <= 12 and _is_bare(said[start:at]):
                yield start, at
            start = at + 1


def _is_bare(clause: Said) -> bool:
    return stems(" ".join(clause.words)) <= _WORDS


def _refuses(clause: Said) -> bool:
    used, denies = stems(" ".join(clause.words)), clause.has("not|no|never|nothing|off, out of")
    if clause.has(_REPORTS) or (clause.has("i|we") and not clause.has(_WISHES)):
        return False
    if clause.has(_DROPS):
        is_later = clause.has("after|afterwards|once|when")
        return is_later and not denies
    return bool(used & _KEEPING or clause.has(_PUTS_BY)) and denies and clause.has(_ADDRESSED)
