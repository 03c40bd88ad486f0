"""Statements that give the same thing another value."""

from ..claims import Claim
from ..lexicon import CLASSES, NATIONALITIES, RELATIVES, ROLES, TOOLS, describes
from ..values import shape_of
from ..words import PREPOSITIONS, content, stem, stems
from .verdict import (
    DUTIES,
    HAS_ONE,
    HOW_OFTEN,
    LINKS,
    Change,
    known,
    name_stems,
    purpose,
    same_party,
    verdict,
)

# Within a row, choosing one means giving up the others.
_OPPOSITES = """short brief concise terse | long detailed verbose thorough, dark | light,
    tabs | spaces, metric | imperial, celsius | fahrenheit, formal | casual informal,
    morning | afternoon | evening, window | aisle, british | american, bullet | paragraphs prose,
    remotely remote | onsite on-site, hourly | daily | weekly | monthly, uppercase | lowercase,
    junior | senior"""
_ALTERNATIVES = [[stems(option) for option in row.split("|")] for row in _OPPOSITES.split(",")]
# These exclude each other in whatever words they are put.
_STATES = [
    *TOOLS.values(),
    stems("vegan vegetarian pescatarian omnivore"),
    stems("single married divorced engaged widowed"),
]
_MEASURES = stems("euro dollar pound quid day week month year")
# A second one of these is another, and not a new value.
_TAKES_MANY = stems("like support accept offer sell ship speak play allergic learn know ticket")
_HAS_MANY = stems("hobby interest goal skill one") | RELATIVES
_SOLE_ROLES = stems("manager boss ceo cto cfo coo president chair treasurer landlord favorite")
# "Billing" is short for "the billing service".
_UNITS = stems("service system project team account app")
_CHOSEN = stems("favorite preferred default go-to")


def new_attribute(new: Claim, old: Claim) -> Change:
    """ "I live in Lyon" after "I live in Ghent"."""
    if not new.attribute or not old.attribute or new.attribute[1] != old.attribute[1]:
        return Change.NONE
    (whose, name, value), (old_whose, _, old_value) = new.attribute, old.attribute
    if value <= old_value or old_value <= value or (whose != old_whose and not new.loose):
        return Change.NONE
    if whose != old_whose and not same_party(new, old):
        return Change.NONE
    # "I'm working at Starbucks", with a laptop, and "I'm a student", who is also a waiter.
    if not new.changed and new.said.has("working, am a|an"):
        return Change.NONE
    # "I live in a flat" and "I live in fear of moths" are no answer to "Which town?".
    is_word = len(value) <= 2 and not new.said.has("the|of, in|at|for a|an")
    if name not in ("age", "job") and not (new.names or (is_word and (new.hasty or not old.names))):
        return Change.NONE
    is_alike = bool(new.names) == bool(old.names) and not describes(new.tokens[-1])
    # A team moves too, a dog may be one of two, and a person may have two jobs.
    is_open = new.tokens[0] != old.tokens[0] or new.said.has("joined|started|got, am a|an")
    is_open |= not new.changed and bool(whose & (_HAS_MANY - HAS_ONE)) and name == "name"
    # "In Lyon in the summer" and "at Globex on weekends" leave the rest of the time open.
    is_open |= len(value) > 3 or (new.said[3:].has("on|during|is, in the _") and not new.changed)
    return verdict(True, sure=is_alike and not is_open)


