from typing import Any

import django.db.models.deletion
from django.db import migrations, models


def keep_filters_as_they_were(apps: Any, schema_editor: Any) -> None:
    """Read by part of a name, or without accents, they would open more of a share."""
    for kind in ("DownloadTask", "Batch"):
        works = apps.get_model("downloads", kind).objects
        filtered = works.filter(task_conditions__has_any_keys=["filters", "fixed_filters"])
        for pk, conditions in list(filtered.values_list("pk", "task_conditions")):
            fixed = conditions.get("fixed_filters")
            for filters in [conditions.get("filters"), *(fixed if isinstance(fixed, list) else [])]:
                if isinstance(filters, dict) and filters.keys() & {"author", "search"}:
                    filters["exact_spelling"] = True
                    if filters.get("author"):
                        filters["author"] = f'"{filters["author"]}"'
                    works.filter(pk=pk).update(task_conditions=conditions)


class Migration(migrations.Migration):
    dependencies = [
        ("downloads", "0006_task_in_one_batch"),
    ]

    operations = [
        migrations.CreateModel(
            name="ListTitle",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.CharField(max_length=255)),
                ("read_at", models.DateTimeField(db_index=True)),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="batch",
            name="label",
            field=models.CharField(blank=True, max_length=100, verbose_name="name"),
        ),
        migrations.AddField(
            model_name="batch",
            name="slot",
            field=models.BigIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="downloadtask",
            name="slot",
            field=models.BigIntegerField(default=0, editable=False),
        ),
        migrations.AddField(
            model_name="video",
            name="published_at",
            field=models.DateTimeField(blank=True, null=True, verbose_name="published"),
        ),
        migrations.AddField(
            model_name="video",
            name="view_count",
            field=models.PositiveBigIntegerField(blank=True, null=True, verbose_name="views"),
        ),
        migrations.CreateModel(
            name="Block",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("data", models.BinaryField()),
                (
                    "snapshot",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="blocks",
                        to="downloads.snapshot",
                    ),
                ),
            ],
            options={
                "default_permissions": (),
            },
        ),
        migrations.AddField(
            model_name="batch",
            name="title",
            field=models.ForeignKey(
                editable=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="downloads.listtitle",
            ),
        ),
        migrations.RunPython(keep_filters_as_they_were),
    ]
