"""Whether a new statement replaces an old one.

A wrong yes hides something true, and a wrong no only leaves two memories side by side. So each
rule needs the same subject and the same attribute, and none goes by similarity.
"""

import re
from functools import lru_cache
from itertools import dropwhile, takewhile

from .claims import Claim, parse_claim
from .descriptions import new_description
from .lexicon import CLASSES, OCCUPATIONS, TOOLS, describes
from .sentences import trim
from .values import NOUNS
from .words import ARTICLES, FILLERS, PREPOSITIONS, content, stem, stems, table, words

# Within a row, choosing one means giving up the others.
_ALTERNATIVES = [
    [stems(option) for option in row.split("|")]
    for row in (
        "short brief concise terse | long detailed verbose thorough",
        "dark | light",
        "tabs | spaces",
        "metric | imperial",
        "celsius | fahrenheit",
        "formal | casual informal",
        "morning | afternoon | evening",
        "window | aisle",
        "british | american",
        "remotely remote | onsite on-site",
        "vegan | vegetarian | pescatarian",
        "single | married | divorced | engaged",
        "hourly | daily | weekly | monthly | quarterly",
        "bullet bullets | paragraphs prose",
    )
]
_LANGUAGES = stems("english french german spanish italian dutch portuguese japanese chinese")
# These only tie a subject to its value: "staging runs at X" says what "the staging URL is X" does.
_LINKS = stems("lives located hosted runs starts begins happens held every environment") | stems(
    " ".join(NOUNS.values())
)
_IDLE = FILLERS | ARTICLES
_HOW_OFTEN = stems("always usually often ever much")
_ROLE_LAST = re.compile(
    r"(?P<name>[A-Z]\w+(?: [A-Z]\w+)?) is (?P<now>now )?(?P<role>(?:my|our|the) [\w ]+?)"
    r"(?P<after> now)?[.!]?"
)
_SOLE_ROLES = stems("manager boss ceo cto cfo coo president chair treasurer landlord favorite")
# A second one of these is another, and not a new value.
_TAKES_MANY = stems("support accept offer own sell ship also too")
_ORDINALS = table("first second third fourth fifth sixth seventh eighth ninth tenth final")
_IN_CHARGE = stems("own lead manage run head handle maintain approve charge responsible look")
# A thing is in one such place at a time, where "we sell in" can take many.
_PLACED = table("""runs run host hosted lives live stored kept tracked managed shipped sent written
    built deployed reports located bank""")
_USING = stems("use run host")
_DAYPARTS = stems("morning afternoon evening night")


def restates(new: str, old: str) -> bool:
    """True when the two differ only in punctuation, fillers or contractions."""
    return max(len(new), len(old)) <= 2000 and bool(_bare(new)) and _bare(new) == _bare(old)


def supersedes(new: str, old: str) -> bool:
    """True when `new` gives a new value for what `old` states, or reverses it."""
    if _supersedes(parse_claim(new), parse_claim(old)):
        return True
    # "Dana is our designer" leaves room for another, unless the role has one holder or it is news.
    after, before = parse_claim(_role_first(new)), parse_claim(_role_first(old))
    is_sole = after is not None and (after.changed or not _SOLE_ROLES.isdisjoint(after.gist))
    return is_sole and _supersedes(after, before)


def _role_first(text: str) -> str:
    """ "Dana is my manager" as "my manager is Dana"."""
    found = _ROLE_LAST.fullmatch(text)
    return found.expand(r"\g<role> is \g<now>\g<name>\g<after>") if found else text


def _supersedes(after: Claim | None, before: Claim | None) -> bool:
    if not after or not before or not after.gist or not before.gist:
        return False
    # "The address is 4 Quay Street" may be anybody's.
    if before.tokens[0] == "my" and after.tokens[0] == "the" and not after.changed:
        return False
    if _displaces(after, before):
        return True
    if after.denied != before.denied:
        return _reverses(after, before)
    rules = [_new_attribute, _new_value, new_description, _new_alternative]
    if after.changed and "also" not in after.tokens:
        rules += [_new_holder, _new_place, _new_tool, _new_step, _new_occupation]
    return not after.denied and any(rule(after, before) for rule in rules)


@lru_cache(maxsize=2048)  # Each statement is compared with the same few hundred memories.
def _bare(text: str) -> tuple[str, ...]:
    return tuple(word for word in words(trim(text)) if word not in _IDLE)


