from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("downloads", "0017_outdated_files"),
    ]

    operations = [
        migrations.AddField(
            model_name="downloadtask",
            name="oldest_data_at",
            field=models.DateTimeField(editable=False, null=True),
        ),
    ]
