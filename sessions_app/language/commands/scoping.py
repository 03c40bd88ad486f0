"""Words that keep a memory to one channel, wherever in a message they stand."""

from .grammar import Said

_ONLY = "but? just|only <here>, <here> only|alone, for|in|within this <room>"
# These are a whole sentence or clause.
_ALONE = """this|that|it? is|applies|stays|goes? but? just|only <here>, not for|in any? other _,
    this|that|it? is|applies|stays|goes? <here> only|alone, this|that|it only applies <here>,
    this|that|it stays in this <room>, keep this|that|it but? just|only? <here> only|alone?,
    only use this|that|it <here> alone?, only? use this|that|it but? just|only <here>,
    use this|that|it <here> only|alone,
    <do_not> <share> anywhere? else|elsewhere, <do_not> <share> outside of? <here>,
    <do_not> <share> in|to|with any|the? other|another _"""


def without_everywhere(said: Said) -> Said:
    """Only beside the verb or after a comma, since "I cycle everywhere" names no scope."""
    for left, _, right in said.cuts("<everywhere>"):
        at_verb = left.equals("remember this|that?") and right.opens("that|:|i|my")
        if at_verb or (left.closes("~") and not right):
            return Said.of(f"{left.without(closing='~').text} {right.text}")
    return said


def without_scope(said: Said) -> tuple[Said, str | None]:
    """The sentence less "only in #alpha", and that name: empty for here, None for anywhere."""
    masked = Said(said.source, tuple(w[0] if w[0] == "#" else w for w in said.words), said.spans)
    for left, scope, right in masked.cuts(f"{_ALONE}, {_ONLY}"):
        right = right.without(closing="though|tho")
        at_verb = len(left) <= 4 and right.opens("~|:|that|remember")
        if not (at_verb or scope.equals(_ALONE)):
            if scope.has("<room>"):  # It is part of what is stated, and limits it all the same.
                return said, ""
            continue
        name = scope.text.partition("#")[2].split(" ")[0]
        left, right = left.without(closing="<thanks>|but|and"), right.without("~")
        if not left and right.opens(":") and not right[1:].opens("please? remember"):
            return Said.of(f"remember{right.text}"), name
        return Said.of(f"{left.text} {right.text}").without("<courtesy>|:", "<thanks>"), name
    return said, None