def _reverses(new: Claim, old: Claim) -> bool:
    """ "I no longer want charts" after "I want charts in reports"."""
    # "I didn't eat fish" and "I'm not drinking coffee" tell of one occasion.
    tense = {"did", "was", "am"}.intersection(new.tokens).difference(old.tokens)
    if tense and not new.changed and not new.attribute:
        return False
    said, stored = (set(claim.gist) - _HOW_OFTEN for claim in (new, old))
    if said == stored or (new.attribute and new.attribute == old.attribute):
        return True
    same_start = old.gist[: len(new.gist)] == new.gist and len(new.gist) > 1
    return new.changed and new.denied and same_start and "and" not in old.tokens


def _displaces(new: Claim, old: Claim) -> bool:
    """ "I prefer spaces over tabs" after "I prefer tabs" or "I use tabs"."""
    if not new.choice or old.denied:
        return False
    whose, chosen, dropped = new.choice
    if old.choice:
        old_whose, old_chosen, old_dropped = old.choice
        swapped = old_chosen <= dropped and dropped - old_chosen == old_dropped - chosen
        return whose == old_whose and chosen != old_chosen and (swapped or old_chosen == dropped)
    if new.switched and _gives_up(new, old, whose, dropped):
        return True
    in_use = {"prefer", "use", "want"}.intersection(map(stem, old.tokens))
    return bool(in_use) and set(old.gist) - {"like", "use"} == whose | dropped


def _gives_up(new: Claim, old: Claim, whose: frozenset[str], dropped: frozenset[str]) -> bool:
    """ "We switched from Jenkins to Buildkite" after "Our CI runs on Jenkins"."""
    same_party = (new.tokens[0] in ("i", "my")) == (old.tokens[0] in ("i", "my"))
    said_of = list(takewhile(lambda word: word not in ("for", "as"), old.tokens))
    is_value = set(content(said_of)[-len(dropped) :]) == dropped
    in_use = not (_USING | TOOLS.keys()).isdisjoint(old.gist)
    purpose = content(list(dropwhile(lambda word: word != "for", new.tokens)))
    concerns = whose.union(purpose) <= set(old.gist) and "and" not in old.tokens
    return same_party and is_value and in_use and concerns


def _new_holder(new: Claim, old: Claim) -> bool:
    """ "Bob owns billing now" after "Alice owns billing"."""
    duty, old_duty = (
        list(dropwhile(lambda word: word not in _IN_CHARGE, claim.gist)) for claim in (new, old)
    )
    holder, old_holder = new.gist[: -len(duty)], old.gist[: -len(duty)]
    is_one_thing = not {"a", "an", "too"}.intersection(new.tokens)
    named = 0 < len(holder) <= 2 and 0 < len(old_holder) <= 2 and holder != old_holder
    # "The API runs on Heroku" gives nobody a duty.
    is_person = not {new.tokens[0], old.tokens[0]} & {"the", "my", "our"}
    is_duty = not {"on", "in", "at"}.intersection(new.tokens) or "charge" in new.tokens
    return len(duty) > 1 and duty == old_duty and named and is_one_thing and is_person and is_duty


def _new_place(new: Claim, old: Claim) -> bool:
    """ "Production now runs in us-east-2" after "Production runs in eu-west-1"."""
    at = next((at + 2 for at, word in enumerate(new.tokens) if word in _PLACED), 0)
    if not at or new.tokens[:at] != old.tokens[:at]:
        return False
    if new.tokens[0] == "i" and "bank" not in new.tokens:
        return False
    places = new.tokens[at:], old.tokens[at:]
    named = all(
        place and all(word in claim.names or "-" in word for word in place)
        for place, claim in zip(places, (new, old), strict=True)
    )
    return named and new.tokens[at - 1] in PREPOSITIONS and places[0] != places[1]


def _new_tool(new: Claim, old: Claim) -> bool:
    """ "My editor is now Helix" after "I use Vim"."""
    for kind, tools in TOOLS.items():
        said, stored = (set(claim.gist) - {kind, "use"} for claim in (new, old))
        if said & tools and stored & tools and said - tools == stored - tools:
            return len(stored & tools) == 1 and said.isdisjoint(stored & tools)
    return False


def _new_step(new: Claim, old: Claim) -> bool:
    """ "We're on Java 21 now" after "We're on Java 11", and so for a school year."""
    if len(new.tokens) != len(old.tokens) or not _TAKES_MANY.isdisjoint(new.gist):
        return False
    pairs = enumerate(zip(new.tokens, old.tokens, strict=True))
    differing = [(at, word) for at, pair in pairs if pair[0] != pair[1] for word in pair]
    return len(differing) == 2 and all(
        0 < len(new.subject) < at and (word.isdigit() or word in _ORDINALS)
        for at, word in differing
    )


