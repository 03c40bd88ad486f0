"""Words that keep a memory to one channel, wherever in a message they stand."""

from .command import COURTESY, DO_NOT, THANKS, joined
from .grammar import Said

_ROOM = "channel|room|chat|dm|conversation|thread|group"
_HERE = f"for|in|within|to this {_ROOM}|project, for|in? here, for|in|within|to #, this {_ROOM}"
_ONLY = f"{joined('but? just|only', _HERE)}, {joined(_HERE, 'only|alone')}"
_ELSEWHERE = f"""elsewhere, anywhere else, outside of? here, outside of? this {_ROOM},
    in|to|with any|the? other|another _"""
_EVERYWHERE = f"everywhere|globally, for|in|across all|every my? {_ROOM}|channels|chats|projects"
_SHARES = "use|share|mention|repeat|bring|apply|carry this|that|it|these up|over?"
_ALONE = f"""{joined("this|that|it? is|applies|stays|goes?, only? use|keep this|that|it", _ONLY)},
    keep this|that|it to|in|within this {_ROOM}, keep this|that|it in? here,
    this|that|it stays in this {_ROOM},
    only use this|that|it here, only use this|that|it in this {_ROOM}, this|that|it only applies
    here, this|that|it only applies in|to this {_ROOM}, not for|in any? other _,
    {joined(joined(DO_NOT, _SHARES), _ELSEWHERE)}"""


def without_everywhere(said: Said) -> Said:
    """Only beside the verb or after a comma, since "I cycle everywhere" names no scope."""
    for left, _, right in said.cuts(_EVERYWHERE):
        if (left.equals("remember this|that?") and right.opens("that|:|i|my")) or (
            left.closes("~") and not right
        ):
            return Said.of(f"{left.without(closing='~').text} {right.text}")
    return said


def without_scope(said: Said) -> tuple[Said, str | None]:
    """The sentence less "only in #alpha", and that name: empty for here, None for anywhere."""
    masked = Said(said.source, tuple(w[0] if w[0] == "#" else w for w in said.words), said.spans)
    for left, scope, right in masked.cuts(f"{_ALONE}, {_ONLY}, for|in|within this {_ROOM}"):
        right = right.without(closing="though|tho")
        at_verb = len(left) <= 4 and right.opens("~|:|that|remember")
        if not (at_verb or scope.equals(_ALONE) or (scope.has("just|only|alone") and not right)):
            if scope.has(_ROOM):  # It is part of what is stated, and limits it all the same.
                return said, ""
            continue
        name = scope.text.partition("#")[2].split(" ")[0]
        left, right = left.without(closing=f"{THANKS}, but|and"), right.without("~")
        if not left and right.opens(":") and not right[1:].opens("please? remember"):
            return Said.of(f"remember{right.text}"), name
        return Said.of(f"{left.text} {right.text}").without(f"{COURTESY}, :", THANKS), name
    return said, None
