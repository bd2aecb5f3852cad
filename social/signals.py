from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.db.models.signals import post_save, pre_delete, pre_save
from django.dispatch import receiver

from downloads.models import DownloadTask, Status, Video
from social import services
from social.models import Control, Follow, Like, PersonCounts, Share, VideoCounts, pre_bulk_delete


@receiver(pre_bulk_delete)
def discount_relations(rows: QuerySet[Any], **kwargs: Any) -> None:
    services.discount(rows)


# Django's own write comes outside any transaction that a receiver opens. So the flag is stored
# here first, where it commits together with the counts.
@receiver(pre_save, sender=User)
def count_only_active_people(instance: User, update_fields: Any, **kwargs: Any) -> None:
    if instance.pk and (update_fields is None or "is_active" in update_fields):
        services.set_active(instance)


# Django sends pre_delete inside the delete's transaction, so the lock is held until the person
# or video has gone, and no new relation can slip in.
@receiver(pre_delete, sender=User)
def remove_person(instance: User, **kwargs: Any) -> None:
    with Control.locked():
        Follow.objects.filter(follower=instance).delete()
        Follow.objects.filter(target=instance).delete()
        Like.objects.filter(user=instance).delete()
        PersonCounts.objects.filter(user=instance).delete()


@receiver(pre_delete, sender=Video)
def remove_video(instance: Video, **kwargs: Any) -> None:
    with Control.locked():
        Like.objects.filter(video=instance).delete()
        VideoCounts.objects.filter(video=instance).delete()


@receiver(post_save, sender=DownloadTask)
def end_share(instance: DownloadTask, created: bool, update_fields: Any, **kwargs: Any) -> None:
    """A share lasts for as long as there is a file, also one that a retry will replace.

    A watch has no file, so its share lasts however its checks end.
    """
    status_saved = update_fields is None or "status" in update_fields
    has_result = instance.status == Status.SUCCESS or instance.keeps_earlier_file
    if status_saved and not (created or has_result or instance.is_check):
        Share.objects.filter(task=instance).delete()
