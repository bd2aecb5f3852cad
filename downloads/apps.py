from typing import Any

from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import post_delete
from django.utils.translation import gettext_lazy as _

from project.signals import database_migrated


class DownloadsConfig(AppConfig):
    name = "downloads"
    verbose_name = _("Downloads")

    def ready(self) -> None:
        from downloads import notices, queue  # noqa: F401 - they listen for what happens to tasks.
        from downloads.exports import checks  # noqa: F401

        database_migrated.connect(_pack_missing_blocks)
        post_delete.connect(_hand_codebooks_over, settings.AUTH_USER_MODEL)


def _hand_codebooks_over(**signal: Any) -> None:
    from downloads.labels.codebooks import after_deleting_an_account

    after_deleting_an_account()


def _pack_missing_blocks(**signal: Any) -> None:
    from downloads.comments.stored_blocks import pack_missing_blocks

    pack_missing_blocks()
