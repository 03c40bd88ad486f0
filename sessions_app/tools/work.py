"""Tools on the agent's work: its files, its task note, and its other sessions."""

from typing import Annotated

from pydantic import Field

from sessions_app.access import sessions_of, siblings_of
from sessions_app.actions import task_notes, workspace
from sessions_app.tools.definition import Binding, Result, by_handle, handle, tool

Path = Annotated[str, Field(description="Such as notes/launch.md.")]


def is_private(binding: Binding) -> bool:
    return not binding.reach.narrow


def has_siblings(binding: Binding) -> bool:
    return binding.session is not None and is_private(binding)


@tool(offered=is_private, read_only=True)
def list_files(binding: Binding) -> Result:
    """List the files in your workspace, which all your sessions share."""
    files = workspace.list_files(binding.notebook)
    return Result("\n".join(f"- {file.path}" for file in files) or "The workspace is empty.")


@tool(offered=is_private, read_only=True)
def read_file(binding: Binding, path: Path) -> Result:
    """Read a file from your workspace, and its version."""
    file = workspace.find_file(binding.notebook, path)
    return Result(f"Version {file.version}:\n{file.text}")


@tool(offered=is_private, destructive=True)
def write_file(
    binding: Binding,
    path: Path,
    text: str,
    version: Annotated[int, Field(description="The version that read_file gave; 0 if new.")] = 0,
) -> Result:
    """Create or replace a file in your workspace, where your other sessions can read it."""
    file, _ = workspace.write_file(
        actor=binding.actor, notebook=binding.notebook, path=path, text=text, version=version
    )
    return Result(f"The file is now at version {file.version}.")


@tool(offered=is_private, destructive=True)
def delete_file(binding: Binding, path: Path) -> Result:
    """Delete a file from your workspace, for good."""
    workspace.delete_file(actor=binding.actor, notebook=binding.notebook, path=path)
    return Result("Deleted.")


@tool(offered=lambda binding: binding.session and binding.reach.by_person, destructive=True)
def write_task(binding: Binding, text: str) -> Result:
    """Replace this session's task note: what you are working on and what is left. It stays in
    your context after older messages have left it. Send an empty text when the task is done."""
    binding.check_on_record()
    task_notes.write_task(
        actor=binding.actor, notebook=binding.notebook, session=binding.here, text=text
    )
    return Result("Noted." if text.strip() else "The task note is cleared.")


@tool(offered=has_siblings, read_only=True)
def list_sessions(binding: Binding) -> Result:
    """List where your latest other sessions are. You cannot read their conversations."""
    siblings = siblings_of(binding.here, binding.reach)
    lines = [f"- session {handle(sibling)}: {sibling.place}" for sibling in siblings]
    return Result("\n".join(lines) or "You have no other session.")


@tool(offered=has_siblings)
def take_over(
    binding: Binding, session: Annotated[str, Field(description="As list_sessions shows it.")]
) -> Result:
    """Move another session's task note to this one. Do it only when a person asks you to."""
    sibling = by_handle(sessions_of(binding.notebook), session, what="session")
    task = task_notes.take_over(
        actor=binding.actor, notebook=binding.notebook, session=binding.here, sibling=sibling
    )
    return Result(f"You have taken over from {sibling.place}. Your task note is now:\n{task}")
