"""Which stored comments a task or a batch stands for, before its conditions narrow them."""

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple, Self

from django.db import models
from django.db.models import Q

from downloads.models.batch import Batch
from downloads.models.snapshot import Snapshot
from downloads.models.task import DownloadTask
from downloads.models.video import Video
from downloads.models.work import Status, Work
from downloads.reasons import Reason, explain
from downloads.youtube.scope import Scope


class Excerpt(models.Model):
    """One video's snapshot, as far as it had been fetched. A file's excerpts are saved."""

    task = models.ForeignKey(DownloadTask, models.CASCADE, null=True, related_name="excerpts")
    batch = models.ForeignKey(Batch, models.CASCADE, null=True, related_name="excerpts")

    video = models.ForeignKey(Video, models.CASCADE, related_name="+")
    # Empty where nothing of the video was fetched.
    snapshot = models.ForeignKey(Snapshot, models.SET_NULL, null=True, related_name="excerpts")
    last_comment = models.BigIntegerField(default=0)
    shortfall = models.CharField(max_length=32, blank=True)  # A Reason, if comments are missing.
    row_count = models.PositiveIntegerField(null=True)  # In the file, once that is written.

    is_from_list = False  # No link names its video. It is not stored: `excerpts_of` sets it.

    class Meta:
        default_permissions = ()
        constraints = [
            models.CheckConstraint(
                condition=Q(task__isnull=False, batch=None) | Q(task=None, batch__isnull=False),
                name="excerpt_of_one_file",
            )
        ]

    def __str__(self) -> str:
        return f"snapshot {self.snapshot_id} up to comment {self.last_comment}"

    @classmethod
    def so_far(cls, task: DownloadTask, scope: Scope) -> Self:
        snapshot = task.snapshot
        if not snapshot:
            return cls(video=task.video, shortfall=Reason.NOT_FETCHED)
        # Any order can be sorted from YouTube's ranking, and its gap says whether that was cut.
        is_covered = snapshot.scope.covers(replace(scope, relevance=snapshot.relevance))
        return cls(
            video=task.video,
            snapshot=snapshot if snapshot.has_begun or snapshot.finished_at else None,
            last_comment=snapshot.last_comment,
            shortfall=snapshot.shortfall or ("" if is_covered else Reason.NOT_FETCHED),
        )

    def up_to(self, last_comment: int | None) -> Self:
        """As it stood when that comment was the last one stored."""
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
        """Its comments are off, or it only holds a private or deleted video's place in a list."""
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
        """Whether that is so for good, so that a query needs no bound."""
        return bool(self.snapshot and self.snapshot.finished_at and not self.is_outgrown)


class Part(NamedTuple):
    """What a page shows of a request: one video or channel, as it stood at some comment."""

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


def excerpts_of(work: Work, scope: Scope) -> list[Excerpt]:
    """Those that its file records. Until then, what has been fetched for it."""
    recorded = list(_recorded(work).select_related("video", "snapshot").order_by("pk"))
    if isinstance(work, DownloadTask):
        return [_of_task(work, recorded, scope)]
    assert isinstance(work, Batch)
    excerpts = recorded or (_of_watch if work.for_watch else _of_entries)(work, scope)
    linked = {link.value for link in work.sources}
    for each in excerpts:
        each.is_from_list = each.video.youtube_id not in linked
    return excerpts


def record_excerpts(work: Work, excerpts: Iterable[Excerpt]) -> None:
    """In place of any that it had. The caller holds the queue's lock."""
    rows = [copy(each) for each in excerpts]
    for row in rows:
        row.pk = row.task = row.batch = None
        setattr(row, _owner_field(work), work)
    _recorded(work).delete()
    Excerpt.objects.bulk_create(rows)


def oldest_start(excerpts: Iterable[Excerpt]) -> datetime | None:
    return min((each.snapshot.started_at for each in excerpts if each.snapshot), default=None)


def dates_of(excerpts: list[Excerpt]) -> dict[str, datetime | None]:
    """The fields that date a batch with a file of these."""
    start = oldest_start(excerpts)
    oldest = min((each.snapshot.kept_from for each in excerpts if each.snapshot), default=None)
    return {"comments_up_to": start, "oldest_data_at": None if oldest == start else oldest}


def _of_task(task: DownloadTask, recorded: list[Excerpt], scope: Scope) -> Excerpt:
    """The comments of its earlier file count while a retry has got fewer."""
    if recorded and not task.keeps_earlier_file:
        return recorded[0]
    excerpt = Excerpt.so_far(task, scope)
    fuller = (e for e in recorded if e.snapshot and e.snapshot.row_count > task.rows_fetched)
    return next(fuller, excerpt) if excerpt.shortfall else excerpt


def _of_watch(batch: Batch, scope: Scope) -> list[Excerpt]:
    """Its copies expire one by one. The date counts, whether or not housekeeping has run."""
    excerpts = []
    for entry in batch.watched_entries():
        task = entry.shown
        task.video = entry.task.video
        expired = Excerpt(video=task.video, shortfall=Reason.NOT_FETCHED)
        excerpts.append(expired if task.has_expired else _of_member(task, None, scope))
    return excerpts


def _of_entries(batch: Batch, scope: Scope) -> list[Excerpt]:
    """Thousands of rows are read for a page, so they are kept narrow."""
    retried = batch.entries.exclude(fallback=None).select_related("fallback__snapshot")
    fallbacks = {entry.task_id: entry.fallback for entry in retried}
    tasks = batch.tasks_in_order().only("status", "reason", "video", "snapshot")
    return [_of_member(task, fallbacks.get(task.pk), scope) for task in tasks]


def _of_member(task: DownloadTask, fallback: DownloadTask | None, scope: Scope) -> Excerpt:
    excerpt = Excerpt.so_far(task, scope)
    if excerpt.shortfall and fallback and fallback.rows_fetched > task.rows_fetched:
        return Excerpt.so_far(fallback, scope)
    if excerpt.shortfall and task.status == Status.FAILED:
        excerpt.shortfall = task.reason
    return excerpt


def _recorded(work: Work) -> models.QuerySet[Excerpt]:
    return Excerpt.objects.filter(**{_owner_field(work): work})


def _owner_field(work: Work) -> str:
    return "batch" if isinstance(work, Batch) else "task"
