"""Runs calls at the same moment, each in a thread with its own database connection."""

import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from django.db import connection


def together(*calls):
    """Their results, in order. The first failure is raised."""
    start = threading.Barrier(len(calls))

    def run(call):
        start.wait()
        try:
            return call()
        finally:
            connection.close()

    connection.close()  # PostgreSQL's pool then has one for each of sixteen threads.
    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def each_together(call, items):
    return together(*(partial(call, item) for item in items))
