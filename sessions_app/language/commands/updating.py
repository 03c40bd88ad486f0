"""Commands such as "Update the staging URL, it is now staging2.example.com"."""

from ..gates import is_one_off
from ..kinds import is_order, kind_of
from ..lexicon import describes, shape_of
from .command import FROM_MEMORY, NAMES_MEMORY, Command
from .facts import facts
from .grammar import Said

_IT_IS = "~|:|. it|that|they <is_now>"
_MEMORY_OF = "<memory> about|of|on, what you know|remember about"


def read_update(said: Said, following: str) -> list[Command]:
    # "Update on the launch" and "Change of plan" bring news.
    if not said.opens("<change>") or said[1:].opens("a|an|on|of|from|me|failed"):
        return []
    if length := said[1:].opens("<memory> :|~|that, <memory> to say, your records :|~|that"):
        stated = said[1 + length :].without(":|that", "now")
        return [Command("update", fact, kind=kind_of(fact)) for fact in facts(stated.text) if fact]
    # The new value may come as a sentence of its own: "Update my city. It's Lyon now."
    longer = Said.of(f"{said[1:].text}. {following}").without(closing="<thanks>")
    links = "with" if said.opens("replace") else "to be|say?, :|~"
    cuts = [*said[1:].cuts(_IT_IS), *said[1:].cuts(links), *longer.cuts(_IT_IS)]
    if not cuts or (said.opens("fix") and not said.has("your memory")):
        return []
    target, link, value = cuts[0]
    is_named = bool(target.closes(FROM_MEMORY) or value.closes(FROM_MEMORY))
    is_named |= bool(target.opens(f"{_MEMORY_OF}, {NAMES_MEMORY}") or target.closes("preference"))
    is_news = link.equals(_IT_IS) and (link.has("now|actually|moved|changed") or value.has("now"))
    target = target.without(_MEMORY_OF, f"{FROM_MEMORY}, from _ _?")
    value = value.without(closing=f"now|instead, {FROM_MEMORY}")
    value = [value, *(meant for *_, meant in value.cuts("<slip>"))][-1]
    # "It's now Lyon" gives a value. "It's out of date" gives a reason for some work.
    is_plain = value.text.islower() and value.text.replace(" ", "").isalpha()
    is_news &= not (is_plain and (value.opens("too|not|out") or all(map(describes, value.words))))
    is_reason = is_plain and not link.has("to|with|should") and not value.opens("i|we")
    if not target or not value or (not (is_named or is_news) and (is_reason or _is_work(value))):
        return []
    is_address = shape_of(value.words[-1]) in ("host", "email") and not target.has("<somewhere>")
    is_own = target.opens("my|our|where") and (link.equals(_IT_IS) or said.opens("update|correct"))
    certain = is_named or is_news or bool(is_own and not is_plain)
    is_particular = target.equals("my <particular>") and len(value) == 1
    certain |= said.opens("update") > 0 and (is_address or is_particular)
    return [Command("update", value.text, target.text, kind_of(value.text), certain=certain)]


def _is_work(value: Said) -> bool:
    """Whether the new value is left open, or says where, how long or what to do next."""
    places = [rest for *_, rest in value.cuts("<somewhere>") if rest.text[:1].islower()]
    is_elsewhere = any(not rest.opens("morning|afternoon|evening") for rest in places)
    in_file = value[1:].closes("in|on _") and shape_of(value.words[-1]) in ("host", "path")
    is_task = (len(value) > 1 and is_order(value.text)) or is_order(value.partition("and")[2].text)
    is_open = value.has("<left_open>") or is_one_off(value.text)
    return bool(is_elsewhere or in_file or is_task or is_open)
