"""Commands in plain speech: remember, list, update and forget."""

from .command import Command
from .parsing import parse_command

__all__ = ["Command", "parse_command"]
