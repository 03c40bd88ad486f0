"""`--strict-skips` fails a run that left tests out for want of something that CI installs."""

import re

import pytest

# The other database's tests, the opt-in ones, and what some machines cannot have.
EXPECTED = re.compile(
    r"SQLite|TEST_MODEL_BASE_URL|mount a tmpfs|could not be downloaded|(MongoDB|Firestore) is not"
)


def pytest_addoption(parser):
    parser.addoption("--strict-skips", action="store_true", help="fail on an unexpected skip")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if not (session.config.getoption("--strict-skips") and reporter):
        return
    for report in reporter.stats.get("skipped", []):
        reason = report.longrepr[2]
        if not EXPECTED.search(reason):
            reporter.write_line(f"Unexpected skip of {report.nodeid}: {reason}", red=True)
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
