from io import StringIO

import pytest
from django.core.management import call_command


@pytest.fixture
def key_file(settings, tmp_path):
    """The suite's master key, kept in a file as a real installation keeps it."""
    path = tmp_path / "master.key"
    path.write_text(f"{settings.MASTER_KEY}\n")
    path.chmod(0o600)
    settings.MASTER_KEY, settings.MASTER_KEY_FILE = "", path
    return path


@pytest.fixture
def run():
    def run(*arguments):
        output = StringIO()
        call_command(*map(str, arguments), stdout=output)
        return output.getvalue()

    return run
