"""Gives each earlier version the digest of its text, by which a replayed message finds it."""

from contextlib import suppress

from django.db import migrations, models

from memories.errors import Unreadable
from memories.models.memory import folded
from memories.sealing.cipher import DataKey
from memories.sealing.master import ensure_master_key, master_key


def fill(apps, schema_editor):
    revisions = apps.get_model("memories", "Revision").objects
    if not revisions.exists():
        return
    ensure_master_key()  # A bare `migrate` has not checked it.
    notebooks = apps.get_model("memories", "Notebook").objects
    for notebook in notebooks.filter(pk__in=revisions.values("memory__notebook")):
        master, holder = master_key(notebook.master_id), f"memories.notebook:{notebook.pk}"
        rows = list(revisions.filter(memory__notebook=notebook).only("sealed_text", "text_digest"))
        for row in rows:
            with suppress(Unreadable):  # `doctor` reports it, and it must not stop the upgrade.
                key = DataKey(master.unwrap(bytes(notebook.wrapped_key), holder=holder))
                text = key.open(row.sealed_text, place=f"memories.revision:{row.pk}:text").decode()
                row.text_digest = key.digest(folded(text), purpose="text")
        revisions.bulk_update(rows, ["text_digest"], batch_size=500)
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()  # Or it would refuse to build the index.


class Migration(migrations.Migration):
    dependencies = [("memories", "0006_recall_history")]

    operations = [
        migrations.AddField(
            "revision",
            "text_digest",
            models.CharField(db_index=True, default="", editable=False, max_length=32),
            preserve_default=False,
        ),
        migrations.RunPython(fill, migrations.RunPython.noop),
    ]
