import django.db.models.deletion
from django.db import migrations, models

from memories.sealing.cipher import DataKey
from memories.sealing.master import master_key


def seal_empty(apps, schema_editor):
    """An agent that has a key must have every sealed setting sealed with it."""
    for agent in apps.get_model("memories", "Agent").objects.exclude(master_id=""):
        holder = f"memories.agent:{agent.pk}"
        key = DataKey(master_key(agent.master_id).unwrap(bytes(agent.wrapped_key), holder=holder))
        agent.sealed_learning_instructions = key.seal(b"", place=f"{holder}:learning_instructions")
        agent.save(update_fields=["sealed_learning_instructions"])
    if schema_editor.connection.vendor == "postgresql":
        schema_editor.connection.check_constraints()  # Or it builds no index afterwards.


class Migration(migrations.Migration):

    dependencies = [
        ('memories', '0008_expiry_and_end_users'),
    ]

    operations = [
        migrations.AddField(
            model_name='agent',
            name='learn_scope',
            field=models.CharField(choices=[('global', 'Every conversation'), ('channel', 'Only the channel where it was said')], default='global', help_text='Where what it learns applies. Choose the channel if each is a project.', max_length=16),
        ),
        migrations.AddField(
            model_name='agent',
            name='sealed_learning_instructions',
            field=models.BinaryField(default=b''),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name='memory',
            name='outdated_by',
            field=models.ForeignKey(blank=True, db_index=False, null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='outdates', to='memories.memory'),
        ),
        migrations.AlterField(
            model_name='activity',
            name='verb',
            field=models.CharField(choices=[('saved', 'Saved a memory'), ('learned', 'Learned a memory'), ('proposed', 'Held a memory for review'), ('revised', 'Revised a memory'), ('confirmed', 'Confirmed a memory'), ('outdated', 'Marked a memory as probably outdated'), ('still_true', "Cleared a memory's outdated mark"), ('withdrew', 'Withdrew what an edited message taught'), ('restored', 'Restored a memory'), ('evicted', 'Evicted a memory'), ('archived', 'Archived a memory'), ('forgot', 'Forgot a memory'), ('erased', 'Erased memories'), ('rejected', "Rejected a model's proposal"), ('failed', 'Failed to learn from a message'), ('imported', 'Imported memories'), ('exported', 'Exported memories'), ('read', "Read the owner's text"), ('wrote_core', 'Wrote core'), ('wrote_canvas', 'Wrote a canvas'), ('wrote_file', 'Wrote a file'), ('deleted_file', 'Deleted a file'), ('wrote_task', 'Wrote a task note'), ('took_over', "Took over another session's task"), ('reset_session', 'Started a new chat'), ('redacted', 'Redacted messages'), ('created_agent', 'Created an agent'), ('configured_agent', "Changed an agent's settings"), ('retired_agent', 'Retired an agent'), ('created_channel', 'Created a channel'), ('changed_members', "Changed a channel's members"), ('deleted_channel', 'Deleted a channel'), ('issued_token', 'Issued a token'), ('revoked_token', 'Revoked a token'), ('erased_user', 'Erased an end user'), ('configured_owner', "Changed the account's settings")], max_length=32),
        ),
        migrations.AlterField(
            model_name='memory',
            name='reason',
            field=models.CharField(blank=True, choices=[('review', "This agent's learning is reviewed"), ('doubtful', 'It may not be a lasting fact'), ('order_like', "A tool's output reads like orders"), ('evicted', 'Evicted to make room'), ('stale', 'Unused for too long'), ('outdated', 'No longer true'), ('withdrawn', 'Its message was edited'), ('expired', 'Past its expiry')], max_length=16),
        ),
        migrations.AddIndex(
            model_name='memory',
            index=models.Index(condition=models.Q(('outdated_by__isnull', False)), fields=['outdated_by'], name='outdated'),
        ),
        migrations.RunPython(seal_empty, migrations.RunPython.noop),
    ]
