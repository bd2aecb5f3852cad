import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("downloads", "0007_batches_as_one"),
        ("social", "0002_count_active_people"),
    ]

    operations = [
        migrations.AddField(
            model_name="share",
            name="batch",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="share",
                to="downloads.batch",
                verbose_name="batch",
            ),
        ),
        migrations.AlterField(
            model_name="share",
            name="task",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="share",
                to="downloads.downloadtask",
                verbose_name="task",
            ),
        ),
        migrations.AddConstraint(
            model_name="share",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("batch", None), ("task__isnull", False)),
                    models.Q(("batch__isnull", False), ("task", None)),
                    _connector="OR",
                ),
                name="share_of_one_export",
            ),
        ),
    ]
