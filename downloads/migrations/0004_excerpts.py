import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("downloads", "0003_mark_short_copies"),
    ]

    operations = [
        migrations.CreateModel(
            name="Excerpt",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("last_comment", models.BigIntegerField(default=0)),
                ("shortfall", models.CharField(blank=True, max_length=32)),
                ("row_count", models.PositiveIntegerField(null=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.RemoveConstraint(
            model_name="downloadtask",
            name="one_open_fetch",
        ),
        migrations.RemoveField(
            model_name="downloadtask",
            name="open_fetch",
        ),
        migrations.AddField(
            model_name="batch",
            name="source",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="downloads.batch",
            ),
        ),
        migrations.AddField(
            model_name="downloadtask",
            name="source",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="downloads.downloadtask",
            ),
        ),
        migrations.AddField(
            model_name="snapshot",
            name="last_comment",
            field=models.BigIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="excerpt",
            name="batch",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="excerpts",
                to="downloads.batch",
            ),
        ),
        migrations.AddField(
            model_name="excerpt",
            name="snapshot",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="excerpts",
                to="downloads.snapshot",
            ),
        ),
        migrations.AddField(
            model_name="excerpt",
            name="task",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="excerpts",
                to="downloads.downloadtask",
            ),
        ),
        migrations.AddField(
            model_name="excerpt",
            name="video",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="downloads.video"
            ),
        ),
        migrations.AddConstraint(
            model_name="excerpt",
            constraint=models.CheckConstraint(
                condition=models.Q(
                    models.Q(("batch", None), ("task__isnull", False)),
                    models.Q(("batch__isnull", False), ("task", None)),
                    _connector="OR",
                ),
                name="excerpt_of_one_file",
            ),
        ),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    model_name="batch",
                    name="tasks",
                    field=models.ManyToManyField(
                        related_name="batches",
                        through="downloads.BatchEntry",
                        through_fields=("batch", "task"),
                        to="downloads.downloadtask",
                    ),
                )
            ]
        ),
        migrations.AddField(
            model_name="batchentry",
            name="fallback",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="downloads.downloadtask",
            ),
        ),
        migrations.RenameIndex(model_name="batch", old_name="batch_line", new_name="batch_by_turn"),
        migrations.RenameIndex(
            model_name="downloadtask", old_name="task_line", new_name="task_by_turn"
        ),
    ]
