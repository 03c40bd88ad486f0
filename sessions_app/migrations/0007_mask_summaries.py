"""Takes credentials out of the summaries that were written before they were masked."""

from django.db import migrations

from memories.errors import Unreadable
from memories.sealing.cipher import DataKey
from memories.sealing.master import master_key
from memories.text.credentials import mask_credentials


def mask(apps, schema_editor):
    sessions = apps.get_model("sessions_app", "Session").objects
    columns = ("pk", "sealed_summary", "channel", "channel__master_id", "channel__wrapped_key")
    changed = {}
    for pk, sealed, channel, master_id, wrapped in sessions.values_list(*columns).iterator():
        holder, place = f"memories.channel:{channel}", f"sessions_app.session:{pk}:summary"
        try:
            key = DataKey(master_key(master_id).unwrap(bytes(wrapped), holder=holder))
            summary = key.open(sealed, place=place).decode()
        except Unreadable:
            continue  # Doctor names it. It must not stop the upgrade.
        if (masked := mask_credentials(summary)) != summary:
            changed[pk] = key.seal(masked.encode(), place=place)
    for pk, sealed in changed.items():
        sessions.filter(pk=pk).update(sealed_summary=sealed)
    if schema_editor.connection.vendor == "postgresql":
        # A restore migrates in one transaction, and no table with waiting checks can be altered.
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("sessions_app", "0006_sweeps")]

    operations = [migrations.RunPython(mask, migrations.RunPython.noop)]
