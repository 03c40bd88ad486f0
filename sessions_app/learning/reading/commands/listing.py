"""Questions such as "What do you remember about my setup?".

People put these in too many orders to list, but with few words. So a sentence is one when it
asks, speaks of what the agent keeps, and holds no other word before its topic.
"""

from ..words import straighten, table, words
from .command import Command, form, part

_PARTS = form(
    r"(?P<asking>.{1,120}?)(?: (?:about|abt|(?<!list )(?<!all )of|on(?! file)|regarding) "
    r"(?P<topic>.+?))?(?: so far| from (?:our|my) (?:\w+ )?(?:chats|conversations))?"
)
_ASKS = table("what which anything everything show list see tell remind give print summarise")
_KEEPS = table("remember remembered recall saved save stored store learned learnt noted memories")
# "What do you know about Rust?" is usually a question about Rust.
_VAGUE = table("know info information facts told")
_OWNED = [{"your", "memory"}, {"your", "notes"}, {"my", "preferences"}, {"my", "memory"}]
_BETWEEN = table("""you u i me my your a the is are do did does have has got can could let want
    would like to that all else of in on for so far still currently exactly already now things
    stuff ask asked memory notes preferences file""")


def read_list(said: str) -> Command | None:
    found = _PARTS.fullmatch(straighten(said))
    if not found:
        return None
    tokens = [word.replace("summarize", "summarise") for word in words(found["asking"])]
    asking, topic = set(tokens), part(said, found, "topic")
    if not asking & _ASKS or not asking <= _ASKS | _KEEPS | _VAGUE | _BETWEEN:
        return None
    about_self = topic.lower() in ("me", "myself", "us")
    if not _is_about_memory(tokens, about_self=about_self, has_topic=bool(topic)):
        return None
    if about_self:
        return Command("list")
    general = asking & _VAGUE and not {"my", "our"} & set(words(topic))
    return Command("list", target=topic, certain=not (topic and general))


def _is_about_memory(tokens: list[str], *, about_self: bool, has_topic: bool) -> bool:
    asking = set(tokens)
    if tokens[0] in ("you", "remember", "save", "store") or tokens[-1] == "what":
        return False  # "You know what", and "Save everything".
    if tokens[0] == "i" and "see" not in asking:
        return False
    if "memories" in asking or any(owned <= asking for owned in _OWNED):
        return True
    if about_self:  # "What have you got on me?", but not "Tell me about myself".
        return bool(asking & (_KEEPS | _VAGUE | {"have"}))
    if "told" in asking and not has_topic:
        return False
    return bool(asking & {"you", "u"} and asking & (_KEEPS | _VAGUE))
