"""A statement taken apart: what it is about, what it says of that, and whether it denies it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from .lexicon import DISLIKING, LIKING, MONTHS, TOOLS
from .sentences import clauses, sentences, trim
from .values import shape_of
from .words import COPULAS, NEGATIONS, PREPOSITIONS, content, phrases, stem, stems, words

_LONGEST_CLAIM = 400

# Attributes that people state with a verb, each with one value at a time.
ATTRIBUTES = {
    "home": """(?:lives?|living|resides?|based|settled) in, (?:moved|relocated)(?: back)? to,
        (?:moved|relocated) from \\w+ to, (?:home|city) is""",
    "employer": """work(?:s|ing)? (?:at|for), employed (?:at|by), (?:employer|company) is,
        (?:started|got) a (?:new )?job at""",
    "job": "work(?:s|ing)? as, (?:job|job title|title|role) is(?! to), promoted to",
    "name": """name is, (?:am|is) (?:called|named), go(?:es)? by(?! (?:train|bus|bike|car)),
        call me, changed my name to""",
    "age": "(?:am|is|turned)(?= \\d+(?: years old)?$)",
    "car": "drives?(?= an? )",
}
_ATTRIBUTES_ABROAD = {
    "home": """j habite [àa]?, je vis à, j ai déménagé à, ich (?:wohne|lebe)(?: jetzt)? in,
        ich bin nach(?= \\w+ (?:um)?gezogen), vivo (?:en|a|em), me mudé a, abito a, moro em,
        ik woon(?: nu)? in, 我 (?:现 在 )?住 在, 我 搬 到""",
    "employer": "je travaille chez, ich arbeite(?: jetzt)? bei, ik werk bij",
    "name": "je m appelle, ich heiße, me llamo, mi chiamo, ik heet, 我 叫",
}
_ATTRIBUTE_FORMS = [
    (name, re.compile(phrases(forms)))
    for rows in (ATTRIBUTES, _ATTRIBUTES_ABROAD)
    for name, forms in rows.items()
]

_CHANGE_VERB = re.compile(
    r"(?:\b(?:has|have|was|is|got) )?(?:been )?"
    + phrases("""moved, changed, rescheduled, shifted, pushed, renamed, increased, raised, lowered,
        reduced, bumped, postponed, updated, upgraded, extended, shortened, relocated, cut,
        (?:went|gone) (?:up|down), brought forward""")
    + r" (?:back )?(?:from \S+(?: \S+)? )?to\b"
)
_CHANGED = re.compile(phrases("now, nowadays, these days, any ?more, instead(?! of), again"))
_TAKES_OVER = re.compile(
    r" (?:has )?(?:(?:taken|took) over(?: from \w+)?|replaced \w+) as (?:(?:the|our) )?(?!my )"
)
_SWITCHED = re.compile(phrases("(?:switched|migrated|moved) from, replaced"))
_NEW = re.compile(r"^(my|our|the) new\b")
_ENDED = re.compile(phrases("no longer, stopped, quit, gave up, given up, used to"))
_REWORDINGS = {
    r"(?:can not|do not) stand|(?:am|are) not (?:a (?:\w+ )?fan of|into|keen on)": "not like",
    r"(?:am|are) (?:a (?:\w+ )?fan of|into|keen on)|would like": "like",
    r"^i (?:have )?(?:left|quit) (?=\w+(?<!ing)$)": "i no longer work at ",
    r"^(?:i|we) (?:have )?(?:switched|changed) ((?:my|our) .+?) to\b": r"\1 is now",
    r"^(i|we) (?:have )?switched to\b": r"\1 now use",
    r" (?:has been|was|is|got) renamed(?: to)?\b": " is now called",
    r" (?:starting|from|as of|effective) (?:next \w+|today|tomorrow|now(?! on))$": " now",
    r"(?<=^my )(new )?(?:phone|mobile|cell) number\b": r"\1number",
    r"\bemail address\b": "email",
    r"^(?:the )?user(?: 's)?": "i",
    r" (?:currently|recently|from now on)\b": "",
}
_DISPLACES = [
    re.compile(form)
    for form in (
        r"(?P<kept>.*?) ?\b(?:switched|migrated|moved) from (?P<old>.+?) to (?P<new>.+)",
        r"(?P<kept>.*?) ?\breplaced (?P<old>.+?) with (?P<new>.+)",
        r"(?P<kept>.*?) ?\b(?:prefers?|uses?|wants?|likes?) (?P<new>.+?)"
        r" (?:over|instead of|rather than|more than|not) (?P<old>.+)",
        r"(?P<kept>.*?) ?\bprefers? (?P<new>.+?) to (?P<old>.+)",
    )
]
# People move to tools, and work at hours, as well as places.
_NOT_A_PLACE = stems("""team branch meeting night home weekend hour and for when desk linux
    mac macos windows android iphone vim neovim emacs postgres python rust typescript aws kubernetes
    github slack notion""")
_NOT_A_PLACE |= frozenset().union(*TOOLS.values()) | stems("chapter page step section room")
_DATE_NOTE = re.compile(r" \((?:week of )?\d{4}[\d-]*\)")
_NOT_THAT = re.compile(r", not (?:at |on |the )*(?:\S*\d\S*|\w+days?\.?)$")
_NAME = re.compile(r"(?<=[ '’])(?!I\b)(?:[a-z]|\d+)?[A-ZÀ-Þ][\w+#-]*")
_WHEN = re.compile(" " + phrases("(?:last|this) (?:week|month|year), yesterday, \\w+ \\w+ ago"))


@dataclass(frozen=True)
class Claim:
    tokens: tuple[str, ...]  # Its words, without those that deny or mark a change.
    gist: tuple[str, ...]  # Their stems, with every verb of liking as "like".
    names: frozenset[str]  # Words written with a capital inside the sentence.
    denied: bool
    changed: bool  # It says that something is different now.
    switched: bool  # Its choice is one that was made, not one that is preferred.
    attribute: tuple[frozenset[str], str, frozenset[str]] | None  # Whose, which, its value.
    choice: tuple[frozenset[str], frozenset[str], frozenset[str]] | None  # Whose, for, against.

    @property
    def subject(self) -> tuple[str, ...]:
        """The words before "is", or none."""
        return self.tokens[: next((i for i, t in enumerate(self.tokens) if t in COPULAS), 0)]

    @property
    def values(self) -> dict[str, tuple[str, ...]]:
        """Times, hosts, amounts and so on by shape. A number that names a thing is no value."""
        found: dict[str, tuple[str, ...]] = {}
        for at in range(len(self.subject) or 1, len(self.tokens)):
            if shape := _shape_in_place(self.tokens, at):
                found[shape] = (*found.get(shape, ()), self.tokens[at])
        return found


_BEFORE_AMOUNT = (
    COPULAS
    | PREPOSITIONS
    | stems("""have has every after within port version the last need require take cost pay charge
        earn weigh employ hold""")
)


def _shape_in_place(tokens: tuple[str, ...], at: int) -> str:
    word, before, beside = tokens[at], tokens[at - 1], tokens[at - 1 : at + 2]
    if (word.isdigit() or word == "may") and MONTHS.intersection(beside):
        return "date" if any(token[0].isdigit() for token in beside) else ""
    shape = "number" if word == "one" else shape_of(word)
    if shape != "number":
        return shape
    if before == "at":
        return "time"
    if _BEFORE_AMOUNT.isdisjoint([before, stem(before)]) and "." not in word:
        return ""
    # A height is no new value for an age.
    unit = re.search(r"(?<=\d)(?:[a-z]{2,3}|%)$", word)
    return f"number of {unit[0]}" if unit else shape


@lru_cache(maxsize=2048)
def _parse(text: str) -> Claim | None:
    text = _role_taken(trim(_DATE_NOTE.sub("", text)))
    if len(list(sentences(text))) != 1 or len(clauses(text)) != 1:
        return None
    text, corrected = _NOT_THAT.subn("", text)
    plain = _WHEN.sub("", " ".join(words(re.sub(r"(?<=\w): | = | -> | → ", " is ", text))))
    for said, meant in _REWORDINGS.items():
        plain = re.sub(said, meant, plain)
    plain, ended = _ENDED.subn("not", plain)
    plain, changed = _CHANGED.subn("", plain)
    if " New " not in text:
        plain, renewed = _NEW.subn(r"\1", plain)
        changed += renewed
    denied = bool(NEGATIONS.intersection(plain.split()))
    choice = _choice(" ".join(plain.split()))
    plain = " ".join(word for word in plain.split() if word not in NEGATIONS and word != "actually")
    attribute = _attribute(plain)
    switched = bool(choice and _SWITCHED.search(plain))
    plain, moved = _CHANGE_VERB.subn(_as_copula, plain)
    gist = content(plain.split())
    return Claim(
        tokens=tuple(plain.split()),
        gist=tuple("like" if word in LIKING | DISLIKING else word for word in gist),
        names=frozenset(name.lower() for name in _NAME.findall(text) if not text.isupper()),
        denied=denied != bool(DISLIKING.intersection(gist)),
        changed=bool(ended or changed or moved or corrected or switched),
        switched=switched,
        attribute=attribute,
        choice=choice,
    )


def _role_taken(text: str) -> str:
    """ "Cal took over as treasurer" as "The treasurer is now Cal"."""
    name, *role = _TAKES_OVER.split(text.rstrip(".!"), maxsplit=1)
    return f"The {role[0]} is now {name}" if role and name.istitle() and name != "I" else text


def _as_copula(verb: re.Match[str]) -> str:
    return "is to" if "moved" in verb[0] or "relocated" in verb[0] else "is"


def parse_claim(text: str) -> Claim | None:
    """None for a text that states several things: replacing it would lose the others."""
    return _parse(text) if len(text) <= _LONGEST_CLAIM else None


def topic_of(text: str) -> str:
    """A statement without its value: "I live in" of "I live in Lyon"."""
    claim = parse_claim(text)
    if claim and claim.attribute:
        value = claim.attribute[2]
        return " ".join(
            takewhile(lambda word: value.isdisjoint(content(words(word))), text.split())
        )
    return " ".join(claim.subject) if claim and content(list(claim.subject)) else text


def _attribute(plain: str) -> tuple[frozenset[str], str, frozenset[str]] | None:
    for name, form in _ATTRIBUTE_FORMS:
        if found := form.search(plain):
            whose, value = plain[: found.start()].split(), plain[found.end() :].split()
            # "I moved to Postgres for analytics" and "I work at night" are about something else.
            if value and not _NOT_A_PLACE.intersection(map(stem, value)):
                return frozenset(content(whose)), name, frozenset(content(value))
    return None


def _choice(plain: str) -> tuple[frozenset[str], frozenset[str], frozenset[str]] | None:
    for form in _DISPLACES:
        if found := form.fullmatch(plain):
            kept, new, old = (content(found[part].split()) for part in ("kept", "new", "old"))
            return frozenset(kept), frozenset(new), frozenset(old)
    return None
