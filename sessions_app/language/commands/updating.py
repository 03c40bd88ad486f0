"""Commands such as "Update the staging URL, it is now staging2.example.com"."""

from ..gates import is_one_off
from ..kinds import is_order, kind_of
from ..values import shape_of
from .command import FROM_MEMORY, MEMORY, NAMES_MEMORY, THANKS, Command
from .facts import facts
from .grammar import Said

_CHANGE = "update|change|correct|set|replace|switch|edit|amend|fix"
_IT_IS = """~|:|. it|that|they is|are|has|have now|actually?, ~|:|. it|that|they should be now?,
    ~|:|. it|that|they has|have? moved|changed to, ~|:|. it|that|they now"""
_MEMORY_OF = f"{MEMORY} about|of|on, what you know|remember about"
# "Set the budget to 5k in the spreadsheet" says where the work is to be done.
_WORK = "if|unless|whatever|something|somewhere|someone, and then, in|on|for|throughout this|that"
_SLIP = "~ no|oops|sorry|actually ~? wait|sorry? ~, ~ no|oops|sorry? ~? i mean|meant ~?"
_PLACE = "in|on|for|throughout the|my|our"


def read_update(said: Said, following: str) -> list[Command]:
    if not said.opens(_CHANGE):
        return []
    if length := said[1:].opens(f"{MEMORY} :|~|that, {MEMORY} to say, your records :|~|that"):
        stated = said[1 + length :].without(":|that", "now")
        return [Command("update", fact, kind=kind_of(fact)) for fact in facts(stated.text) if fact]
    # The new value may come as a sentence of its own: "Update my city. It's Lyon now."
    longer = Said.of(f"{said[1:].text}. {following}").without(closing=THANKS)
    links = "with" if said.opens("replace") else "to be|say?, :|~"
    cuts = [*said[1:].cuts(_IT_IS), *said[1:].cuts(links), *longer.cuts(_IT_IS)]
    if not cuts or (said.opens("fix") and not said.has("memory")):
        return []
    target, link, value = cuts[0]
    is_named = bool(target.closes(FROM_MEMORY) or value.closes(FROM_MEMORY))
    is_named |= bool(target.opens(f"{_MEMORY_OF}, {NAMES_MEMORY}") or target.closes("preference"))
    is_news = link.equals(_IT_IS) and (link.has("now|actually|moved|changed") or value.has("now"))
    target = target.without(_MEMORY_OF, f"{FROM_MEMORY}, from _ _?")
    value = value.without(closing=f"now|instead, {FROM_MEMORY}")
    value = [value, *(meant for *_, meant in value.cuts(_SLIP))][-1]
    # "It's now Lyon" gives a value. "It's out of date" gives a reason for some work.
    is_plain = value.text.islower() and value.text.replace(" ", "").isalpha()
    is_reason = is_plain and not link.has("to|with|should") and not value.opens("i|we")
    if not target or not value or target.opens("a|an"):
        return []
    if not (is_named or is_news) and (is_reason or _is_work(value)):
        return []
    is_address = shape_of(value.words[-1]) in ("host", "email")
    is_own = target.opens("my|our|where") and (link.equals(_IT_IS) or said.opens("update|correct"))
    certain = is_named or is_news or bool(is_own and not is_plain)
    certain |= is_address and said.opens("update") > 0
    return [Command("update", value.text, target.text, kind_of(value.text), certain=certain)]


def _is_work(value: Said) -> bool:
    """Whether the new value is left open, or says where, how long or what to do next."""
    places = (
        rest for *_, rest in value.cuts(_PLACE) if not rest.opens("morning|afternoon|evening")
    )
    in_file = value[-2:].opens("in|on") and shape_of(value.words[-1]) in ("host", "path")
    orders = (is_order(rest.text) for *_, rest in value.cuts("and"))
    is_elsewhere = any(rest.text[:1].islower() for rest in places) or (in_file and len(value) > 2)
    is_task = (len(value) > 1 and is_order(value.text)) or any(orders)
    return bool(is_elsewhere or is_task or value.has(_WORK) or is_one_off(value.text))
