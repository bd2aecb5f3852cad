from typing import Any

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from project.signals import database_migrated


class DownloadsConfig(AppConfig):
    name = "downloads"
    verbose_name = _("Downloads")

    def ready(self) -> None:
        from downloads import notices, queue  # noqa: F401 - they listen for what happens to tasks.
        from downloads.exports import checks  # noqa: F401

        database_migrated.connect(_pack_missing_blocks)


def _pack_missing_blocks(**signal: Any) -> None:
    from downloads.comments.stored_blocks import pack_missing_blocks

    pack_missing_blocks()
