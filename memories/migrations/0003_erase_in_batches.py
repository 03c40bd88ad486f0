from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0002_who_is_listening"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="notebook",
            name="one_notebook",
        ),
        migrations.AddField(
            model_name="activity",
            name="by_name",
            field=models.CharField(
                blank=True,
                help_text="The staff member's name, once their account is gone.",
                max_length=150,
            ),
        ),
        migrations.AddField(
            model_name="channel",
            name="blanking",
            field=models.TextField(blank=True, default="", editable=False),
        ),
        migrations.AddField(
            model_name="channel",
            name="erased_at",
            field=models.DateTimeField(blank=True, editable=False, null=True),
        ),
        migrations.AddField(
            model_name="notebook",
            name="erased_at",
            field=models.DateTimeField(blank=True, editable=False, null=True),
        ),
        migrations.AddField(
            model_name="owner",
            name="erased_at",
            field=models.DateTimeField(blank=True, db_index=True, editable=False, null=True),
        ),
        migrations.AddIndex(
            model_name="channel",
            index=models.Index(
                condition=models.Q(("erased_at__isnull", False)),
                fields=["erased_at"],
                name="erased_channels",
            ),
        ),
        migrations.AddIndex(
            model_name="channel",
            index=models.Index(
                condition=models.Q(("blanking__gt", "")), fields=["id"], name="blanking_channels"
            ),
        ),
        migrations.AddIndex(
            model_name="notebook",
            index=models.Index(
                condition=models.Q(("erased_at__isnull", False)),
                fields=["erased_at"],
                name="erased_notebooks",
            ),
        ),
        migrations.AddConstraint(
            model_name="notebook",
            constraint=models.UniqueConstraint(
                condition=models.Q(("erased_at", None)),
                fields=("agent", "account"),
                name="one_notebook",
            ),
        ),
    ]
