"""The `buzzsite` command: Django's own, with one clear line for failures an operator can mend."""

import atexit
import gc
import os
import sys

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import DatabaseError, OperationalError


def main() -> None:
    # Set outright, since another project's value may be in the shell. --settings still works.
    os.environ["DJANGO_SETTINGS_MODULE"] = "buzzsite.settings"
    os.umask(0o077)  # The database, keys, broker and exports are for this user alone.
    atexit.register(gc.freeze)  # Or a short command spends a tenth of its time on leaving.
    try:
        if sys.argv[1:2] == ["mcp"]:
            return run_bridge()
        if not any(argument.startswith("--settings") for argument in sys.argv):
            load_settings()
        execute_from_command_line(["buzzsite", *sys.argv[1:]])
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # As in `buzzsite export | head`.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except Exception as error:
        explanation = explain(error)
        if explanation is None or "--traceback" in sys.argv:
            raise
        sys.exit(f"buzzsite: {' '.join(explanation.split())}")


def run_bridge() -> None:
    """It only calls a server. Loading the settings would make a data folder and a key for it."""
    from buzzsite.management.commands.mcp import Command

    del os.environ["DJANGO_SETTINGS_MODULE"]
    Command().run_from_argv(["buzzsite", *sys.argv[1:]])


def load_settings() -> None:
    """Left to itself, Django hides a bad setting behind other errors."""
    try:
        settings.INSTALLED_APPS  # noqa: B018
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot use {error.filename}: {error.strerror}. "
            "Set BUZZSITE_DATA_DIR to a folder that this user can write to."
        ) from error
    except (KeyError, ValueError) as error:
        raise ImproperlyConfigured(name_bad_setting(error)) from error


def name_bad_setting(error: Exception) -> str:
    given = {name: value for name, value in os.environ.items() if name.startswith("BUZZSITE_")}
    for name, value in given.items():
        # Python's message often ends with the value that it could not read, never with its name.
        if str(error).endswith((f" {value!r}", f" {value}")):
            return f"{name} cannot be {value!r}: {error}"
    # The message stays out of this one, as it may quote part of a password.
    return f"A URL or a number is malformed in one of these settings: {', '.join(sorted(given))}."


def explain(error: Exception) -> str | None:
    """What to tell the operator, or None for a fault of ours, which deserves its traceback."""
    if isinstance(error, ImproperlyConfigured):
        return str(error)
    if isinstance(error, OperationalError) or type(error) is DatabaseError:
        return (
            f"Cannot use the database: {str(error).rstrip('.')}. "
            "Check BUZZSITE_DATABASE_URL, or BUZZSITE_DATA_DIR if that is not set."
        )
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return None
