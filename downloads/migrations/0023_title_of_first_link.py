from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("downloads", "0022_watch_outcomes"),
    ]

    operations = [
        migrations.AddField(
            model_name="listtitle",
            name="is_of_first_link",
            field=models.BooleanField(default=False),
        ),
    ]
