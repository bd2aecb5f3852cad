"""Makes room for searches, for choosing among videos, and for more of their details."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("downloads", "0028_units_of_downloads"),
    ]

    operations = [
        migrations.AddField(
            model_name="downloadtask",
            name="chosen",
            field=models.JSONField(default=list, editable=False),
        ),
        migrations.AddField(
            model_name="downloadtask",
            name="stored_searches",
            field=models.JSONField(default=dict, editable=False),
        ),
        migrations.AddField(
            model_name="downloadtask",
            name="stored_video_scope",
            field=models.JSONField(default=dict, editable=False),
        ),
        migrations.AddField(
            model_name="downloadtask",
            name="unticked",
            field=models.JSONField(default=list, editable=False),
        ),
        migrations.AddField(
            model_name="quotause",
            name="searches",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="quotause",
            name="watch_searches",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="video",
            name="length_seconds",
            field=models.PositiveIntegerField(
                blank=True, null=True, verbose_name="length in seconds"
            ),
        ),
        migrations.AlterField(
            model_name="downloadtask",
            name="purpose",
            field=models.PositiveSmallIntegerField(
                choices=[
                    (0, "A file of stored comments"),
                    (1, "A list of videos to choose from"),
                    (2, "A fetch"),
                    (3, "A watch's check"),
                ],
                default=2,
                verbose_name="purpose",
            ),
        ),
        migrations.CreateModel(
            name="Description",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("tags", models.TextField()),
                (
                    "video",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="downloads.video",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
    ]
