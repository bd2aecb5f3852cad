from django.db import transaction

from downloads.models import DownloadTask
from downloads.refusals import Refusal, Refused
from social.models import Audience, Share
from social.services.deadlocks import retry_deadlocks


class NotShareable(Refused, ValueError):
    def __init__(self) -> None:
        super().__init__(Refusal.NOT_SHAREABLE)


@retry_deadlocks
def share(task: DownloadTask, audience: str) -> None:
    """Open the download to an Audience, in place of any earlier one."""
    audience = Audience(audience)
    with transaction.atomic():
        # Locked, so that it cannot expire between this check and the share.
        current = DownloadTask.objects.select_for_update().filter(pk=task.pk).first()
        if not (current and current.has_file):
            raise NotShareable
        Share.objects.update_or_create(task=current, defaults={"audience": audience})


@retry_deadlocks
def unshare(task: DownloadTask) -> None:
    Share.objects.filter(task=task.pk).delete()