def _new_occupation(new: Claim, old: Claim) -> bool:
    """ "I'm a midwife now" after "I'm a nurse", where "I'm a father now" is something more."""
    return new.gist != old.gist and all(
        claim.tokens[:3] in (("i", "am", "a"), ("i", "am", "an"), ("i", "work", "as"))
        and claim.gist[-1] in OCCUPATIONS
        and "and" not in claim.tokens
        for claim in (new, old)
    )


def _new_attribute(new: Claim, old: Claim) -> bool:
    """ "I moved to Lyon" after "I live in Ghent"."""
    if not new.attribute or not old.attribute or new.attribute[:2] != old.attribute[:2]:
        return False
    if new.tokens[0] == "we" and old.tokens[0] != "we":  # A team, more often than a household.
        return False
    if "working" in new.tokens and not new.changed:  # "I'm working at Starbucks", with a laptop.
        return False
    value, old_value = new.attribute[2], old.attribute[2]
    # "I live in a flat" and "I live in fear of moths" are no answer to "Which town?".
    is_brief = len(value) <= 2 and not {*ARTICLES, "of"} & {*new.tokens, *old.tokens}
    is_lower_case_name = is_brief and (bool(new.names) or not describes(new.tokens[-1]))
    comparable = bool(new.names) == bool(old.names) or is_lower_case_name
    return comparable and not (value <= old_value or old_value <= value)


def _new_value(new: Claim, old: Claim) -> bool:
    """ "Standup moved to 10:30" after "Standup is at 09:15"."""
    values, old_values = new.values, old.values
    if not _TAKES_MANY.isdisjoint(map(stem, new.tokens[1:2])) or new.tokens[-1] in PREPOSITIONS:
        return False
    if "deadlin" in new.gist or "due" in new.gist:  # Friday and 14 March are both a day.
        values, old_values = _by_day(values), _by_day(old_values)
    differing = [
        shape for shape in values if shape in old_values and values[shape] != old_values[shape]
    ]
    is_schedule = bool(new.subject) and set(differing) <= {"weekday", "date", "time"}
    if not differing or (len(differing) > 1 and not new.changed and not is_schedule):
        return False
    frame, old_frame = _frame(new), _frame(old)
    if new.changed:
        frame, old_frame = frame - _DAYPARTS, old_frame - _DAYPARTS
        same_subject = set(content(list(old.subject))) - _LINKS <= frame
        return bool(frame) and (frame == old_frame or (frame < old_frame and same_subject))
    # A person can play tennis on Mondays and on Thursdays, and have gone to Rome twice.
    repeatable = new.tokens[0] == "i" and differing[0] in ("weekday", "date", "path", "host")
    happened = not new.subject and any(t.endswith("ed") or t in CLASSES["past"] for t in new.tokens)
    same = bool(frame) and frame == old_frame and values.keys() == old_values.keys()
    return same and not repeatable and not happened and "also" not in new.tokens


def _by_day(values: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    return {"date" if shape == "weekday" else shape: found for shape, found in values.items()}


def _frame(claim: Claim) -> set[str]:
    values = {stem(word) for found in claim.values.values() for word in found}
    frame = set(claim.gist) - values
    return frame - _LINKS or frame


def _new_alternative(new: Claim, old: Claim) -> bool:
    """ "I prefer light mode" after "I prefer dark mode"."""
    gained, lost = set(new.gist) - set(old.gist), set(old.gist) - set(new.gist)
    if len(gained) != 1 or len(lost) != 1 or "also" in new.tokens:
        return False
    verbs = set(map(stem, new.tokens))
    if verbs & {"love", "enjoy"}:
        return False
    for row in _ALTERNATIVES:
        if any(gained <= one and lost <= other for one in row for other in row if one != other):
            return True
    if gained | lost <= _LANGUAGES and verbs & stems("answer reply respond write prefer"):
        return True
    # One named thing for the same purpose: "I prefer Python for code examples".
    named = gained <= set(map(stem, new.names)) and lost <= set(map(stem, old.names))
    purpose = next((i for i, word in enumerate(new.tokens) if word in ("for", "as")), 0)
    before_purpose = gained <= set(map(stem, new.tokens[:purpose]))
    chooses = bool(verbs & {"prefer", "use"})
    return named and chooses and before_purpose
