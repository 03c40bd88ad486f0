"""Forget where I live. It cannot be undone, so whatever is not sure is asked."""

from collections.abc import Sequence
from dataclasses import replace

from memories.actions.forget import forget_many, wordings
from memories.actions.forget_versions import forget_versions
from memories.actions.revise import go_back, revise
from memories.models import Memory, Origin
from memories.models.memory import folded
from sessions_app.actions.commands.asking import MOST_OFFERED, ask, may_quote, text_of
from sessions_app.actions.commands.finding import find
from sessions_app.actions.commands.request import Choice, Outcome, Request, bullets, quote
from sessions_app.actions.commands.unlearned import forget_unlearned
from sessions_app.actions.forgetting.withhold import withhold
from sessions_app.language.commands.answers import is_exercise
from sessions_app.language.commands.command import Command
from sessions_app.language.commands.facts import parts_of
from sessions_app.language.targets import fit, is_personal, means_all, separate
from sessions_app.learning.lateness import known_before, said_after
from sessions_app.models import TracedMemory

MOST_TARGETS = 20


def forget(request: Request, command: Command) -> Outcome | None:
    found = find(request, command, "forget")
    if command.spared and found:
        found = [choice for choice in found if not fit(command.spared, text_of(choice))]
        if not found:
            return _nothing_changed()
    targets = [command.target] if found else separate(command.target)[:MOST_TARGETS]
    if len(targets) > 1:
        each = [forget(request, replace(command, target=target)) for target in targets]
        outcomes = sorted(filter(None, each), key=lambda outcome: bool(outcome.choices))
        return Outcome.join(outcomes) if outcomes else None
    certain = command.certain and not is_exercise(request.last_reply)
    # What is spared may be put in other words than its memory, and so be among those found.
    certain &= not (command.spared and means_all(command.target))
    if not found:
        return forget_unlearned(request, command.target) if certain else None
    timely = [c for c in found if c.memory and not said_after(request.message, c.memory)]
    if not timely:
        reply = "I didn't forget that, because I was told it after this message was sent."
        return Outcome("refused", reply) if command.certain else None
    choices = [_only_the_mistake(choice, command) for choice in timely]
    sure, every = [choice for choice in choices if choice.sure], means_all(command.target)
    # "My address" is where I live, though an email address is known too.
    is_plain = len(sure) == 1 and not every and command.target.casefold().startswith("my ")
    is_whole = sure == choices and len(sure) <= (MOST_OFFERED if every else 1)
    if certain and (is_plain or is_whole):
        return erase(request, sure)
    return ask(request, choices, together=every)


def erase(request: Request, choices: Sequence[Choice]) -> Outcome:
    memories = [choice.memory for choice in choices if choice.memory]
    texts = [text_of(choice) for choice in choices]
    shown = [quote(text_of(choice)) for choice in choices if may_quote(request, choice)]
    was_said = any(memory.sources.exists() for memory in memories)
    kept = [rest for choice in choices if (rest := _erase_one(request, choice))]
    withhold([request.message])
    lines = ["Done. I've forgotten that."]
    if shown:
        listed = f" {shown[0]}" if len(shown) == 1 else f"\n{bullets(shown[:MOST_OFFERED])}"
        more = f"\nAnd {len(shown) - MOST_OFFERED} more." if len(shown) > MOST_OFFERED else ""
        lines = [f"Done. I've forgotten:{listed}{more}"]
    lines += [f"I still know: {quote(memory.text)}" for memory in kept if request.may_show(memory)]
    lines.append("The message it came from stays in the channel's history." if was_said else "")
    return Outcome("forget", "\n".join(filter(None, lines)), memories, gone=texts)


def ask_about_everything(command: Command) -> Outcome:
    if command.spared:
        return _nothing_changed()
    reply = (
        "That erases all I remember for you, for good. To go ahead, say “Yes, forget everything”."
    )
    return Outcome("clarify", reply, choices=[Choice("forget_all")])


def erase_everything(request: Request) -> Outcome:
    notebook = request.notebook
    memories = known_before(request.message, notebook)
    texts = list(wordings(memories))
    count = forget_many(actor=request.actor, notebook=notebook, memories=memories)
    reply = f"Done. I've forgotten everything: {count} in all."
    if notebook.memories.exists():
        reply += " I kept what I was told after this message was sent."
    return Outcome("forget", reply, gone=texts)


def _nothing_changed() -> Outcome:
    reply = "I changed nothing, so as not to lose what you want kept. Name each thing to forget."
    return Outcome("clarify", reply)


def _only_the_mistake(choice: Choice, command: Command) -> Choice:
    """ "Forget Fang, that was a game" leaves the name that the dog had before."""
    names_a_value = not is_personal(command.target) and choice.memory and not choice.memory.key
    if not (command.mistaken or names_a_value) or choice.parts or choice.versions:
        return choice
    earlier = choice.memory.revisions.last() if choice.memory else None
    if earlier is None or fit(command.target, earlier.text):
        return choice
    return replace(choice, action="revert", sure=choice.sure and command.mistaken)


def _erase_one(request: Request, choice: Choice) -> Memory | None:
    """Return what is left of the memory."""
    actor, notebook, memory = request.actor, request.notebook, choice.memory
    assert memory
    if choice.action == "forget" and not (choice.parts or choice.versions):
        twins = known_before(request.message, notebook).filter(text_digest=memory.text_digest)
        forget_many(actor=actor, notebook=notebook, memories=twins)
        return None
    versions, texts = list(choice.versions), []
    if choice.parts:
        parts = parts_of(memory.text, lists=True)
        texts = [parts[at] for at in choice.parts]
        rest = ". ".join(part for part in parts if part not in texts)
        versions = list(range(1, memory.version + 1))
        memory = revise(actor=actor, memory=memory, text=rest, origin=Origin.COMMAND)
    elif choice.action == "revert":
        wrong, memory = folded(memory.text), go_back(actor=actor, memory=memory)
        versions = [r.version for r in memory.revisions.all() if folded(r.text) == wrong]
    forget_versions(actor=actor, memory=memory, versions=versions, texts=texts)
    TracedMemory.objects.filter(memory=memory, version__in=versions).delete()
    return memory
