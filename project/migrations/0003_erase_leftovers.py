"""Earlier versions cached comment text, and left deleted text in SQLite's file."""

from typing import Any

from django.db import migrations


def erase_leftovers(apps: Any, schema_editor: Any) -> None:
    connection = schema_editor.connection
    with connection.cursor() as cursor:
        # Redis drops its entries by itself, within five minutes.
        if "cache" in connection.introspection.table_names(cursor):
            table = connection.ops.quote_name("cache")
            cursor.execute(f"DELETE FROM {table} WHERE cache_key LIKE %s", ["%:comment-summary:%"])
        if connection.vendor == "sqlite":
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


class Migration(migrations.Migration):
    atomic = False  # VACUUM cannot run in a transaction.

    dependencies = [("project", "0002_job_lease")]

    operations = [migrations.RunPython(erase_leftovers, migrations.RunPython.noop)]
