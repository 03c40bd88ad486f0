"""Questions such as "What do you remember about my setup?".

People put these in too many orders to list, but with few words. So a sentence is one when it
asks, speaks of what the agent keeps, and holds no other word before its topic.
"""

from ..words import table
from .command import Command
from .grammar import Said

_ASKS = table("what which anything everything show list see tell remind give print summarise")
_KEEPS = table("remember remembered recall saved save stored store learned learnt noted memories")
# "What do you know about Rust?" is usually a question about Rust.
_VAGUE = table("know info information facts told")
_BETWEEN = table("""you i me my your a the is are do did does have has got can could let want
    would like to that all else of in on for so far still currently exactly already now things
    stuff ask asked memory notes preferences file""")


def read_list(said: Said) -> list[Command]:
    said = said.without(closing="so far, on file, from our|my _? chats|conversations")
    cuts = (cut for cut in said.cuts("about|abt|of|on|regarding") if not cut[0].closes("list|all"))
    asking, _, topic = next(cuts, (said, said, said[:0]))
    used = {word.replace("summarize", "summarise") for word in asking.words}
    if not used & _ASKS or not used <= _ASKS | _KEEPS | _VAGUE | _BETWEEN:
        return []
    if asking.opens("you|remember|save|store") or (asking.opens("i") and "see" not in used):
        return []  # "You know what", and "Save everything".
    is_named = asking.has("memories, your memory|notes, my saved? memory|preferences")
    if topic.equals("me|myself|us"):  # "What have you got on me?", but not "Tell me about myself".
        return [Command("list")] if is_named or used & (_KEEPS | _VAGUE | {"have"}) else []
    if not is_named and not ("you" in used and used & (_KEEPS | _VAGUE)):
        return []
    is_general = bool(topic and used & _VAGUE) and not topic.has("my|our")
    is_idle = "told" in used and not topic
    return [] if is_idle else [Command("list", target=topic.text, certain=not is_general)]
