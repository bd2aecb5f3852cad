"""Which of a person's earlier downloads a refresh is measured from.

Downloads with the same links, scope, filters and pseudonyms are a series. Each series goes on from
its own last run, or one would use up the changes that another has yet to report.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from enum import IntEnum

from django.db.models import Case, Q, When

from downloads.models import DownloadTask, Purpose, Status
from downloads.models.conditions import Conditions
from downloads.models.source import fingerprint_of
from downloads.models.task import BUILT_IN_ACCOUNT


class Rank(IntEnum):
    """In the lower two, the earlier file had all the comments that the new one's filters pass."""

    OTHER_LINKS = 1
    SAME_LINKS = 2
    SAME_SERIES = 3
    LAST_RUN = 4  # An older one may have been retried since.


# No command has written it, and it was not ordered for someone to open on the site.
UNDELIVERED = Q(refresh=True, awaited=True) & (
    Q(no_wait=False) | Q(user__username=BUILT_IN_ACCOUNT)
)


def rank_of_tasks(download: DownloadTask, video_ids: Sequence[int], asked_at: datetime) -> Case:
    """For a query of its owner's tasks. It is null for those that do not count."""
    earlier = DownloadTask.objects.downloads().filter(
        Q(video=None) | Q(video__in=video_ids),
        ~UNDELIVERED,
        user=download.user_id,
        task_create_time__lt=asked_at,
        status=Status.SUCCESS,
        purpose=Purpose.FETCH,
    )
    earlier = earlier.only("task_conditions", "fingerprint", "newest_videos")
    keys = _by_rank(download, earlier.order_by("task_create_time", "pk"))
    # To a batch that is asked for again, an upload is new even if it was downloaded by itself.
    is_repeat = download.is_batch and (keys[Rank.SAME_LINKS] or keys[Rank.SAME_SERIES])
    return Case(
        *(
            When(Q(pk__in=keys[rank]) | Q(batch__in=keys[rank]), then=int(rank))
            for rank in reversed(Rank)
            if rank > Rank.OTHER_LINKS or not is_repeat
        )
    )


def _by_rank(download: DownloadTask, earlier: Iterable[DownloadTask]) -> dict[Rank, list[int]]:
    keys, asked = defaultdict(list), download.readable_conditions or Conditions()
    wide_enough = [_meaning(each) for each in (Conditions(), asked.without_changes())]
    links = download.fingerprint or fingerprint_of(download.sources), download.newest_videos
    series = _meaning(asked), asked.pseudonyms_of
    for other in earlier:
        own = other.readable_conditions
        if not own or _meaning(own.without_changes()) not in wide_enough:
            continue
        if own.scope != asked.scope or (other.fingerprint, other.newest_videos) != links:
            rank = Rank.OTHER_LINKS
        elif (_meaning(own), own.pseudonyms_of) != series:
            rank = Rank.SAME_LINKS
        else:
            rank = Rank.SAME_SERIES
        keys[rank].append(other.pk)
    keys[Rank.LAST_RUN] = keys[Rank.SAME_SERIES][-1:]
    return keys


def _meaning(conditions: Conditions) -> list[object]:
    """Its filters, however their queries are spelled."""
    return [(replace(each, query=""), each.text_query) for each in conditions.all_filters]
