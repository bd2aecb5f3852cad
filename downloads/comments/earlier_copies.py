"""A refresh keeps only the ids of removed comments. The copy before it may still have the rest."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Q

from downloads.comments.changes import Removed
from downloads.models import DownloadTask, Excerpt, Purpose, Snapshot, WatchedVideo
from project.chunks import in_chunks


def before(excerpts: Sequence[Excerpt], user_id: int | None) -> dict[int, Excerpt]:
    """By the key of each snapshot, the copy before it, if that person still has that.

    A share opens no earlier copy, so nobody else may learn by searching what it said.
    """
    refreshed = {
        each.snapshot.previous_id: each
        for each in excerpts
        if each.snapshot and each.snapshot.previous_id
    }
    own = DownloadTask.objects.filter(user=user_id or 0).exclude(purpose=Purpose.FILE)
    watched = WatchedVideo.objects.filter(task__user=user_id or 0)
    found = {}
    for some in in_chunks(list(refreshed)):
        is_kept = Q(pk__in=own.filter(snapshot__in=some).values("snapshot"))
        is_kept |= Q(pk__in=watched.filter(earlier__in=some).values("earlier"))
        for copy in Snapshot.objects.filter(is_kept, discarded=False).defer("cursor"):
            later = refreshed[copy.pk]
            assert later.snapshot_id
            found[later.snapshot_id] = Excerpt(
                video=later.video, snapshot=copy, last_comment=copy.last_comment
            )
    return found


def keys_of(removed: Sequence[Removed], copies: dict[int, Excerpt]) -> dict[Removed, int]:
    """The keys of their rows in the earlier copies. Those that no copy has are left out."""
    by_snapshot: dict[int, dict[str, Removed]] = defaultdict(dict)
    for each in removed:
        by_snapshot[each.snapshot_id][each.comment_id] = each
    keys: dict[Removed, int] = {}
    for snapshot_id in by_snapshot.keys() & copies.keys():
        copy = copies[snapshot_id].snapshot
        assert copy
        for some in in_chunks(list(by_id := by_snapshot[snapshot_id])):
            found = copy.all_comments.filter(comment_id__in=some).values_list("comment_id", "pk")
            keys |= {by_id[comment_id]: key for comment_id, key in found}
    return keys
