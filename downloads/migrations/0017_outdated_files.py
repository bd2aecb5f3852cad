import json
from typing import Any

from django.db import migrations, models
from django.utils import timezone


def mark_files_with_pseudonyms(apps: Any, schema_editor: Any) -> None:
    """They state what was searched for, and keep names outside their own thread."""
    outdated = apps.get_model("downloads", "OutdatedFile")
    for kind in ("DownloadTask", "Batch"):
        works = apps.get_model("downloads", kind).objects.exclude(file="").exclude(file=None)
        names = {
            name
            for name, conditions in works.values_list("file", "task_conditions")
            if '"pseudonyms_of":' in json.dumps(conditions)
        }
        outdated.objects.bulk_create([outdated(name=each) for each in names])
    # Housekeeping writes them again, and need not wait for its hour.
    schedules = apps.get_model("django_q", "Schedule").objects
    schedules.filter(name="cleanup_files").update(next_run=timezone.now())


class Migration(migrations.Migration):
    dependencies = [("django_q", "0018_task_success_index"), ("downloads", "0016_one_address")]

    operations = [
        migrations.CreateModel(
            name="OutdatedFile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=255, unique=True)),
            ],
            options={"default_permissions": ()},
        ),
        migrations.RunPython(mark_files_with_pseudonyms, migrations.RunPython.noop),
    ]
