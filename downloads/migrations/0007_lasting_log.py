"""Lets the admin's log outlive its authors, and puts what staff did in Chinese into English."""

from typing import Any

from django.conf import settings
from django.db import migrations, models
from django.db.models.functions import Concat

ENGLISH = {
    "已取消": "Cancelled",
    "已重试": "Retried",
    "已过期": "Expired",
    "已暂停队列。": "Paused the queue.",
    "已恢复队列。": "Resumed the queue.",
}


class InAdmin(migrations.operations.base.Operation):
    """Applies an operation to Django's admin app, which takes no migrations of ours."""

    def __init__(self, operation: migrations.operations.base.Operation) -> None:
        self.operation = operation

    def state_forwards(self, app_label: str, *args: Any, **kwargs: Any) -> None:
        self.operation.state_forwards("admin", *args, **kwargs)

    def database_forwards(self, app_label: str, *args: Any, **kwargs: Any) -> None:
        self.operation.database_forwards("admin", *args, **kwargs)

    def database_backwards(self, app_label: str, *args: Any, **kwargs: Any) -> None:
        self.operation.database_backwards("admin", *args, **kwargs)

    def describe(self) -> str:
        return self.operation.describe()


def put_into_english(apps: Any, schema_editor: Any) -> None:
    entries = apps.get_model("admin", "LogEntry").objects
    ours = entries.filter(content_type__app_label="downloads")
    for chinese, english in ENGLISH.items():
        ours.filter(change_message=chinese).update(change_message=english)
    for model, name in [("downloadtask", "task "), ("batch", "batch ")]:
        numbered = Concat(models.Value(name), "object_id", output_field=models.TextField())
        ours.filter(content_type__model=model).update(object_repr=numbered)


class Migration(migrations.Migration):
    dependencies = [
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("contenttypes", "0002_remove_content_type_name"),
        ("downloads", "0006_task_in_one_batch"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        InAdmin(
            migrations.AlterField(
                "logentry",
                "user",
                models.ForeignKey(
                    settings.AUTH_USER_MODEL, models.SET_NULL, null=True, verbose_name="user"
                ),
            )
        ),
        InAdmin(
            migrations.AddField(
                "logentry",
                "former_author",
                models.CharField(max_length=150, blank=True, db_default=""),
            )
        ),
        migrations.RunPython(put_into_english, migrations.RunPython.noop),
    ]
