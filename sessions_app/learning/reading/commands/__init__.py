"""Commands in plain speech: remember, list, update and forget."""

from .command import Command
from .parsing import parse_command, split_commands

__all__ = ["Command", "parse_command", "split_commands"]
