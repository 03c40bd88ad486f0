from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('sessions_app', '0010_senders_offset'),
    ]

    operations = [
        migrations.AddField(
            model_name='message',
            name='imported',
            field=models.BooleanField(default=False, help_text='What it teaches awaits review.'),
        ),
        migrations.AlterField(
            model_name='message',
            name='learning',
            field=models.CharField(choices=[('none', 'Nothing to learn from'), ('held', 'Waits for a request to learn'), ('later', 'Imported, and waits behind new messages'), ('waiting', 'Waits for the worker'), ('done', 'Learned from')], default='none', max_length=16),
        ),
    ]
