from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("downloads", "0005_part_requests")]

    operations = [
        migrations.AddConstraint(
            model_name="batchentry",
            constraint=models.UniqueConstraint(fields=("task",), name="task_in_one_batch"),
        ),
        migrations.RemoveConstraint(model_name="batchentry", name="task_once_a_batch"),
    ]
