from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("memories", "0007_digests_of_revisions"),
        ("sessions_app", "0008_off_the_record"),
    ]

    operations = [
        migrations.AddField(
            model_name="message",
            name="chain_mark",
            field=models.CharField(editable=False, max_length=32, null=True),
        ),
        migrations.AddField(
            model_name="message",
            name="names",
            field=models.CharField(default="", editable=False, max_length=32),
        ),
        migrations.AddField(
            model_name="message",
            name="words_mark",
            field=models.CharField(editable=False, max_length=32, null=True),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("words_mark__isnull", False)),
                fields=["words_mark", "received_at"],
                name="turns_by_words_mark",
            ),
        ),
        migrations.AddIndex(
            model_name="message",
            index=models.Index(
                condition=models.Q(("chain_mark__isnull", False)),
                fields=["chain_mark", "received_at"],
                name="turns_by_chain_mark",
            ),
        ),
    ]
