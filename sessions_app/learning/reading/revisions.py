"""Whether a new statement replaces an old one.

A wrong yes hides something true, and a wrong no only leaves two memories side by side. So each
rule needs the same subject and the same attribute, and none goes by similarity.
"""

import re
from itertools import dropwhile, takewhile

from .claims import Claim, parse_claim
from .lexicon import CLASSES, PROPERTIES, RELATIVES, TOOLS
from .sentences import trim
from .values import NOUNS, shape_of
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
_HOW_OFTEN = stems("always usually often ever much")
_ONE_EACH = stems("wife husband spouse partner mother father")
# "My manager is kind" describes, where "my editor is vim" names.
_OFTEN_DESCRIBED = stems("manager boss lead owner client employer job office database")
_HAS_MANY = (RELATIVES - _ONE_EACH) | stems("hobby interest goal skill one another other")
_ROLE_LAST = re.compile(
    r"(?P<name>[A-Z]\w+(?: [A-Z]\w+)?) is (?P<now>now )?(?P<role>(?:my|our|the) [\w ]+?)"
    r"(?P<after> now)?[.!]?"
)
_SOLE_ROLES = stems("manager boss ceo cto cfo favorite")
_IN_CHARGE = stems("own lead manage run head handle maintain approve charge responsible")
# A thing is in one such place at a time, where "we sell in" can take many.
_PLACED = table("""runs run host hosted lives live stored kept tracked managed shipped sent written
    built deployed reports located""")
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
    if _displaces(after, before):
        return True
    if after.denied != before.denied:
        return _reverses(after, before)
    rules = [_new_attribute, _new_value, _new_description, _new_alternative]
    if after.changed and "also" not in after.tokens:
        rules += [_new_holder, _new_place, _new_tool]
    return not after.denied and any(rule(after, before) for rule in rules)


def _bare(text: str) -> list[str]:
    return [word for word in words(trim(text)) if word not in FILLERS and word not in ARTICLES]


def _reverses(new: Claim, old: Claim) -> bool:
    """ "I no longer want charts" after "I want charts in reports"."""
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
    if not at or new.tokens[:at] != old.tokens[:at] or new.tokens[0] == "i":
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


def _new_attribute(new: Claim, old: Claim) -> bool:
    """ "I moved to Lyon" after "I live in Ghent"."""
    if not new.attribute or not old.attribute or new.attribute[:2] != old.attribute[:2]:
        return False
    if new.tokens[0] == "we" and old.tokens[0] != "we":  # A team, more often than a household.
        return False
    value, old_value = new.attribute[2], old.attribute[2]
    # "I live in a flat" is no answer to "Which town?".
    comparable = bool(new.names) == bool(old.names) or not ARTICLES & {*new.tokens, *old.tokens}
    return comparable and not (value <= old_value or old_value <= value)


def _new_value(new: Claim, old: Claim) -> bool:
    """ "Standup moved to 10:30" after "Standup is at 09:15"."""
    values, old_values = new.values, old.values
    differing = [
        shape for shape in values if shape in old_values and values[shape] != old_values[shape]
    ]
    if not differing or (len(differing) > 1 and not new.changed):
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


def _frame(claim: Claim) -> set[str]:
    values = {stem(word) for found in claim.values.values() for word in found}
    frame = set(claim.gist) - values
    return frame - _LINKS or frame


def _new_description(new: Claim, old: Claim) -> bool:
    """ "My manager is Tom" after "My manager is Dana"."""
    subject = content(list(new.subject))
    if not subject or subject != content(list(old.subject)) or "also" in new.tokens:
        return False
    said, stored = (claim.tokens[len(claim.subject) + 1 :] for claim in (new, old))
    value, old_value = set(content(list(said))), set(content(list(stored)))
    if not value or not old_value or value <= old_value or old_value <= value:
        return False
    if _HAS_MANY.intersection(subject[-1:]):
        return False
    sort, old_sort = _sort_of(said, new), _sort_of(stored, old)
    if {"favorit", "prefer", "default"}.intersection(subject):
        return True
    if sort != old_sort or "plain" in sort:
        brief = len(said) == len(stored) == 1 and said[0][-2:] not in ("ed", "ng")
        both_plain = sort == old_sort or not (new.names or old.names)
        return brief and both_plain and subject[-1] in PROPERTIES - _OFTEN_DESCRIBED
    if sort == {"name"} and new.tokens[0] not in ("my", "our", "the") and not new.changed:
        return subject[-1] in PROPERTIES  # Dana can be in Berlin and in Marketing.
    # "My manager is in Berlin" does not say who the manager is.
    links = {said[0], stored[0]}
    moved = "to" in links and links <= PREPOSITIONS
    same_link = len(links) == 1 or links.isdisjoint(PREPOSITIONS) or moved
    # Several values of different shapes are left to _new_value.
    return same_link and len(sort) == 1 and said[0] not in ARTICLES - {"the"}


def _sort_of(tokens: tuple[str, ...], claim: Claim) -> set[str]:
    return {
        shape_of(word) or ("name" if word in claim.names else "plain")
        for word in tokens
        if content([word])
    }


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
