"""Packs the blocks anew, since folding keeps emoji apart. It can be stopped and run again."""

from importlib import import_module
from typing import Any

from django.db import migrations


def drop_blocks(apps: Any, schema_editor: Any) -> None:
    apps.get_model("downloads", "Block").objects.all().delete()


class Migration(migrations.Migration):
    atomic = False

    dependencies = [("downloads", "0020_whole_words")]

    operations = [
        migrations.RunPython(drop_blocks),
        migrations.RunPython(import_module(f"{__package__}.0008_pack_comments").pack_comments),
        # Deleting has left copies in SQLite's file, which expiry would not reach.
        migrations.RunPython(import_module(f"{__package__}.0010_vacuum").vacuum),
    ]
