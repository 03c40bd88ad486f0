"""Lets a memory expire, or reach every end user."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0007_digests_of_revisions"),
    ]

    operations = [
        migrations.AddField(
            model_name="memory",
            name="expires_at",
            field=models.DateTimeField(
                blank=True, help_text="From then on, it reaches no prompt and no search.", null=True
            ),
        ),
        migrations.AddField(
            model_name="memory",
            name="for_end_users",
            field=models.BooleanField(
                default=False,
                help_text="Every end user of this agent recalls it, and none can change it.",
            ),
        ),
        migrations.AlterField(
            model_name="memory",
            name="reason",
            field=models.CharField(
                blank=True,
                choices=[
                    ("review", "This agent's learning is reviewed"),
                    ("doubtful", "It may not be a lasting fact"),
                    ("order_like", "A tool's output reads like orders"),
                    ("evicted", "Evicted to make room"),
                    ("stale", "Unused for too long"),
                    ("expired", "Past its expiry"),
                ],
                max_length=16,
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("expires_at__isnull", False)),
                fields=["expires_at"],
                name="expiring",
            ),
        ),
        migrations.AddIndex(
            model_name="memory",
            index=models.Index(
                condition=models.Q(("for_end_users", True)), fields=["notebook"], name="published"
            ),
        ),
    ]
