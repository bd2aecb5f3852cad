"""Deletes the blocks, which now tell repeats and links. `migrate` ends by packing them anew."""

from importlib import import_module

from django.db import migrations

delete_blocks = import_module("downloads.migrations.0021_pack_emoji").delete_blocks


class Migration(migrations.Migration):
    atomic = False  # VACUUM cannot run in a transaction.

    dependencies = [("downloads", "0032_summaries")]

    operations = [migrations.RunPython(delete_blocks)]