def new_value(new: Claim, old: Claim) -> Change:
    """ "Standup moved to 10:30" after "Standup is at 09:15"."""
    values, old_values = new.values, old.values
    if {"deadlin", "due"}.intersection(new.gist):  # Friday and 14 March are both a day.
        values, old_values = _by_day(values), _by_day(old_values)
    if new.changed and values == {"number": new.tokens[-1:]} and "number" not in old_values:
        # "Moved to 10" may give an hour.
        return verdict("time" in old_values and new.head and _frame(new) <= _frame(old))
    differing = [shape for shape in values if old_values.get(shape, values[shape]) != values[shape]]
    is_other = new.units - _MEASURES - set(old.gist) or _TAKES_MANY.intersection(new.gist[:1])
    if not differing or is_other or new.tokens[-1] in PREPOSITIONS:
        return Change.NONE
    frame, old_frame = _frame(new), _frame(old)
    subject, old_subject = (set(content(list(c.subject))) - LINKS for c in (new, old))
    if new.changed:
        if frame and (frame == old_frame or (frame < old_frame and old_subject <= frame)):
            return Change.SURE
        if not subject <= known(old) or RELATIVES.intersection(frame - old_frame):
            return Change.NONE
        if differing[0].startswith("label") and same_party(new, old):
            return Change.LIKELY
        if old_subject and old_subject <= frame:
            return Change.LIKELY
        return Change.POSSIBLE if old.head in frame - RELATIVES else Change.NONE
    is_schedule = bool(new.subject) and set(differing) <= {"weekday", "date", "time"}
    # A person can play tennis on Mondays and on Thursdays, and have gone to Rome twice.
    repeats = new.said.opens("i") and differing[0] in ("weekday", "date", "path", "host")
    happened = not new.subject and any(t.endswith("ed") or t in CLASSES["past"] for t in new.tokens)
    is_same = frame and frame == old_frame and values.keys() == old_values.keys()
    is_one = (len(differing) == 1 or is_schedule) and not differing[0].startswith("label")
    # There may be a flight back, and a second son.
    is_sole = not new.head or new.head in HAS_ONE or differing[0] in ("host", "email", "path")
    is_sole &= len(values[differing[0]]) == len(old_values[differing[0]])
    return verdict(is_same and is_one and not repeats and not happened, sure=is_sole)


