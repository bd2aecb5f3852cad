"""Which stored comments a download stands for, before its conditions narrow them."""

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from datetime import datetime
from itertools import chain
from typing import NamedTuple, Self

from django.db import models
from django.utils import timezone

from downloads.models.snapshot import Snapshot
from downloads.models.task import DownloadTask, Status
from downloads.models.video import Video
from downloads.models.watch import WatchedVideo
from downloads.reasons import Reason, explain
from downloads.youtube.scope import Scope
from project.chunks import in_chunks
from project.database.loading import QuicklyLoaded

# These fields of a snapshot are slow to read, and nobody who reads its comments needs them.
ONLY_FOR_FETCHING = ("cursor", "advanced_at", "counted_at")


class Excerpt(QuicklyLoaded):
    """One video's snapshot, as far as it had been fetched. A file's excerpts are saved."""

    task = models.ForeignKey(DownloadTask, models.CASCADE, related_name="excerpts")
    video = models.ForeignKey(Video, models.CASCADE, related_name="+")
    # Empty where nothing of the video was fetched.
    snapshot = models.ForeignKey(Snapshot, models.SET_NULL, null=True, related_name="excerpts")
    last_comment = models.BigIntegerField(default=0)
    shortfall = models.CharField(max_length=32, blank=True)  # A Reason, if comments are missing.
    row_count = models.PositiveIntegerField(null=True)  # In the file, once that is written.

    is_from_list = False  # No link names its video. It is not stored: `excerpts_of` sets it.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"snapshot {self.snapshot_id} up to comment {self.last_comment}"

    @classmethod
    def of(cls, video: Video, snapshot: Snapshot | None, scope: Scope) -> Self:
        if not snapshot:
            return cls(video=video, shortfall=Reason.NOT_FETCHED)
        # Any order can be sorted from YouTube's ranking, and its gap says whether that was cut.
        is_covered = snapshot.scope.covers(replace(scope, relevance=snapshot.relevance))
        return cls(
            video=video,
            snapshot=snapshot if snapshot.has_begun or snapshot.finished_at else None,
            last_comment=snapshot.last_comment,
            shortfall=snapshot.shortfall or ("" if is_covered else Reason.NOT_FETCHED),
        )

    def up_to(self, last_comment: int | None) -> Self:
        """Return the excerpt as it stood when that comment was the last one stored."""
        if last_comment is None or last_comment >= self.last_comment:
            return self
        earlier = copy(self)
        earlier.last_comment, earlier.shortfall = last_comment, Reason.UNFINISHED
        return earlier

    @property
    def explanation(self) -> str:
        return self.snapshot.explain(self.shortfall) if self.snapshot else explain(self.shortfall)

    @property
    def has_nothing_to_give(self) -> bool:
        """The video's comments are off, or a list only holds its place as private or deleted."""
        is_placeholder = self.is_from_list and self.shortfall == Reason.VIDEO_NOT_FOUND
        return not self.snapshot and (is_placeholder or self.shortfall == Reason.COMMENTS_DISABLED)

    @property
    def lacks_comments(self) -> bool:
        return bool(self.shortfall) and not self.has_nothing_to_give

    @property
    def is_outgrown(self) -> bool:
        return bool(self.snapshot and self.snapshot.last_comment > self.last_comment)

    @property
    def is_whole_snapshot(self) -> bool:
        """A finished snapshot cannot grow, so a query of all of it needs no bound."""
        return bool(self.snapshot and self.snapshot.finished_at and not self.is_outgrown)


class Part(NamedTuple):
    """What a page shows of a download: one video or channel, as it stood at some comment."""

    last_comment: int | None = None
    video: str = ""  # YouTube's ids.
    channel: str = ""

    @property
    def is_narrowed(self) -> bool:
        return bool(self.video or self.channel)

    def of(self, excerpts: Iterable[Excerpt]) -> list[Excerpt]:
        return [each.up_to(self.last_comment) for each in excerpts if self._holds(each)]

    def _holds(self, excerpt: Excerpt) -> bool:
        """A video that YouTube has not described may be any channel's, and missing from it."""
        video = excerpt.video
        may_be_anyones = not (video.channel_id or excerpt.snapshot)
        is_in_channel = self.channel in ("", video.channel_id) or may_be_anyones
        return is_in_channel and self.video in ("", video.youtube_id)


WHOLE = Part()


