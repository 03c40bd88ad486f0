"""A statement taken apart: what it is about, what it says of that, and what it says has changed."""

import re
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import pairwise, takewhile

from .commands.facts import facts, verb_at
from .commands.grammar import Said
from .kinds import is_order
from .lexicon import DISLIKING, LIKING, MONTHS, OCCUPATIONS, RELATIVES, TOOLS, WEEKDAYS
from .sentences import trim
from .values import shape_of
from .words import COPULAS, GRAMMAR, PREPOSITIONS, content, stem, stems, words

_LONGEST_CLAIM = 400
_DATE_NOTE = re.compile(r" \((?:week(?:end)? of )?\d{4}[\d-]*\)")

# Attributes that people state with a verb, each with one value at a time.
_ATTRIBUTES = {
    "home": """live|lives|living|reside|resides|based|settled in, moved|relocated back|house? to,
        home|city is, j habite à|a?, je vis à, j ai déménagé à, ich wohne|lebe in, ich bin nach,
        vivo en|a|em, me mudé a, abito a, moro em, ik woon in, 我 现? 在? 住 在, 我 搬 到""",
    "employer": """work|works|working at|for, employed at|by, employer|company is, joined,
        started at, started|got a new? job at|with, je travaille chez, ich arbeite bei,
        ik werk bij""",
    "job": "work|works|working as, job|title|role is",
    "name": """name is, am|is called|named, go|goes by, call|calls me, je m appelle, ich heiße,
        me llamo, mi chiamo, ik heet, 我 叫""",
    "car": "drive|drives a|an",
}
# People move to tools, and work at hours, as well as places.
_NO_VALUE = frozenset().union(*TOOLS.values()) | stems("""team branch meeting call night home hour
    weekend and for when desk mac android iphone postgres python rust typescript aws kubernetes
    github slack zoom notion chapter page step section room train bus bike car to""")
_REWORDINGS = {
    "can|do not stand, am|are not a _? fan of, am|are not into, am|are not keen on": "not like",
    "am|are a _? fan of, am|are into, am|are keen on, would like": "like",
    "has|was|is|got? been? renamed to?": "is now called",
    "starting|from|as|effective of? today|tomorrow, starting|from|as|effective of? next _": "now",
    "phone|mobile|cell number": "number",
    "email address": "email",
    "stopped by|at|working|responding": "halted",
    "just turned, turned": "is now",
    "my|the? doctor|gp took|taken me off": "i came off",
    "my|the? doctor|gp switched|moved me": "i switched",
    "got? promoted to": "am now a",
    "got engaged": "am now engaged",
    "got married": "am now married",
    "go|switch back to": "now use",
    "current|currently|recently|officially|actually|finally|yesterday": "",
    "a? two|three|four|2|3|4|few|couple of? days|weeks ago, a week ago": "",
    f"last week|weekend|month|year|night|{'|'.join(sorted(WEEKDAYS))}": "",
}
_SHIFTED = """moved|changed|rescheduled|shifted|pushed|slipped|increased|raised|lowered|reduced|cut\
|bumped|postponed|updated|upgraded|extended|shortened|relocated|switched|migrated|transferred|went\
|gone|brought|moving|switching|raising|putting|put|rose|dropped|delayed|swapped|upped|doubled|halved"""
_DIRECTION = "back|up|down|forward|over?"
_NEWS = """now|nowadays|instead|anymore|jetzt|nu|maintenant|ahora|permanently, these days,
    any more, for good, from now on, going forward"""
_GIVEN_UP = "no longer, stop|stopped|quit|quitting with?, gave|given up, used to, no more"
_OVER = """sold|cancelled|canceled|ditched|scrapped|resigned|retired|died|divorced|graduated,
    traded in?, got rid of, passed away, am done with, shut|closed down, broke|broken|split up,
    came off, got? laid off, got|was fired, moved out, dropped|pulled out, stepped down,
    got? written off, handed in my notice, have dropped"""
# These may also tell of one afternoon: "I left the van at the garage".
_OVER_FOR_NOW = "left|ended, is|are over"
_AUXILIARY = "am|is|are|was|were|do|does|did|have|has|had|can|will|would|should|must|could|but"
_BEFORE_AMOUNT = (COPULAS | PREPOSITIONS) | stems("""have has every after within port version the
    last need require take cost pay charge earn weigh employ hold""")


