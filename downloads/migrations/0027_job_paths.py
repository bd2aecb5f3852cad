"""The queue's jobs have moved, and django-q2 stores a job's path."""

from contextlib import suppress
from typing import Any

from django.core.signing import BadSignature
from django.db import migrations
from django.db.models import Value
from django.db.models.functions import Replace
from django_q.signing import SignedPackage

OLD, NEW = "downloads.queue.jobs.", "downloads.jobs."


def rename(apps: Any, schema_editor: Any) -> None:
    for name in ("Schedule", "Task"):
        rows = apps.get_model("django_q", name).objects.filter(func__startswith=OLD)
        rows.update(func=Replace("func", Value(OLD), Value(NEW)))
    for row in apps.get_model("django_q", "OrmQ").objects.all():
        with suppress(BadSignature):  # It is from before SECRET_KEY changed, and will never run.
            job = SignedPackage.loads(row.payload)
            if str(job["func"]).startswith(OLD):
                row.payload = SignedPackage.dumps(job | {"func": job["func"].replace(OLD, NEW)})
                row.save(update_fields=["payload"])


class Migration(migrations.Migration):
    dependencies = [("django_q", "0018_task_success_index"), ("downloads", "0026_drop_batches")]

    operations = [migrations.RunPython(rename)]