def excerpts_of(task: DownloadTask, scope: Scope) -> list[Excerpt]:
    """Return the excerpts of a task's file, or before that and in a retry, what is fetched."""
    excerpts = _present(task, scope, models.Q())
    linked = {link.value for link in task.sources}
    for each in excerpts:
        each.is_from_list = each.video.youtube_id not in linked
    return excerpts


def excerpts_of_videos(task: DownloadTask, scope: Scope, video_ids: list[int]) -> list[Excerpt]:
    """Return what `excerpts_of` has for some videos, and read none of a batch's others."""
    asked = (models.Q(video__in=some) for some in in_chunks(video_ids))
    return [each for videos in asked for each in _present(task, scope, videos)]


def so_far(tasks: Iterable[DownloadTask], scope: Scope) -> list[Excerpt]:
    """Return an excerpt for each task. An earlier file's counts while a retry has got less."""
    tasks = list(tasks)
    retried = [each.pk for each in tasks if each.fetched_at and each.status != Status.SUCCESS]
    found = (_read(Excerpt.objects.filter(task__in=some)) for some in in_chunks(retried))
    earlier = {each.task_id: each for each in chain.from_iterable(found)}
    return [_fuller(each, earlier.get(each.pk), scope) for each in tasks]


def record_excerpts(task: DownloadTask, excerpts: Iterable[Excerpt]) -> None:
    """Replace the task's excerpts. The caller holds the queue's lock."""
    rows = [copy(each) for each in excerpts]
    for row in rows:
        row.pk, row.task = None, task
    task.excerpts.all().delete()
    Excerpt.objects.bulk_create(rows)


def oldest_start(excerpts: Iterable[Excerpt]) -> datetime | None:
    return min((each.snapshot.started_at for each in excerpts if each.snapshot), default=None)


def dates_of(excerpts: list[Excerpt]) -> dict[str, datetime | None]:
    """Return the fields of a task that date a file of these excerpts."""
    oldest = min((each.snapshot.kept_from for each in excerpts if each.snapshot), default=None)
    return {"fetched_at": oldest_start(excerpts), "oldest_data_at": oldest}


def _read(excerpts: models.QuerySet[Excerpt]) -> list[Excerpt]:
    with_related = excerpts.select_related("video", "snapshot").order_by("pk")
    return list(with_related.defer(*(f"snapshot__{name}" for name in ONLY_FOR_FETCHING)))


def _present(task: DownloadTask, scope: Scope, videos: models.Q) -> list[Excerpt]:
    is_settled = task.status == Status.SUCCESS or task.stored_only or task.lists_only
    excerpts = _read(task.excerpts.filter(videos)) if is_settled else []
    return excerpts or _fetched(task, scope, videos)


def _fetched(task: DownloadTask, scope: Scope, videos: models.Q) -> list[Excerpt]:
    if not task.is_batch:
        return so_far([task], scope)
    if task.is_for_watch:
        return [_watched(each, scope) for each in task.watch.videos.filter(videos).with_tasks()]
    # Thousands of rows are read for a page, so they are kept narrow.
    fields = ("status", "reason", "fetched_at", "batch", "video", "snapshot")
    return so_far(task.tasks_in_order().filter(videos).only(*fields), scope)


def _watched(row: WatchedVideo, scope: Scope) -> Excerpt:
    """A watch's copies expire one by one. The date counts, whether or not housekeeping has run."""
    if not row.shown or row.shown.expires_at <= timezone.now():
        return _with_failure(Excerpt.of(row.video, None, scope), row.task)
    excerpt = Excerpt.of(row.video, row.shown, scope)
    return _with_failure(excerpt, row.task) if row.shown == row.task.snapshot else excerpt


def _fuller(task: DownloadTask, earlier: Excerpt | None, scope: Scope) -> Excerpt:
    assert task.video
    excerpt = Excerpt.of(task.video, task.snapshot, scope)
    has_more = earlier and earlier.snapshot and earlier.snapshot.row_count > task.rows_fetched
    return earlier if earlier and has_more and excerpt.shortfall else _with_failure(excerpt, task)


def _with_failure(excerpt: Excerpt, task: DownloadTask) -> Excerpt:
    """A batch's file says why each of its videos is missing."""
    if excerpt.shortfall and task.batch_id and task.status == Status.FAILED:
        excerpt.shortfall = task.reason
    return excerpt
