from django.db import transaction

from downloads.models import Work
from downloads.refusals import Refusal, Refused
from social.models import Audience, Share
from social.services.deadlocks import retry_deadlocks


class NotShareable(Refused, ValueError):
    def __init__(self) -> None:
        super().__init__(Refusal.NOT_SHAREABLE)


@retry_deadlocks
def share(task: Work, audience: str) -> None:
    """Open the task or the batch to an Audience, in place of any earlier one."""
    audience = Audience(audience)
    with transaction.atomic():
        # Locked, so that it cannot expire between this check and the share.
        current = type(task)._default_manager.select_for_update().filter(pk=task.pk).first()
        if not (current and current.has_file):
            raise NotShareable
        Share.objects.update_or_create(**Share.of(current), defaults={"audience": audience})


@retry_deadlocks
def unshare(task: Work) -> None:
    Share.objects.filter(**Share.of(task)).delete()