@dataclass(frozen=True)
class Claim:
    said: Said  # Its words, without those that deny it or mark a change.
    names: frozenset[str]  # Words written with a capital inside the sentence.
    dropped: frozenset[str]  # What it gives up: "walnuts" of "pecans, not walnuts".
    denied: bool
    ended: bool  # It says that something is over.
    vague: bool  # It may be over for today only.
    changed: bool  # It says that something is different now.
    inverted: bool  # It was "Dana is our designer", which leaves room for another.
    is_order: bool
    hasty: bool  # It has no capitals, so any word may be a name.
    # It states several things, or its subject is a guess. It then revises nothing, and stays.
    loose: bool

    @property
    def tokens(self) -> tuple[str, ...]:
        return self.said.words

    @cached_property
    def gist(self) -> tuple[str, ...]:
        """Its stems, with every verb of liking as "like"."""
        return tuple("like" if w in LIKING | DISLIKING else w for w in content(list(self.tokens)))

    @cached_property
    def subject(self) -> tuple[str, ...]:
        """The words before "is", or none."""
        return self.tokens[: next((i for i, t in enumerate(self.tokens) if t in COPULAS), 0)]

    @cached_property
    def head(self) -> str:
        """ "owner", of both "the wiki owner" and "the owner of the wiki"."""
        nouns = content(list(takewhile(lambda word: word not in PREPOSITIONS, self.subject)))
        return nouns[-1] if nouns else ""

    @cached_property
    def about(self) -> frozenset[str]:
        """Whom or what it is about. Nobody, if that is the speaker."""
        first = self.tokens[0]
        if first in ("i", "we", "it") or self.is_order or first.endswith(("ed", "ing")):
            return frozenset()
        return frozenset(self.gist[:1]) | RELATIVES.intersection(content(list(self.subject)))

    @cached_property
    def attribute(self) -> tuple[frozenset[str], str, frozenset[str]] | None:
        """Whose, which, and its value."""
        if self.said.equals("i am|is _ years? old?") and self.tokens[2].isdigit():
            return frozenset(), "age", frozenset(self.tokens[2:3])
        if self.said.opens("i am a|an") and self.gist[-1:] and self.gist[-1] in OCCUPATIONS:
            return frozenset(), "job", frozenset(self.gist)
        for name, forms in _ATTRIBUTES.items():
            for whose, _, rest in self.said.cuts(forms):
                value = next(rest.cuts("on|as|since"), (rest,))[0]
                if value and _NO_VALUE.isdisjoint(map(stem, value.words)):
                    return _stems(whose), name, _stems(value)
        return None

    @cached_property
    def values(self) -> dict[str, tuple[str, ...]]:
        """Times, hosts, amounts and so on, by shape."""
        found: dict[str, tuple[str, ...]] = {}
        for at in range(len(self.subject) or 1, len(self.tokens)):
            if shape := _shape_in_place(self.tokens, at):
                found[shape] = (*found.get(shape, ()), self.tokens[at])
        return found

    @cached_property
    def units(self) -> frozenset[str]:
        after = [b for a, b in pairwise(self.tokens) if shape_of(a) == "number" and not shape_of(b)]
        return frozenset(content(after)) - {"may"}


@lru_cache(maxsize=2048)  # Each statement is compared with the same few hundred memories.
def claims_in(text: str) -> tuple[Claim, ...]:
    """That of the whole text, and then one for each of its parts."""
    if len(text) > _LONGEST_CLAIM or not (whole := _parse(text)):
        return ()
    stated = facts(text)
    parts = [part for fact in stated for part in fact.split(", ") if not part.startswith("not ")]
    claims = filter(None, map(_parse, parts)) if len(parts) > 1 else ()
    # "Moved to Rome", after "My sister got the job", is not about the speaker.
    own = [c for c in claims if c.about or not whole.about or c.said.opens("i|we")]
    is_one = len(stated) == 1 and not any(verb_at(Said.of(part)) for part in parts[1:])
    return replace(whole, loose=whole.loose or not is_one), *(replace(c, loose=True) for c in own)


def parse_claim(text: str) -> Claim | None:
    return next(iter(claims_in(text)), None)


def _parse(text: str) -> Claim | None:
    typed = Said.of(trim(_DATE_NOTE.sub("", text)))
    spelled = (typed.source[start:end] for start, end in typed.spans[1:])
    names = {w for name in spelled if name != name.lower() for w in words(name)} - GRAMMAR
    said = _of(*words(typed.text.replace(": ", " is ").replace(" = ", " is ")))
    said = next((left for left, *_ in said.cuts("until|till") if len(left) > 2), said)
    if (length := said.opens("the? user 's?")) or said.opens(f"{_OVER}, left|stopped|gave"):
        said = _of("i", *said.words[length:])
    for table, meant in _REWORDINGS.items():
        said, _ = _swap(said, table, meant)
    said, dropped = _contrast(said)
    said, changed = _swap(said, _NEWS)
    said, holder, took_over = _role_first(said)
    said = _of("my", *said.words) if said.opens("new _ is") else said
    if is_new := bool(said.opens("my|our|the new") and "new" not in names):
        said = _of(said.words[0], *said.words[2:])
    allows = said.opens("you can|may") if said.closes("again") or changed else 0
    said, resumed = _swap(said[allows:], "again" if allows or said.has("started|back") else "")
    said, gave_up = _swap(said, "" if said.closes("stopped") else _GIVEN_UP)
    said, shifted, loose = _as_state(said)
    said, is_over = _swap(said, _OVER)
    said, vague = _swap(said, _OVER_FOR_NOW)
    said, denied = _swap(said, "not|never|no")
    if not (gist := content(list(said.words))):
        return None
    return Claim(
        said=said,
        names=frozenset(() if text.isupper() else names | holder),
        dropped=dropped,
        denied=(denied or gave_up) != bool(DISLIKING.intersection(gist)),
        ended=gave_up or is_over or vague or (denied and changed),
        vague=vague,
        changed=any(
            (changed, resumed, took_over, is_new, gave_up, shifted, is_over, vague, dropped)
        ),
        inverted=bool(holder),
        is_order=is_order(typed.without("from now on, going forward, ~").text),
        hasty=text.islower(),
        loose=loose or took_over or is_over or vague,
    )


