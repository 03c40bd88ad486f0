"""Commands such as "Remember that I prefer tea" and "From now on, answer in French"."""

from memories.text.credentials import find_credential

from ..gates import is_one_off, is_question
from ..kinds import is_standing_order, kind_of
from ..sentences import sentences, trim
from ..values import shape_of
from .command import MEMORY, OWN, THANKS, Command
from .facts import facts, verb_at
from .grammar import Said
from .lookalikes import concerns_work_in_hand, is_title, states_something

_STORE = "save|add|commit|store|put|write|record|log|keep|note|jot"
_THIS = "this|that|it|these|the? following? information|info|fact|facts|details|things?"
# Ordinary talk opens with these too, and those of the first table also just draw attention.
_ATTENTION = "note this? down?, take note of?, keep|bear this|that|it? in mind, do not forget"
_EVERYDAY = f"""{_ATTENTION}, never forget, make|take|keep a? mental? note of?,
    always|do? remember|remembered|remeber|rember|remmember|memorise|memorize"""
_PLAIN = f"""for future reference, note to self, update {MEMORY} to include, save|store the fact,
    update {MEMORY} with the fact, souviens-toi|retiens|recuerda|ricorda|lembre-se|onthoud,
    add this|that? to what you know about? me?, n oublie pas, merk|merke dir,
    denk daran, 请? 记 住"""
# These are commands only before a colon or "that I", and the first also with nothing after.
_INTO_MEMORY = f"{_STORE} {_THIS} down? to|in|into {MEMORY}"
_FILES = f"save|store|record|jot|write {_THIS} down? for? later?, for the future, for next time"
_URGING = """you should|must|need to?, some|one|another|a|quick thing to, something to,
    it is important to, it is important that you, here? are? some|a? few|couple? things|facts to"""
_POINTER = f"""{_THIS} for|about? later|me|future?, a few|couple of? things|facts, about me,
    two|three things|facts"""
_AFTERWARDS = """~ so? please? remember that|this|it, so please? remember that|this|it,
    ~ so? please? save that, ~ so? please? do not forget that|this|it,
    ~ so? please? keep|bear that|this in mind"""
_REMINISCING = "when|how|what|where|who|why|if|whether|me, the|that time"
_RECURS = "first|before|after|when|whenever|always|every|each|all|for|in"
_ONWARDS = """from now on, going|moving forward, from here on out?, in the? future, starting now,
    henceforth|désormais, à partir de maintenant, ab jetzt|sofort, de ahora en adelante"""
_MUSING = "is|was, it is|gets all|going|only|just, i guess|suppose|think|hope"
# A longer list is a document, and as many memories would push out all the others.
_MOST_ITEMS = 50
_POINTS_BACK = Command("remember", certain=False)


def read_remember(said: Said, before: str, rest: str) -> list[Command]:
    """`before` is the sentence before it, and `rest` is all that follows."""
    if length := said.closes(_AFTERWARDS):
        return _each([said[:-length].text])
    said = said.without(_URGING)
    if said.opens(_STORE) and (length := said.closes("to|in|into your long-term? memory")):
        stated = said[1:-length].without(f"{_THIS} down?, that, the fact that")
        return _each([stated.text] if stated else _pointed_at(said, before, rest))
    verb = said[: said.opens(f"{_EVERYDAY}, {_PLAIN}, {_INTO_MEMORY}, {_FILES}")]
    told = said[len(verb) :].without("for later|me, for next time, for the future")
    if told[(length := told.opens(_POINTER)) :].opens("~|:") or length == len(told):
        told = told[length:]
    introduced, text = told.opens(":") > 0, told.without("~|:")
    has_that = text.opens("that|que|dass|che|dat") and not text.opens("that is")
    text = text[1:] if has_that else text
    # "Save that file", and "Store it in memory until the loop ends".
    is_stated = introduced or (
        text.opens(OWN) and (has_that or verb.has("that|memory|notes|future"))
    )
    is_placed = verb.equals(_INTO_MEMORY) and (not text or has_that or told.opens("~"))
    if said.equals("save that for? later?") and not rest.strip():  # It may mean a file.
        own = before if Said.of(before).opens(OWN) and not is_question(before) else ""
        return _each([own.rstrip(".!")]) if own else [] if before else [_POINTS_BACK]
    if not verb or (verb.equals(f"{_INTO_MEMORY}, {_FILES}") and not (is_stated or is_placed)):
        return []
    if rest.lstrip().startswith("```") and (not text or text.closes(":")):
        code = f"{text.without('to').text}\n{rest.strip()}".strip()
        return _each([code], "instruction" if text.opens("to") else "")
    if not text:
        return _each(_listed(rest) if introduced else _pointed_at(said, before, rest))
    if text.closes(":"):
        return _each([f"{text.text} {', '.join(_listed(rest))}".strip()])
    value = Said.of(rest[:200]).without(closing=".")
    if text.opens(OWN) and not verb_at(text) and value.opens("it is _") and not value.has(".|?"):
        return _each([f"{text.text} is {value[2:].text}"])
    if introduced:
        more = (
            _listed(rest.partition("\n\n")[0]) if said[: -len(told)].has("this|following") else []
        )
        return _each([text.text, *(item for item in more if kind_of(item) != "instruction")])
    if verb.equals(_EVERYDAY) and _is_other_talk(verb, told, text):
        return []
    if text.opens("to"):
        return [Command("remember", text=text[1:].text, kind="instruction")]
    return _each([text.text])


