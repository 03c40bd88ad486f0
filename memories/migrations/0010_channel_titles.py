from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('memories', '0009_outdated_and_learning_settings'),
    ]

    operations = [
        migrations.AddField(
            model_name='channel',
            name='sealed_title',
            field=models.BinaryField(default=b''),
        ),
    ]