def _contrast(said: Said) -> tuple[Said, frozenset[str]]:
    """The claim without what it gives up, and that."""
    for left, joint, right in said.cuts("from|replaced|swapped"):
        for old, _, new in right.cuts("to" if joint.has("from") else "with|for|as"):
            if joint.has("from") and not left.has(_SHIFTED):
                continue
            verb = (
                "took over as" if right.has("as") else "to" if joint.has("from") else "switched to"
            )
            return _of(*left.words, *verb.split(), *new.words), _stems(old)
    for left, joint, right in said.cuts("instead of, rather than, over|to|not|off, more than"):
        is_choice = left[:-1].has("prefer|prefers") and not left.has("to")
        if (
            (joint.has("instead|rather") and left)
            or (joint.has("over|to|more") and is_choice)
            or (joint.has("not") and _stems(left) and not left.closes(_AUXILIARY))
            or (joint.has("off") and left.has(_SHIFTED))
        ):
            length = len(next(right.cuts("it|is|for|in|when|because|and"), (right,))[0])
            return _of(*left.words, "instead", *right.words[length:]), _stems(right[:length])
    return said, frozenset()


def _role_first(said: Said) -> tuple[Said, set[str], bool]:
    """ "Dana is my manager" as "my manager is Dana", with her name and whether she took over."""
    for name, verb, role in said.cuts(
        "is my|our|the, has? taken|took over from? _? as my|our|the?"
    ):
        if (
            0 < len(name) <= 2
            and len(_stems(name)) == len(name)
            and role
            and not name.has("he|she")
        ):
            whose = verb.words[-1] if verb.closes("my|our") else "the"
            return _of(whose, *role.words, "is", *name.words), set(name.words), verb.has("as")
    for old, verb, duty in said.cuts("has? taken|took over, has? handed over?"):
        new = next((name for *_, name in duty.cuts("to")), None) if verb.has("handed") else old
        if new:
            return _of(*new.words, "handles", *duty.words), set(), True
    return said, set(), False


def _as_state(said: Said) -> tuple[Said, bool, bool]:
    """ "Standup moved to ten" as "standup is ten", whether it was so, and whether by a guess."""
    for left, verb, right in said.cuts(f"has|have|was|is|got|'s? been? {_SHIFTED}"):
        for thing, _, value in right.cuts(f"house? {_DIRECTION} to"):
            has_figure = any(map(shape_of, value.words))
            if verb.closes("went|gone|put|putting|brought|cut|dropped|rose") and not has_figure:
                break  # "She went to Paris".
            if thing:
                return _of(*thing.words, "is", *value.words), True, True
            if verb.has("moved|relocated") and not has_figure:
                # To a town, a tool or a department.
                is_thing = left.opens("the|our")
                return _of(*left.words, "is", "in", *value.words) if is_thing else said, True, True
            opening = (*left.words, "is") if _stems(left) else (*(left.words or ("i",)), "use")
            return _of(*opening, *value.words), True, False
    return said, False, False


def _shape_in_place(tokens: tuple[str, ...], at: int) -> str:
    word, before, beside = tokens[at], tokens[at - 1], tokens[at - 1 : at + 2]
    if (word.isdigit() or word == "may") and MONTHS.intersection(beside):
        return "date" if any(token[0].isdigit() for token in beside) else ""
    shape = "number" if word in ("one", "second", "third", "fourth", "fifth") else shape_of(word)
    if shape != "number":
        return shape
    if before == "at":
        return "time"
    if _BEFORE_AMOUNT.isdisjoint([before, stem(before)]) and not before.isdigit():
        return f"label {before}"  # Java 21, year 5, or ticket 4411.
    unit = word.lstrip("$€£v-0123456789.,")  # A height is no new value for an age.
    return f"number of {unit}" if unit != word and (len(unit) > 1 or unit == "%") else shape


def _swap(said: Said, table: str, meant: str = "") -> tuple[Said, bool]:
    for left, _, right in said.cuts(table):
        return _of(*left.words, *meant.split(), *_swap(right, table, meant)[0].words), True
    return said, False


def _of(*tokens: str) -> Said:
    return Said("", tokens, ((0, 0),) * len(tokens))


def _stems(said: Said) -> frozenset[str]:
    return frozenset(content(list(said.words)))
