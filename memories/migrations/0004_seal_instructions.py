"""Gives each agent that has instructions a data key, and seals them with it."""

import os

from django.db import migrations, models
from django.utils import timezone

from memories.sealing.cipher import SECRET_BYTES, DataKey
from memories.sealing.master import ensure_master_key, keyring, master_key


def seal(apps, schema_editor):
    agents = apps.get_model("memories", "Agent").objects
    if not (waiting := list(agents.exclude(instructions="").values_list("pk", flat=True))):
        return
    ensure_master_key()  # A bare `migrate` has not checked it.
    master = keyring()[0]
    for pk in waiting:
        secret, holder, row = os.urandom(SECRET_BYTES), f"memories.agent:{pk}", agents.filter(pk=pk)
        plain = row.get().instructions.encode()
        row.update(
            instructions="",
            sealed_instructions=DataKey(secret).seal(plain, place=f"{holder}:instructions"),
            wrapped_key=master.wrap(secret, holder=holder),
            master_id=master.id,
        )
    apps.get_model("memories", "Heartbeat").objects.update_or_create(
        name="scrub_wanted", defaults={"at": timezone.now()}
    )
    settle(schema_editor.connection)


def unseal(apps, schema_editor):
    for agent in apps.get_model("memories", "Agent").objects.exclude(master_id=""):
        holder = f"memories.agent:{agent.pk}"
        key = DataKey(master_key(agent.master_id).unwrap(bytes(agent.wrapped_key), holder=holder))
        plain = key.open(agent.sealed_instructions, place=f"{holder}:instructions")
        agent.instructions = plain.decode()
        agent.save(update_fields=["instructions"])
    settle(schema_editor.connection)


def settle(connection):
    """PostgreSQL alters no table that has deferred checks waiting."""
    if connection.vendor == "postgresql":
        connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("memories", "0003_erase_in_batches")]

    operations = [
        migrations.AddField(
            "agent", "wrapped_key", models.BinaryField(default=b""), preserve_default=False
        ),
        migrations.AddField(
            "agent",
            "master_id",
            models.CharField(default="", editable=False, max_length=16),
            preserve_default=False,
        ),
        migrations.AddField(
            "agent", "sealed_instructions", models.BinaryField(default=b""), preserve_default=False
        ),
        migrations.RunPython(seal, unseal),
        migrations.RemoveField("agent", "instructions"),
    ]
