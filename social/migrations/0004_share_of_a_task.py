from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("downloads", "0025_move_batches"), ("social", "0003_share_batches")]

    operations = [
        migrations.RemoveConstraint("share", "share_of_one_export"),
        migrations.RemoveField("share", "batch"),
        migrations.AlterField(
            "share",
            "task",
            models.OneToOneField(
                "downloads.downloadtask", models.CASCADE, related_name="share", verbose_name="task"
            ),
        ),
    ]
