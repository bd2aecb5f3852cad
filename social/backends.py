from typing import Any

from django.contrib.auth.backends import BaseBackend

from downloads.access import COPY, OPEN
from downloads.models import Batch, Work
from social.queries import shared_batches, shared_tasks


class ShareBackend(BaseBackend):
    """Lets a share's audience open the export and copy it, and nothing more."""

    def has_perm(self, user_obj: Any, perm: str, obj: Any = None) -> bool:
        if perm not in (OPEN, COPY) or not isinstance(obj, Work):
            return False
        shared = shared_batches if isinstance(obj, Batch) else shared_tasks
        return shared(user_obj).filter(pk=obj.pk).exists()
