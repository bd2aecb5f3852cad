from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class DownloadsConfig(AppConfig):
    name = "downloads"
    verbose_name = _("Downloads")

    def ready(self) -> None:
        from downloads import notices, queue  # noqa: F401 - they listen for what happens to tasks.
        from downloads.exports import checks  # noqa: F401
