from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("downloads", "0012_widen_comments"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.RemoveIndex(
            model_name="batch",
            name="batch_by_turn",
        ),
        migrations.RemoveIndex(
            model_name="downloadtask",
            name="task_by_turn",
        ),
        migrations.AddIndex(
            model_name="batch",
            index=models.Index(
                fields=["status", "user", "for_watch", "-stored_only", "queued_at"],
                name="batch_by_turn",
            ),
        ),
        migrations.AddIndex(
            model_name="downloadtask",
            index=models.Index(
                fields=["status", "user", "for_watch", "-stored_only", "queued_at"],
                name="task_by_turn",
            ),
        ),
        migrations.AddIndex(
            model_name="snapshot",
            index=models.Index(
                fields=["finished_at", "oldest_data_at"], name="snapshot_unfinished_data"
            ),
        ),
    ]
