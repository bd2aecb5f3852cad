"""Lets a rerun of `export` pick up what an earlier run left behind."""

from collections.abc import Sequence

from django.contrib.auth.models import User

from downloads import reasons
from downloads.conditions import Conditions
from downloads.models import Batch, DownloadTask, Status, Work
from downloads.models.work import RETRYABLE
from downloads.queue import batches
from downloads.youtube.links import Kind, Link


def set_awaited(work: Work, awaited: bool) -> None:
    type(work)._default_manager.filter(pk=work.pk).update(awaited=awaited)


def uncollected(
    user: User, links: Sequence[Link], conditions: Conditions, newest_videos: int | None
) -> Work | None:
    """The same request, finished by a worker after the command had stopped waiting."""
    finished = {"user": user, "awaited": True, "status": Status.SUCCESS}
    found: Work | None
    if [link.kind for link in links] == [Kind.VIDEO]:
        found = DownloadTask.objects.filter(**finished, video__youtube_id=links[0].value).last()
    else:
        fingerprint = batches.fingerprint(links, conditions, newest_videos)
        found = Batch.objects.filter(**finished, fingerprint=fingerprint).last()
    earlier = found.valid_conditions if found and found.has_file else None
    return found if earlier and earlier.scope == conditions.scope else None


def deserves_another_try(work: Work) -> bool:
    """Whether it is a batch in which a video failed for a reason that may have passed."""
    if not isinstance(work, Batch):
        return False
    return work.tasks.filter(status__in=RETRYABLE).exclude(reason__in=reasons.LASTING).exists()
