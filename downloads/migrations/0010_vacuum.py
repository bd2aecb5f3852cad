"""Dropping columns has moved rows in SQLite's file, and left copies that expiry would not reach."""

from typing import Any

from django.db import migrations


def vacuum(apps: Any, schema_editor: Any) -> None:
    if schema_editor.connection.vendor == "sqlite":
        schema_editor.execute("VACUUM")
        schema_editor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


class Migration(migrations.Migration):
    atomic = False  # VACUUM cannot run in a transaction.

    dependencies = [("downloads", "0009_drop_folded_columns")]

    operations = [migrations.RunPython(vacuum, migrations.RunPython.noop)]
