"""Which memories, which of their parts and which of their versions a command means."""

from collections.abc import Sequence
from dataclasses import replace

from django.db.models import prefetch_related_objects

from memories.access import Reach, in_scope
from memories.models import Memory, State
from memories.models.memory import folded
from sessions_app.actions.commands.request import Choice, Request
from sessions_app.language.commands.command import Command
from sessions_app.language.commands.facts import parts_of
from sessions_app.language.targets import (
    Fit,
    fit,
    is_personal,
    means_all,
    named_by,
    wanted_by,
    without_age,
)
from sessions_app.learning.neighbours import neighbours
from sessions_app.learning.teachings import teachings
from sessions_app.models import Message

# A search misses what is put in other words, and knows no earlier version. So when it finds
# nothing, this many of the latest are read as well.
MOST_REREAD = 300


def find(request: Request, command: Command, action: str) -> list[Choice]:
    reach, target = request.reach, command.target
    known = neighbours(reach, target)
    found = _among(reach, known, target, action)
    is_settled = any(choice.sure for choice in found) and not means_all(target)
    if is_settled or not (command.certain or is_personal(target)):
        return found
    rows = reach.notebook.memories.filter(in_scope(reach.channel_id, reach.breadth))
    latest = rows.defer("sealed_vector").order_by("-changed")[:MOST_REREAD]
    return _among(reach, list(dict.fromkeys([*known, *latest])), target, action)


def _among(reach: Reach, known: list[Memory], target: str, action: str) -> list[Choice]:
    """Those in use if any fit, and only then those that are archived or wait for review."""
    if keyed := [memory for memory in known if memory.key and memory.key == target]:
        return [Choice(action, memory, sure=True) for memory in keyed]
    # This channel's own comes first, and stands for its twins in other scopes.
    known.sort(key=lambda memory: (memory.state, memory.channel_id is None))
    fitting = [choice for memory in known if (choice := _choice(action, target, memory))]
    active = [c for c in fitting if c.memory and c.memory.state == State.ACTIVE]
    found = active if active or action == "update" else fitting
    if action == "update":
        found = [c for c in found if c.memory and not c.memory.outdated_by_id] or found
    if action == "forget" and not found:
        return _earlier_versions(reach, target, known)
    distinct = {folded(c.memory.text): c for c in reversed(found) if c.memory}
    return list(reversed(distinct.values()))


def taught_by(
    request: Request, messages: Sequence[Message], *, restated: bool = False
) -> list[Choice]:
    """How to take back what they added or changed. What they only repeated was known anyway."""
    return [
        Choice("forget", each.memory, sure=each.is_alone)
        if each.added or restated
        else Choice("revert", each.memory, sure=True)
        for each in teachings(request.notebook, messages)
        if each.added or each.revised or restated
    ]


def _choice(action: str, target: str, memory: Memory) -> Choice | None:
    if not wanted_by(target) <= named_by(memory.text) and folded(target) != folded(memory.text):
        return None
    parts = parts_of(memory.text, lists=action == "forget")
    fits = [fit(target, part) for part in parts]
    if any(fits) and not all(fits):
        chosen = [at for at, each in enumerate(fits) if each]
        # An update leaves the rest as it is, and can be undone. Forgetting rewrites it for good.
        is_sure = action == "update" and [each for each in fits if each] == [Fit.SURE]
        return Choice(action, memory, parts=chosen, sure=is_sure)
    if any(fits):
        is_one = action == "forget" or len(parts) == 1
        return Choice(action, memory, sure=min(fits) == Fit.SURE and is_one)
    whole = fit(target, memory.text)
    return Choice(action, memory, sure=named_by(memory.text) <= named_by(target)) if whole else None


def _earlier_versions(reach: Reach, target: str, known: list[Memory]) -> list[Choice]:
    """ "My old address", or "Elm Row", which only an earlier version names."""
    aim = without_age(target)
    # The index knows only current texts, so these need not be among its neighbours.
    seen = reach.notebook.memories.filter(in_scope(reach.channel_id, reach.breadth))
    revised = list(seen.filter(version__gt=1).defer("sealed_vector").order_by("-changed"))
    prefetch_related_objects(revised, "revisions")
    choices = []
    for memory in revised:
        outdated = [r for r in memory.revisions.all() if folded(r.text) != folded(memory.text)]
        if fits := {r.version: each for r in outdated if (each := fit(aim, r.text))}:
            is_sure = min(fits.values()) == Fit.SURE
            choices.append(Choice("forget", memory, versions=list(fits), sure=is_sure))
    if choices or aim == target:
        return choices
    # The old and the new may both have been kept. Which is which is for the person to say.
    fitting = [choice for memory in known if (choice := _choice("forget", aim, memory))]
    marked = [choice for choice in fitting if choice.memory and choice.memory.outdated_by_id]
    return [replace(choice, sure=False) for choice in marked or fitting]
