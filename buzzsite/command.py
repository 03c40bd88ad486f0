"""The `buzzsite` command: Django's own, with one clear line for failures an operator can mend."""

import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import DatabaseError, OperationalError


def main() -> None:
    # Set outright, since another project's value may be in the shell. --settings still works.
    os.environ["DJANGO_SETTINGS_MODULE"] = "buzzsite.settings"
    os.umask(0o077)  # The database, keys, broker and exports are for this user alone.
    try:
        if not any(argument.startswith("--settings") for argument in sys.argv):
            django.setup()  # Left to itself, Django hides a bad setting behind other errors.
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