def _by_day(values: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
    return {"date" if shape == "weekday" else shape: found for shape, found in values.items()}


def _frame(claim: Claim) -> set[str]:
    frame = set(claim.gist) - {stem(word) for found in claim.values.values() for word in found}
    return frame - LINKS - _MEASURES or frame


def new_description(new: Claim, old: Claim) -> Change:
    """ "My manager is Tom" after "My manager is Dana". Tom must be the same sort as Dana."""
    subject = set(content(list(new.subject)))
    if not new.head or new.head != old.head or subject != set(content(list(old.subject))):
        return Change.NONE
    said, stored = (claim.tokens[len(claim.subject) + 1 :] for claim in (new, old))
    value, old_value = set(content(list(said))), set(content(list(stored)))
    if value <= old_value or old_value <= value or new.head in _HAS_MANY - HAS_ONE:
        return Change.NONE
    # "My manager is in Berlin" does not say who the manager is.
    if (said[0] != stored[0] and {said[0], stored[0]} & PREPOSITIONS) or "'s" in said:
        return Change.NONE
    if (new.inverted or old.inverted) and not (new.changed or subject & _SOLE_ROLES):
        return Change.NONE
    sort, old_sort = _sorts(said, new), _sorts(stored, old)
    if subject & _CHOSEN:  # "Swimming" names a sport, where "protected" names nothing.
        names_one = "quality" not in sort or (said[-1].endswith("ing") and not new.changed)
        return verdict(names_one, sure="name" in sort or "default" not in subject)
    is_sole = new.head in HAS_ONE and not (new.head == "client" and new.said.opens("my|our"))
    if "quality" in sort | old_sort or (said[0] in ("a", "an")) != (stored[0] in ("a", "an")):
        return Change.NONE
    if "name" in sort & old_sort and sort | old_sort <= {"name", "number"}:
        is_ours = new.said.opens("my|our|the") or is_sole or new.changed  # "Dana is in Marketing".
        return verdict(is_ours and (is_sole or sort == old_sort), sure=is_sole)
    if "plain" in sort:  # It may be a name that was typed in haste, or an adjective.
        could_be = sort == {"plain"} and len(said) == len(value) <= 2 and len(old_value) <= 2
        is_news = new.changed or len(said) == 2 or not (old.names or new.head in ROLES)
        return verdict(could_be and is_news and is_sole and old_sort <= {"name", "plain"})
    # Numbers, times and values of several shapes are left to the rule for values.
    is_alike = sort == old_sort and len(sort) == 1 and not new.values
    return verdict(is_alike or (is_sole and sort == {"name"} and old_sort == {"plain"}))


def _sorts(tokens: tuple[str, ...], claim: Claim) -> set[str]:
    def sort(word: str) -> str:
        if shape := shape_of(word):
            return shape
        if word in NATIONALITIES:
            return "nationality"
        # "The CEO is DOWN" and "My manager is OOO" name nobody.
        is_name = word in claim.names and word not in ("ooo", "afk", "wfh", "down", "amazing")
        return "name" if is_name else "quality" if describes(word) else "plain"

    particles = ("van", "von", "der", "de", "da", "di", "la", "le", "al", "bin")
    return {sort(word) for word in tokens if content([word]) and word not in particles}


def new_alternative(new: Claim, old: Claim) -> Change:
    """ "I prefer light mode" after "I prefer dark mode"."""
    gained, lost = (set(a.gist) - set(b.gist) - HOW_OFTEN for a, b in ((new, old), (old, new)))
    if len(gained) == len(lost) == 1 and not new.said.has("love|enjoy"):
        rows = [*_ALTERNATIVES, *([frozenset([each]) for each in row] for row in _STATES[-2:])]
        if any(gained <= a and lost <= b for row in rows for a in row for b in row if a != b):
            return Change.SURE
        if gained | lost <= stems(" ".join(NATIONALITIES)):
            return verdict(new.said.has("answer|reply|respond|write|prefer"), sure=True)
        # One named thing for the same purpose: "I prefer Python for code examples".
        is_named = gained <= name_stems(new) and lost <= name_stems(old)
        if is_named and new.said.has("for|as") and gained.isdisjoint(purpose(new)):
            return verdict(new.said.has("prefer|use"), sure=new.said.has("prefer"))
    is_swapped = any(gained & row and lost & row for row in _STATES)
    # "Vegan now" names nobody, and "My diet is vegetarian" nobody else.
    is_own = new.said.opens("i") or any(new.gist[0] in row for row in _STATES[-2:])
    was_own = old.said.opens("i, my diet|dietary|status")
    return verdict(new.changed and is_swapped and (same_party(new, old) or (is_own and was_own)))


def new_filler(new: Claim, old: Claim) -> Change:
    """The same words round another name: "Bob owns billing now", "It runs on Fly now"."""
    if not new.changed or _TAKES_MANY.intersection(new.gist[:1]) or new.gist == old.gist:
        return Change.NONE
    said, stored = ([word for word in c.gist if word not in HOW_OFTEN] for c in (new, old))
    if new.is_order and old.is_order:  # "Write dates in ISO format instead".
        is_form = all(c.said.without("always|please")[2:].opens("as|in") for c in (new, old))
        return verdict(is_form and said[:2] == stored[:2], sure=True)
    # "We're on Adyen for payments now" and "I moved my notes to Obsidian".
    is_for = purpose(old) and purpose(old) in (purpose(new), {new.head})
    if is_for and old.said.opens("i|we use") and old.names and new.names:
        return verdict(old.names.isdisjoint(new.tokens))
    (holder, duty), (old_holder, old_duty) = _duty(new), _duty(old)
    if duty.isdisjoint(_UNITS):
        old_duty -= _UNITS
    if old_duty and old_duty <= duty | new.dropped:
        return verdict(holder != old_holder)
    # What follows a preposition is one place or person, where "we use" can take many.
    (link, place), (old_link, old_place) = _ending(new), _ending(old)
    start, old_start = set(said) - place, set(stored) - old_place
    is_placed = link and link == old_link and start and start - LINKS == old_start - LINKS
    is_named = bool(new.names and old.names) or not (old.names or describes(new.tokens[-1]))
    is_other = place and old_place and place.isdisjoint(old_place) and not new.values
    return verdict(is_placed and is_named and is_other and (new.about or new.said.has("bank")))


def _duty(claim: Claim) -> tuple[tuple[str, ...], set[str]]:
    """Who is in charge, and of what. "Bob owns a dog" and "The API runs on Fly" give no duty."""
    for at, word in enumerate(claim.tokens[1:4], 1):
        rest = claim.said[at + 1 :]
        if stem(word) in DUTIES and not (
            rest.opens("a|an|on|in|at") or claim.said.opens("the|my|our")
        ):
            return claim.tokens[:1], set(content(list(rest.words))) - {"after"}
    return (), set()


def _ending(claim: Claim) -> tuple[str, set[str]]:
    for _, link, rest in claim.said.cuts("in|on|at|to|with|by"):
        return link.words[0], set(content(list(rest.words)))
    return "", set()
