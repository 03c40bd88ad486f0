"""Run a command with a PostgreSQL and a Redis of its own, named where tests/settings.py looks."""

import os
import subprocess
import sys

from tests.support.services import Postgres, Redis


class HastyPostgres(Postgres):
    """Its data is thrown away, so it need not wait for the disk."""

    def command(self):
        return [*super().command(), "-c", "fsync=off", "-c", "full_page_writes=off"]


with HastyPostgres() as postgres, Redis() as redis:
    urls = {"TEST_DATABASE_URL": postgres.url, "TEST_BROKER_URL": redis.url}
    sys.exit(subprocess.call(sys.argv[1:], env={**os.environ, **urls}))
