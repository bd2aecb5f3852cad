"""SQLite gives a row its added columns only when it is next written.

Erasing relies on updates that keep a row's size, so every row gets them now. That moves rows and
leaves copies, which VACUUM removes.
"""

from typing import Any

from django.db import migrations


def widen(apps: Any, schema_editor: Any) -> None:
    comments = apps.get_model("downloads", "Comment").objects
    if schema_editor.connection.vendor == "sqlite" and comments.filter(read_at=None).update(
        read_at=None
    ):
        schema_editor.execute("VACUUM")
        schema_editor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


class Migration(migrations.Migration):
    atomic = False  # VACUUM cannot run in a transaction.

    dependencies = [("downloads", "0011_refresh_and_watch")]

    operations = [migrations.RunPython(widen, migrations.RunPython.noop)]
