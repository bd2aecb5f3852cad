from typing import Any

from django.contrib.auth.backends import BaseBackend

from downloads.access import COPY, OPEN
from downloads.models import DownloadTask
from social.queries import shared_tasks


class ShareBackend(BaseBackend):
    """Lets a share's audience open the export or the watch and copy it, and nothing more."""

    def has_perm(self, user_obj: Any, perm: str, obj: Any = None) -> bool:
        if perm not in (OPEN, COPY) or not isinstance(obj, DownloadTask):
            return False
        return shared_tasks(user_obj).filter(pk=obj.pk).exists()
