"""Each check yields what it found. None writes, and none prints a user's text or a key."""

import shutil
import sqlite3
from collections.abc import Iterator

from django.conf import settings
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor

from buzzsite.checks import problems
from buzzsite.key_location import key_beside_data
from buzzsite.operations.backups.schema import applied_migrations, unknown_migrations
from buzzsite.operations.doctor.result import Finding, Level, fault, ok, warning
from buzzsite.operations.doctor.stored_data import check_records
from memories.actions.erasure.scrubbing import is_scrub_due
from memories.embedding.embedder import current_embedder
from memories.limits import MIB
from memories.models import Agent, Heartbeat
from memories.sealing.master import MasterKeyError, keyring, master_ids_in_use
from sessions_app.learning import queue
from sessions_app.llm.client import ModelFailure, ask, has_model

LITTLE_SPACE = 200 * MIB
SOUND_SQLITE = (3, 51, 3)


def examine() -> Iterator[Finding]:
    for problem in problems():
        yield (fault if problem.is_serious() else warning)(problem.msg, problem.hint or "")
    try:
        # Each needs those before it to be sound.
        for check in (check_database, check_migrations, check_keys):
            findings = list(check())
            yield from findings
            if any(finding.level == Level.FAULT for finding in findings):
                yield warning("The records and the worker were not checked.", "Start above.")
                break
        else:
            yield from check_records()
            yield from check_worker()
    except Error as error:
        yield fault(
            f"The database cannot be read: {' '.join(str(error).split())}",
            "Check BUZZSITE_DATABASE_URL and that its server runs. If the database is damaged, "
            "move it aside and run buzzsite restore.",
        )
    yield from check_space()
    yield from check_embedder()
    yield from check_language_model()


def check_database() -> Iterator[Finding]:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA quick_check(1)")
            if (verdict := cursor.fetchone()[0]) != "ok":
                text = f"The database file is damaged: {' '.join(verdict.split())}"
                yield fault(text, "Stop the server, move db.sqlite3* aside, and restore a backup.")
                return
    yield ok(f"{connection.display_name} answers: {connection.settings_dict['NAME']}")
    if connection.vendor == "sqlite" and sqlite3.sqlite_version_info < SOUND_SQLITE:
        yield warning(
            f"SQLite {sqlite3.sqlite_version} may lack the fix for the WAL-reset bug, which in "
            "rare cases damages a database that several processes write to.",
            "Keep backups. Use a Python with SQLite 3.51.3 or later, or move to PostgreSQL.",
        )


def check_migrations() -> Iterator[Finding]:
    executor = MigrationExecutor(connection)
    if not (applied := applied_migrations()):
        yield fault(
            "The database is empty.",
            "Run buzzsite serve once, or check BUZZSITE_DATA_DIR and BUZZSITE_DATABASE_URL.",
        )
    elif unknown := unknown_migrations(applied):
        yield fault(f"A later release has applied {unknown[0]}.", "Upgrade Buzzsite on this host.")
    elif plan := executor.migration_plan(executor.loader.graph.leaf_nodes()):
        yield fault(f"Migrations not yet applied: {len(plan)}.", "Start buzzsite serve.")
    else:
        yield ok("Every migration is applied.")


def check_keys() -> Iterator[Finding]:
    needed, path = master_ids_in_use(), settings.MASTER_KEY_FILE
    source = "BUZZSITE_MASTER_KEY" if settings.MASTER_KEY else path
    try:
        current, *old = (key.id for key in keyring())
    except MasterKeyError as error:
        yield fault(str(error), "Use your copy of the key. A new one opens nothing.")
        return
    if missing := needed - {current, *old}:
        yield fault(
            f"Records need the master key {' and '.join(sorted(missing))}, which {source} lacks.",
            "Add it there, on a line of its own, from your copy or from the retired keys.",
        )
        return
    yield ok(f"The master key is {current}, from {source}.")
    if needed - {current}:
        yield warning("Some records still need an older key.", "Run buzzsite rotate_key --rewrap.")
    if not settings.MASTER_KEY and path.stat().st_mode & 0o004:
        yield warning(f"{path} is readable by every user.", f"Run chmod o-rwx {path}")
    if exposure := key_beside_data():
        yield warning(*exposure)
    if is_scrub_due():
        yield warning(
            "Destroyed keys may be in the database's files until the next housekeeping.",
            "Run buzzsite housekeep, or wait an hour.",
        )


def check_worker() -> Iterator[Finding]:
    waiting = queue.waiting()
    start = "Start buzzsite serve. If it is running, check its log and BUZZSITE_BROKER_URL."
    if Heartbeat.is_alive("worker"):
        yield ok("A worker is running.")
    elif count := waiting.count():
        yield fault(f"No worker is running. Messages that wait to be learned from: {count}.", start)
    else:
        yield warning("No worker is running, so there is no learning or housekeeping.", start)
    failing = waiting.exclude(failure="").order_by("failure")
    for code in failing.values_list("failure", flat=True).distinct():
        yield warning(
            f"Messages that failed with {code}: {failing.filter(failure=code).count()}.",
            "See the worker's log for the cause. They are retried by themselves.",
        )


def check_space() -> Iterator[Finding]:
    if (free := shutil.disk_usage(settings.DATA_DIR).free) < LITTLE_SPACE:
        yield warning(f"Only {free // MIB} MiB is free in {settings.DATA_DIR}.", "Free some space.")


def check_embedder() -> Iterator[Finding]:
    model = settings.EMBEDDING_MODEL
    if model.strip().lower() == "none":
        yield ok("Embeddings are off, so recall runs on keywords.")
    elif embedder := current_embedder():
        size = len(embedder.embed_query("a test"))
        yield ok(f"The embedding model {model} gives vectors of {size} numbers.")
    else:
        yield fault(
            f"The embedding model {model} is missing or broken, so recall runs on keywords.",
            "Start buzzsite serve where it can reach huggingface.co, or set "
            "BUZZSITE_EMBEDDING_MODEL to a folder that holds the model, or to none.",
        )


def check_language_model() -> Iterator[Finding]:
    if not has_model():
        yield ok("No language model is set. Memory works without one.")
        return
    try:
        ask(Agent(), "Answer in one word.", "Say OK.")
    except ModelFailure as failure:
        yield fault(
            str(failure),
            "Check BUZZSITE_MODEL_BASE_URL, BUZZSITE_MODEL and BUZZSITE_MODEL_API_KEY.",
        )
    else:
        yield ok("The language model answers.")
