"""The tables as a list of migrations left them, which may be older than this release's."""

from collections.abc import Collection

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from buzzsite.operations.backups.format import BackupError


def applied_migrations() -> list[str]:
    return sorted(".".join(key) for key in MigrationRecorder(connection).applied_migrations())


def unknown_migrations(migrations: Collection[str]) -> list[str]:
    known = {".".join(key) for key in MigrationLoader(None).graph.nodes}
    return sorted(set(migrations) - known)


def models_at(migrations: Collection[str]) -> dict[str, type[Model]]:
    if unknown := unknown_migrations(migrations):
        raise BackupError(
            f"The data is from a later release, with the migration {unknown[0]}. "
            "Upgrade Buzzsite first."
        )
    loader = MigrationLoader(None)
    state = loader.project_state([key for key in loader.graph.nodes if ".".join(key) in migrations])
    models = state.apps.get_models(include_auto_created=True)
    return {model._meta.label_lower: model for model in models}


def create_tables(migrations: Collection[str]) -> None:
    executor = MigrationExecutor(connection)
    latest = executor.loader.graph.leaf_nodes()
    plan = [step for step in executor.migration_plan(latest) if str(step[0]) in migrations]
    executor.migrate(latest, plan=plan)
