from django.conf import settings
from django.db import migrations, models
from django.db.models import CASCADE

TASK = "downloads.downloadtask"


class Migration(migrations.Migration):
    dependencies = [("downloads", "0025_move_batches"), ("social", "0004_share_of_a_task")]

    operations = [
        migrations.RemoveConstraint("excerpt", "excerpt_of_one_file"),
        *(migrations.RemoveField(each, "batch") for each in ("excerpt", "submission", "watch")),
        migrations.AlterField(
            "excerpt", "task", models.ForeignKey(TASK, CASCADE, related_name="excerpts")
        ),
        migrations.RemoveField("submission", "user"),
        migrations.AlterField(
            "submission", "task", models.ForeignKey(TASK, CASCADE, related_name="+")
        ),
        migrations.AlterField("submission", "key", models.CharField(db_index=True, max_length=64)),
        migrations.AlterField(
            "watch",
            "task",
            models.OneToOneField(TASK, CASCADE, editable=False, related_name="watch"),
        ),
        migrations.RemoveField("batch", "tasks"),
        migrations.DeleteModel("BatchEntry"),
        migrations.DeleteModel("Batch"),
        migrations.RemoveIndex("downloadtask", "task_by_turn"),
        migrations.RemoveField("downloadtask", "for_watch"),
        migrations.RemoveField("downloadtask", "stored_only"),
        migrations.AlterField(
            "downloadtask", "fingerprint", models.CharField(editable=False, max_length=64)
        ),
        migrations.AddIndex(
            "downloadtask",
            models.Index(fields=["status", "user", "purpose", "queued_at"], name="task_by_turn"),
        ),
        migrations.AddIndex(
            "downloadtask",
            models.Index(fields=["user", "batch", "task_create_time"], name="task_by_owner"),
        ),
        migrations.AddIndex(
            "downloadtask",
            models.Index(fields=["fingerprint", "user", "purpose"], name="task_by_links"),
        ),
        migrations.AlterField(
            "downloadtask",
            "user",
            models.ForeignKey(
                settings.AUTH_USER_MODEL, CASCADE, db_index=False, verbose_name="person"
            ),
        ),
    ]
