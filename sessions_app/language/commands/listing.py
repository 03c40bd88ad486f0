"""Questions such as "What do you remember about my setup?".

People put these in too many orders to list, but with few words. So a sentence is one when it
asks, speaks of what the agent keeps, and holds no other word before its topic.
"""

from .command import Command
from .grammar import Said


def read_list(said: Said) -> list[Command]:
    said = said.without(closing="so far, on file, from our|my _? chats|conversations")
    cuts = (cut for cut in said.cuts("about|abt|of|on|regarding") if not cut[0].closes("list|all"))
    asking, _, topic = next(cuts, (said, said, said[:0]))
    if asking.without("<show>|<held>|<vaguely_held>|<within_a_listing>") or not asking.has(
        "<show>"
    ):
        return []
    if asking.opens("you|remember|save|store") or (asking.opens("i") and not asking.has("see")):
        return []  # "You know what", and "Save everything".
    is_named = asking.has("memories, your memory|notes, my saved? memory|preferences")
    if topic.equals("me|myself|us"):  # "What have you got on me?", but not "Tell me about myself".
        return [Command("list")] if is_named or asking.has("<held>|<vaguely_held>|have") else []
    is_held = asking.has("you") and asking.has("<held>|<vaguely_held>")
    if not (is_named or is_held) or (asking.has("told") and not topic):
        return []
    is_general = bool(topic) and asking.has("<vaguely_held>") and not topic.has("my|our")
    return [Command("list", target=topic.text, certain=not is_general)]