def read_standing_order(said: Said) -> list[Command]:
    opening, closing = said.opens(_ONWARDS), said.closes(_ONWARDS)
    if not (opening or closing):
        stands = is_standing_order(said.text) or said.opens(
            "stop answering|replying|responding in _"
        )
        return _each([said.text], "instruction") if stands else []
    told = said[opening : len(said) - closing].without("~|:|please", "~")
    describes = told.opens(f"{OWN}|the") or (said.has("future") and told.has("will"))
    kind = kind_of(told.text) if describes or closing else "instruction"
    if not told or told.opens(_MUSING) or (kind != "instruction" and not said.has("from now on")):
        return []
    return _each([told.text], kind)


def _each(texts: list[str], kind: str = "") -> list[Command]:
    """One command for each fact, or one with no text if nothing was said."""
    if find_credential(whole := "\n".join(texts)):  # Parted from its label, it would be saved.
        return [Command("remember", text=whole)]
    found = [fact for text in texts or [""] for item in _items(text) for fact in facts(item)]
    found = found if len(found) <= _MOST_ITEMS else ["; ".join(texts)]
    return [Command("remember", text=text, kind=kind or kind_of(text)) for text in found]


def _items(line: str) -> list[str]:
    """Of a list that is numbered within one line."""
    found: list[str] = []
    while line.startswith(f"{len(found) + 1}) "):
        item, number, rest = line.partition(" ")[2].partition(f"{len(found) + 2}) ")
        found, line = [*found, item.strip(" ,;")], number + rest
    return found or [line]


def _listed(rest: str) -> list[str]:
    """The items of the list that follows, or else its lines, without questions and thanks."""
    lines = [Said.of(line) for line in rest.splitlines() if line.strip()]
    marked = [line for line in lines if line.opens("~|*|•") or _is_numbered(line)]
    found = []
    for line in marked if marked[:1] == lines[:1] else lines:
        text = line[2 * _is_numbered(line) :].without("~|*|•").text
        kept = [text[start:end] for start, end in sentences(text)]
        kept = [s for s in kept if Said.of(trim(s)).without(closing=THANKS) and not is_question(s)]
        found.append("".join(kept).strip().rstrip(".;,"))
    return list(filter(None, found))


def _is_numbered(line: Said) -> bool:
    return line.words[0].isdigit() and line[1:].opens(".|~") > 0


def _pointed_at(said: Said, before: str, rest: str) -> list[str]:
    """ "Remember that." looks back, and "Remember this." ahead, if there is anything there."""
    earlier = [] if not before or is_question(before) else [before.rstrip(".!")]
    if (earlier and said.has("that|it")) or rest.lstrip().startswith("Now "):
        return earlier
    return _listed(rest) or earlier


def _is_other_talk(verb: Said, told: Said, text: Said) -> bool:
    if not told.source[verb.spans[-1][1]].isspace() and not told.text.startswith(","):
        return told.text[0] in "(-"  # "remember() returns".
    if verb.opens("make|keep a? mental? note, remembered") and not verb.closes("of"):
        return not told.opens(f"that|this|{OWN}")  # "Make a note in the changelog".
    is_passing = is_one_off(text.text)
    if verb.opens("note, take note"):  # It opens any remark.
        gives_value = verb_at(text) and (shape_of(text.words[-1]) or not text.text.islower())
        if is_passing or not (text.opens(OWN) or gives_value or text.has("always|never|every")):
            return True
    if text.opens(_REMINISCING):
        return not text.has("~|:") and not text.opens("me as")
    if text.opens("to"):  # "To attach the file" is said of one file.
        is_single = text.opens("to _ the|this|that|it|him|her|them") or len(text) < 3
        is_single |= verb.has("not forget") and text.closes("to|in|into|from the|this _") > 0
        return (
            is_passing or concerns_work_in_hand(text) or bool(is_single and not text.has(_RECURS))
        )
    if verb.equals(_ATTENTION) and concerns_work_in_hand(text):
        return True
    if told.opens("~") or kind_of(text.text) == "instruction":
        return False
    if told.opens("that"):  # Whatever follows is saved, unless "that" points: "that guy from Acme".
        return text[1:].opens("from|at|in|with|who|where|we|i") > 0 and not states_something(told)
    return is_title(text) or not states_something(text)
