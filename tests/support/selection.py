"""Helps `-m` to pick tests."""

import re

import pytest

WHOLE_FILE = re.compile(r"^pytestmark = \[?\s*pytest\.mark\.(\w+)", re.MULTILINE)


def pytest_ignore_collect(collection_path, config):
    """A file whose every test is left out is not imported: agent frameworks take seconds to."""
    wanted = config.option.markexpr
    if not collection_path.match("test_*.py") or " or " in wanted or "(" in wanted:
        return None
    marked = WHOLE_FILE.search(collection_path.read_text(encoding="utf-8"))
    return True if marked and f"not {marked[1]}" in wanted.split(" and ") else None


def pytest_itemcollected(item):
    if "django_db_setup" in item.fixturenames or item.get_closest_marker("django_db"):
        item.add_marker(pytest.mark.database)
