from datetime import datetime
from typing import ClassVar, Self

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from downloads.links import Kind, Link
from downloads.models.snapshot import Snapshot, kept_from, retention
from downloads.models.video import Video
from downloads.models.work import TURN_FIELDS, Status, Work

# A batch writes no file for a video of so few comments. A web request can do that in a moment.
ROWS_ON_DEMAND = 10_000


class TaskQuerySet(models.QuerySet["DownloadTask"]):
    def with_file(self) -> Self:
        """`has_file` in SQL: the date counts, whether or not housekeeping has run."""
        in_date = self.dated().filter(start__gt=timezone.now() - retention())
        return in_date.filter(~Q(file="") | Q(status=Status.SUCCESS, row_count__lte=ROWS_ON_DEMAND))

    def dated(self) -> Self:
        """With `start`, the time that `expires_at` counts from."""
        return self.alias(start=Coalesce("oldest_data_at", kept_from("snapshot__"), "queued_at"))

    def ready(self, *, may_fetch: bool) -> Self:
        """The tasks that a worker could get further with."""
        only_writes = Q(stored_only=True) | Q(snapshot__finished_at__isnull=False)
        if not may_fetch:
            return self.filter(only_writes)
        fetchers = DownloadTask.objects.filter(
            snapshot=OuterRef("snapshot"), stored_only=False, lease_until__isnull=False
        )
        return self.filter(only_writes | ~Exists(fetchers))


class DownloadTask(Work):
    """One person's request for one video."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="tasks", verbose_name=_("video"))
    snapshot = models.ForeignKey(
        Snapshot,
        models.SET_NULL,
        related_name="tasks",
        null=True,
        blank=True,
        verbose_name=_("snapshot"),
    )

    objects: ClassVar = TaskQuerySet.as_manager()

    class Meta:
        verbose_name = _("task")
        verbose_name_plural = _("tasks")
        indexes = [
            models.Index(fields=TURN_FIELDS, name="task_by_turn"),
            models.Index(fields=["status", "queued_at"], name="task_by_wait"),
        ]

    def get_absolute_url(self) -> str:
        return reverse("task", args=[self.pk])

    @property
    def name(self) -> str:
        return self.video.name

    @property
    def explanation(self) -> str:
        snapshot = self.snapshot if self.is_partial else None
        return snapshot.explain(self.reason) if snapshot else super().explanation

    @property
    def request(self) -> Work:
        return self.batches.first() or self

    @property
    def sources(self) -> list[Link]:
        return [Link(Kind.VIDEO, self.video.youtube_id)]

    @property
    def is_written_on_demand(self) -> bool:
        is_small = self.row_count is not None and self.row_count <= ROWS_ON_DEMAND
        is_unwritten = self.status == Status.SUCCESS and not self.file
        return is_small and is_unwritten and bool(self.valid_conditions)

    @property
    def needs_api(self) -> bool:
        return not self.stored_only and not (self.snapshot and self.snapshot.finished_at)

    @property
    def comments_up_to(self) -> datetime | None:
        began = self.snapshot.started_at if self.snapshot and self.snapshot.has_begun else None
        return self.oldest_data_at or began

    @property
    def rows_so_far(self) -> int:
        """In its file if it has one, else in its snapshot."""
        if self.status == Status.SUCCESS:
            return self.row_count or 0
        return self.rows_fetched

    @property
    def rows_fetched(self) -> int:
        return self.snapshot.row_count if self.snapshot else 0

    @property
    def has_comments(self) -> bool:
        return bool(self.snapshot and self.snapshot.row_count and not self.snapshot.discarded)

    @property
    def expires_at(self) -> datetime:
        start = self.snapshot.kept_from if self.snapshot else self.queued_at
        return (self.oldest_data_at or start) + retention()
