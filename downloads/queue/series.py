"""Which of a person's earlier downloads a refresh is measured from.

Requests with the same links, scope, filters and pseudonyms are a series. Each series goes on from
its own last run, or one would use up the changes that another has yet to report.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from enum import IntEnum

from django.db.models import Case, Q, When

from downloads.models import Batch, DownloadTask, Status, Work
from downloads.models.conditions import Conditions
from downloads.models.work import BUILT_IN_ACCOUNT


class Rank(IntEnum):
    """In the lower two, the earlier file had all the comments that the request's filters pass."""

    OTHER_LINKS = 1
    SAME_LINKS = 2
    SAME_SERIES = 3
    LAST_RUN = 4  # An older one may have been retried since.


# No command has written it, and it was not ordered for someone to open on the site.
UNDELIVERED = Q(refresh=True, awaited=True) & (
    Q(no_wait=False) | Q(user__username=BUILT_IN_ACCOUNT)
)


def rank_of_tasks(request: Work, video_ids: Sequence[int], asked_at: datetime) -> Case:
    """For a query of its owner's tasks. It is null for those that do not count."""
    earlier = Q(user=request.user_id, task_create_time__lt=asked_at)
    delivered = Q(earlier, ~UNDELIVERED, status=Status.SUCCESS, stored_only=False, for_watch=False)
    batches = Batch.objects.filter(delivered)
    singles = DownloadTask.objects.filter(delivered, video__in=video_ids, entries=None)
    batch_keys = _by_rank(request, list(batches.only("task_conditions", "fingerprint")))
    task_keys = _by_rank(request, list(singles.only("task_conditions")))
    # To a batch that is asked for again, an upload is new even if it was downloaded by itself.
    is_repeat = batch_keys[Rank.SAME_LINKS] or batch_keys[Rank.SAME_SERIES]
    return Case(
        *(
            When(Q(pk__in=task_keys[rank]) | Q(entries__batch__in=batch_keys[rank]), then=int(rank))
            for rank in reversed(Rank)
            if rank > Rank.OTHER_LINKS or not is_repeat
        )
    )


def _by_rank(request: Work, earlier: list[Work]) -> dict[Rank, list[int]]:
    keys, asked = defaultdict(list), request.readable_conditions or Conditions()
    wide_enough = [_meaning(each) for each in (Conditions(), asked.without_changes())]
    series = _meaning(asked), asked.pseudonyms_of
    for work in earlier:
        own = work.readable_conditions
        if not own or _meaning(own.without_changes()) not in wide_enough:
            continue
        if own.scope != asked.scope or _links_of(work) != _links_of(request):
            rank = Rank.OTHER_LINKS
        elif (_meaning(own), own.pseudonyms_of) != series:
            rank = Rank.SAME_LINKS
        else:
            rank = Rank.SAME_SERIES
        keys[rank].append(work.pk)
    keys[Rank.LAST_RUN] = sorted(keys[Rank.SAME_SERIES])[-1:]
    return keys


def _meaning(conditions: Conditions) -> list[object]:
    """Its filters, however their queries are spelled."""
    return [(replace(each, query=""), each.text_query) for each in conditions.all_filters]


def _links_of(work: Work) -> str:
    """Single tasks are only ever compared for the same video."""
    return work.fingerprint if isinstance(work, Batch) else ""
