"""Gives tasks the columns that batches have, and watches their rows. The next two fill and drop."""

from django.db import migrations, models
from django.db.models import CASCADE, SET_NULL

PURPOSES = [(0, "A file of stored comments"), (1, "A fetch"), (2, "A watch's check")]
SENDERS = [("page", "Page"), ("api", "Api"), ("keyed", "Api With Key"), ("command", "Command")]
NEW_FIELDS = {
    "links": models.JSONField(default=list, verbose_name="links"),
    "fingerprint": models.CharField(default="", editable=False, max_length=64),
    "left_out": models.JSONField(default=list, editable=False),
    "newest_videos": models.PositiveIntegerField(
        blank=True, null=True, verbose_name="newest videos"
    ),
    "label": models.CharField(blank=True, max_length=100, verbose_name="name"),
    "title": models.ForeignKey(
        "downloads.listtitle", SET_NULL, editable=False, null=True, related_name="+"
    ),
    "expanded": models.BooleanField(default=False, verbose_name="lists expanded"),
    "cursor": models.JSONField(default=dict, editable=False),
    "unread_lists": models.JSONField(default=list, editable=False),
    "videos_not_listed": models.PositiveIntegerField(default=0, editable=False),
    "purpose": models.PositiveSmallIntegerField(
        choices=PURPOSES, default=1, verbose_name="purpose"
    ),
    "sender": models.CharField(choices=SENDERS, default="page", editable=False, max_length=8),
    "former_number": models.PositiveBigIntegerField(editable=False, null=True, unique=True),
    "batch": models.ForeignKey(
        "downloads.downloadtask",
        CASCADE,
        db_index=False,
        editable=False,
        null=True,
        related_name="tasks",
    ),
    "position": models.PositiveBigIntegerField(default=0, editable=False),
    "out_of_time": models.BooleanField(default=False, editable=False),
    "fetched_at": models.DateTimeField(editable=False, null=True),
}


class Migration(migrations.Migration):
    dependencies = [("downloads", "0023_title_of_first_link")]

    operations = [
        *(migrations.AddField("downloadtask", name, field) for name, field in NEW_FIELDS.items()),
        migrations.AlterField(
            "downloadtask",
            "video",
            models.ForeignKey(
                "downloads.video", CASCADE, null=True, related_name="tasks", verbose_name="video"
            ),
        ),
        migrations.AddIndex(
            "downloadtask", models.Index(fields=["batch", "status"], name="task_by_batch")
        ),
        migrations.AddField(
            "watch",
            "task",
            models.OneToOneField(
                "downloads.downloadtask", CASCADE, editable=False, null=True, related_name="watch"
            ),
        ),
        migrations.CreateModel(
            name="WatchedVideo",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("watch", models.ForeignKey("downloads.watch", CASCADE, related_name="videos")),
                ("video", models.ForeignKey("downloads.video", CASCADE, related_name="+")),
                (
                    "task",
                    models.OneToOneField("downloads.downloadtask", CASCADE, related_name="watched"),
                ),
                (
                    "earlier",
                    models.ForeignKey("downloads.snapshot", SET_NULL, null=True, related_name="+"),
                ),
                ("takes_partial", models.BooleanField(default=False)),
            ],
            options={"default_permissions": ()},
        ),
    ]
