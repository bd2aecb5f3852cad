from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("downloads", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="batch",
            name="out_of_time",
            field=models.BooleanField(default=False, editable=False),
        ),
        migrations.AddField(
            model_name="batch",
            name="videos_not_listed",
            field=models.PositiveIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="counted_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="threads_gone",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="queuecontrol",
            name="erasing_unfinished",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="queuecontrol",
            name="trouble_since",
            field=models.DateTimeField(null=True),
        ),
        migrations.AlterField(
            model_name="queuecontrol",
            name="fetch_pause",
            field=models.CharField(
                blank=True,
                choices=[
                    ("quota", "Quota"),
                    ("key", "Key"),
                    ("network", "Network"),
                    ("comments", "Comments"),
                    ("disk", "Disk"),
                ],
                max_length=8,
            ),
        ),
    ]
