"""Deletes the blocks, which now tell repeats and links. `migrate` ends by packing them anew."""

from typing import Any

from django.db import migrations


def delete_blocks(apps: Any, schema_editor: Any) -> None:
    """An upgrade from a release has none left by now, and need not rewrite its file again."""
    deleted, _ = apps.get_model("downloads", "Block").objects.all().delete()
    if deleted and schema_editor.connection.vendor == "sqlite":
        # Deleting has left copies in SQLite's file, which expiry would not reach.
        schema_editor.execute("VACUUM")
        schema_editor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


class Migration(migrations.Migration):
    atomic = False  # VACUUM cannot run in a transaction.

    dependencies = [("downloads", "0032_summaries")]

    operations = [migrations.RunPython(delete_blocks)]
