"""Puts a choice to the person, when a command is not sure enough to act."""

from collections.abc import Sequence

from sessions_app.actions.commands.request import Choice, Outcome, Request, bullets, quote
from sessions_app.language.commands.facts import parts_of

MOST_OFFERED = 5


def ask(
    request: Request, choices: Sequence[Choice], *, lead: str = "", together: bool = False
) -> Outcome:
    shown = [choice for choice in choices if may_quote(request, choice)]
    if not shown:
        return Outcome("clarify", "I changed nothing. Ask me in private, where I can show you.")
    # Oldest first, so that "the first one" is the same in the list and in the conversation.
    shown.sort(key=lambda choice: choice.memory.created_at if choice.memory else 0)
    verb = "update" if shown[0].action in ("update", "undo") else "forget"
    more = len(shown) - MOST_OFFERED
    if not together:
        shown = shown[-MOST_OFFERED:]
    if len(shown) == 1 or together:
        question = f"Should I {verb} {'this' if len(shown) == 1 else 'these'}? Say yes or no."
    else:
        question = f"Which should I {verb}? Say “the first”, a few words of one, “all” or “none”."
    listed = bullets([_describe(choice) for choice in shown[:MOST_OFFERED]])
    rest = f"\nAnd {more} more." if more > 0 and together else ""
    memories = [choice.memory for choice in shown if choice.memory]
    return Outcome(
        "clarify", f"{lead} {question}\n{listed}{rest}".strip(), memories, shown, together
    )


def text_of(choice: Choice) -> str:
    """The words that it would erase or change."""
    if choice.memory is None:
        return ""
    if choice.versions:
        earlier = choice.memory.revisions.filter(version__in=choice.versions)
        return " ".join(dict.fromkeys(revision.text for revision in earlier))
    parts = parts_of(choice.memory.text, lists=choice.action == "forget")
    return ". ".join(parts[at] for at in choice.parts) or choice.memory.text


def may_quote(request: Request, choice: Choice) -> bool:
    """What was said in a room can be asked about in one. An earlier version may not have been."""
    if choice.memory is None or not request.showable.narrow:
        return True
    is_open = choice.memory.said_openly and not request.notebook.agent.share_only_marked
    return not choice.versions and (is_open or request.may_show(choice.memory))


def _describe(choice: Choice) -> str:
    text = quote(text_of(choice))
    if choice.parts and choice.memory:
        return f"{text} (Only this part of: {quote(choice.memory.text)})"
    if choice.action in ("revert", "undo"):
        return f"{text} (I would go back to what it said before.)"
    return f"{text} (An earlier version.)" if choice.versions else text
