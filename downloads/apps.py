from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class DownloadsConfig(AppConfig):
    name = "downloads"
    verbose_name = _("Downloads")

    def ready(self) -> None:
        from downloads import queue  # noqa: F401 - it deletes the files of deleted tasks.
        from downloads.exports import checks  # noqa: F401
