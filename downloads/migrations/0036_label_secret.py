"""Makes the key that labels are stored under, and deletes the blocks, which lack their hashes.

`migrate` ends by packing the blocks anew.
"""

import secrets
from typing import Any

from django.db import migrations


def make_secret(apps: Any, schema_editor: Any) -> None:
    secret = {"value": secrets.token_hex(32)}
    apps.get_model("downloads", "LabelSecret").objects.get_or_create(pk=1, defaults=secret)
    deleted, _ = apps.get_model("downloads", "Block").objects.all().delete()
    if deleted and schema_editor.connection.vendor == "sqlite":
        # Deleting has left copies in SQLite's file, which expiry would not reach.
        schema_editor.execute("VACUUM")
        schema_editor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


class Migration(migrations.Migration):
    atomic = False  # VACUUM cannot run in a transaction.

    dependencies = [("downloads", "0035_labels")]

    operations = [migrations.RunPython(make_secret)]
