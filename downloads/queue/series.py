"""Which of a person's earlier downloads a refresh is measured from.

Requests with the same links, scope, filters and pseudonyms are a series. Each series goes on from
its own last run, or one would use up the changes that another has yet to report.
"""

from collections import defaultdict
from collections.abc import Sequence
from enum import IntEnum

from django.db.models import Case, Q, When

from downloads.models import Batch, DownloadTask, Status, Work
from downloads.models.conditions import Conditions


class Rank(IntEnum):
    """In the lower two, the earlier file had all the comments that the request's filters pass."""

    OTHER_LINKS = 1
    SAME_LINKS = 2
    SAME_SERIES = 3


# A command that was interrupted never wrote what a worker has finished for it.
DELIVERED = Q(status=Status.SUCCESS, stored_only=False, for_watch=False) & ~Q(
    refresh=True, awaited=True, no_wait=False
)


def rank_of_tasks(request: Work, video_ids: Sequence[int]) -> Case:
    """For a query of its owner's tasks. It is null for those that do not count."""
    if isinstance(request, DownloadTask) and request.pk:
        request = request.batches.first() or request
    batches = Batch.objects.filter(DELIVERED, user=request.user_id)
    singles = DownloadTask.objects.filter(
        DELIVERED, user=request.user_id, video__in=video_ids, entries=None
    )
    batch_keys = _by_rank(request, list(batches.only("task_conditions", "fingerprint")))
    task_keys = _by_rank(request, list(singles.only("task_conditions")))
    # To a batch that is asked for again, an upload is new even if it was downloaded by itself.
    is_repeat = any(rank > Rank.OTHER_LINKS for rank in batch_keys)
    return Case(
        *(
            When(Q(pk__in=task_keys[rank]) | Q(entries__batch__in=batch_keys[rank]), then=int(rank))
            for rank in Rank
            if rank > Rank.OTHER_LINKS or not is_repeat
        )
    )


def _by_rank(request: Work, earlier: list[Work]) -> dict[Rank, list[int]]:
    keys, asked = defaultdict(list), request.readable_conditions or Conditions()
    wide_enough = ((), asked.without_changes().all_filters)
    for work in earlier:
        own = work.readable_conditions
        if not own or own.without_changes().all_filters not in wide_enough:
            continue
        if own.scope != asked.scope or _links_of(work) != _links_of(request):
            rank = Rank.OTHER_LINKS
        elif (own.all_filters, own.pseudonyms_of) != (asked.all_filters, asked.pseudonyms_of):
            rank = Rank.SAME_LINKS
        else:
            rank = Rank.SAME_SERIES
        keys[rank].append(work.pk)
    return keys


def _links_of(work: Work) -> str:
    """Single tasks are only ever compared for the same video."""
    return work.fingerprint if isinstance(work, Batch) else ""
