from typing import Any

from django.db.models.signals import post_delete
from django.dispatch import receiver

from downloads.models import Batch, DownloadTask, Work
from downloads.queue import transitions


@receiver(post_delete, sender=DownloadTask)
@receiver(post_delete, sender=Batch)
def delete_file(instance: Work, **kwargs: Any) -> None:
    transitions.drop_file(instance)
