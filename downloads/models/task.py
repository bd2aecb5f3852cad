"""The queue's one table."""

from contextlib import suppress
from datetime import date, datetime
from typing import ClassVar, Self

from django.conf import settings
from django.db import models
from django.db.models import Case, Exists, OuterRef, Q, When
from django.db.models.functions import Coalesce, Least
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from downloads import clock, reasons
from downloads.keys import Key
from downloads.links import Kind, Link
from downloads.models.conditions import Conditions, InvalidConditions
from downloads.models.snapshot import Snapshot, kept_from, retention
from downloads.models.source import Source
from downloads.models.video import Video
from project.database.loading import QuicklyLoaded

# A batch writes no file for a video of so few comments. A web request can do that in a moment.
ROWS_ON_DEMAND = 10_000

# This account owns what commands ask for, and is inactive so that it cannot sign in. No form
# accepts its name, so nobody can sign up as it.
BUILT_IN_ACCOUNT = "(command line)"


class Status(models.TextChoices):
    WAITING = "WAITING", _("Waiting")
    DOING = "DOING", _("Doing")
    SUCCESS = "SUCCESS", _("Success")
    FAILED = "FAILED", _("Failed")
    CANCEL = "CANCEL", _("Cancelled")
    EXPIRED = "EXPIRED", _("Expired")


UNFINISHED = (Status.WAITING, Status.DOING)
RETRYABLE = (Status.FAILED, Status.CANCEL, Status.EXPIRED)


class Purpose(models.IntegerChoices):
    """The lowest goes first, or a file would wait for days behind the fetch that it is of."""

    FILE = 0, _("A file of stored comments")
    LIST = 1, _("A list of videos to choose from")
    FETCH = 2, _("A fetch")
    WATCH = 3, _("A watch's check")


class Sender(models.TextChoices):
    """Where a download was asked for. That decides what counts as asking for it again."""

    PAGE = "page"
    API = "api"
    API_WITH_KEY = "keyed"  # Only the same Idempotency-Key repeats it.
    COMMAND = "command"


class TaskQuerySet(models.QuerySet["DownloadTask"]):
    def downloads(self) -> Self:
        """People's own downloads exclude the tasks under a batch and the rows of watches."""
        return self.filter(batch=None).exclude(purpose=Purpose.WATCH)

    def with_key(self, key: Key) -> Self:
        if key.kind == "watch":
            return self.filter(watch=key.number)
        has_number = Q(former_number=key.number) | Q(pk=key.number, former_number=None)
        return self.filter(has_number, video__isnull=key.kind == "batch")

    def of(self, download: "DownloadTask") -> Self:
        """Keep the download itself and the tasks under it."""
        return self.filter(Q(pk=download.pk) | Q(batch=download.pk))

    def dated(self) -> Self:
        """Add `start`, the time that `expires_at` counts from."""
        file, fetch = "oldest_data_at", kept_from("snapshot__")
        return self.alias(
            start=Least(Coalesce(file, fetch, "queued_at"), Coalesce(fetch, file, "queued_at"))
        )

    def with_file(self) -> Self:
        """This is `has_file` in SQL. The date counts, whether or not housekeeping has run."""
        in_date = self.dated().filter(start__gt=timezone.now() - retention())
        return in_date.filter(~Q(file="") | Q(video__isnull=False, row_count__lte=ROWS_ON_DEMAND))

    def ready(self, *, may_fetch: bool) -> Self:
        """Keep the tasks that a worker could get further with."""
        tasks = DownloadTask.objects
        unfinished = tasks.filter(batch=OuterRef("pk"), status__in=UNFINISHED)
        only_writes = (
            Q(purpose=Purpose.FILE)
            | Q(snapshot__finished_at__isnull=False)
            | Q(out_of_time=True)
            | Q(expanded=True) & ~Exists(unfinished)
        )
        fetchers = tasks.filter(snapshot=OuterRef("snapshot"), lease_until__isnull=False)
        fetches = Q(expanded=False) & ~Exists(fetchers.exclude(purpose=Purpose.FILE))
        return self.filter(only_writes | fetches if may_fetch else only_writes)


class DownloadTask(Source, QuicklyLoaded):
    """A download, or one video of a download. It is claimed, leased and fenced, and ends in a file.

    A download of one video fetches it by itself. Any other is a batch, which has no video and a
    task under it for each. Only `downloads.queue` changes a status.
    """

    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, db_index=False, verbose_name=_("person")
    )
    task_conditions = models.JSONField(_("conditions"), default=dict, null=True, blank=True)
    task_create_time = models.DateTimeField(_("submitted"), default=timezone.now, db_index=True)
    purpose = models.PositiveSmallIntegerField(_("purpose"), choices=Purpose, default=Purpose.FETCH)
    sender = models.CharField(max_length=8, choices=Sender, default=Sender.PAGE, editable=False)
    # The download whose stored comments it is a file of, or whose list it was chosen from.
    source = models.ForeignKey("self", models.SET_NULL, null=True, editable=False, related_name="+")
    # A refresh asks YouTube again, and tells what has changed. Its exports have the flag too.
    refresh = models.BooleanField(default=False, editable=False)
    # A quick refresh carries over unchanged threads' replies. A watch's quick task adds a layer.
    quick = models.BooleanField(default=False, editable=False)
    # An `export` command waited for it and has yet to get the result, so a rerun returns to it.
    awaited = models.BooleanField(default=False, editable=False)
    # That command only submitted it, so it is collected however old it is by then.
    no_wait = models.BooleanField(default=False, editable=False)
    # A batch from when batches were numbered apart keeps that number in its addresses.
    former_number = models.PositiveBigIntegerField(null=True, unique=True, editable=False)

    batch = models.ForeignKey(
        "self", models.CASCADE, null=True, editable=False, related_name="tasks", db_index=False
    )
    position = models.PositiveBigIntegerField(default=0, editable=False)  # In its batch.
    video = models.ForeignKey(
        Video, models.CASCADE, null=True, related_name="tasks", verbose_name=_("video")
    )
    snapshot = models.ForeignKey(
        Snapshot,
        models.SET_NULL,
        related_name="tasks",
        null=True,
        blank=True,
        verbose_name=_("snapshot"),
    )

    status = models.CharField(_("status"), max_length=8, choices=Status, default=Status.WAITING)
    queued_at = models.DateTimeField(_("queued"), default=timezone.now)
    not_before = models.DateTimeField(_("not before"), null=True, blank=True)
    # This counts the claims. Together with the lease, it fences out a former worker.
    attempt = models.PositiveIntegerField(_("slices run"), default=0)
    # A slot is taken while this is set, even if the status has changed under the worker.
    lease_until = models.DateTimeField(_("lease until"), null=True, blank=True, db_index=True)
    # Tasks that one slice advances together have the same slot.
    slot = models.BigIntegerField(default=0, editable=False)
    failures = models.PositiveIntegerField(_("attempts without progress"), default=0)
    # The download began again after idle days. See `downloads.queue.starting_over`.
    started_over = models.BooleanField(default=False, editable=False)
    # A batch's first videos will soon expire, so its file waits for no others.
    out_of_time = models.BooleanField(default=False, editable=False)
    reason = models.CharField(_("reason"), max_length=32, blank=True)
    last_error = models.TextField(_("last error"), blank=True)
    finished_at = models.DateTimeField(_("finished"), null=True, blank=True)
    # This is not kept in `reason`, since the next claim clears that.
    retried_by_staff = models.BooleanField(default=False, editable=False)

    # A download's units are counted in all and for its latest day. A batch pays for its tasks.
    units = models.PositiveBigIntegerField(_("units in all"), default=0)
    units_that_day = models.PositiveIntegerField(default=0, editable=False)
    spent_on = models.DateField(null=True, editable=False)

    # These four describe the result, and stay through a retry until a new one is in place.
    file = models.FileField(_("file"), max_length=200, blank=True)
    row_count = models.PositiveIntegerField(_("rows"), null=True, blank=True)
    fetched_at = models.DateTimeField(null=True, editable=False)  # When its first snapshot began.
    oldest_data_at = models.DateTimeField(null=True, editable=False)  # Carried replies are older.

    objects: ClassVar = TaskQuerySet.as_manager()

    class Meta:
        verbose_name = _("download")
        verbose_name_plural = _("downloads")
        indexes = [
            # By itself, this one answers who is waiting and what each of them has next.
            models.Index(fields=["status", "user", "purpose", "queued_at"], name="task_by_turn"),
            models.Index(fields=["status", "queued_at"], name="task_by_wait"),
            models.Index(fields=["batch", "status"], name="task_by_batch"),
            # The console pages, counts and dates everyone's downloads without reading their rows.
            models.Index(
                fields=["batch", "task_create_time", "purpose", "user"], name="task_by_time"
            ),
            # Without these two, SQLite reads every task of a person to find their downloads.
            models.Index(fields=["user", "batch", "task_create_time"], name="task_by_owner"),
            models.Index(fields=["fingerprint", "user", "purpose"], name="task_by_links"),
        ]

    def __str__(self) -> str:
        return f"{gettext('batch') if self.is_batch else gettext('task')} {self.key.number}"

    def get_absolute_url(self) -> str:
        key = Key("watch", self.watch.pk) if self.is_check else self.key
        return reverse("download", args=[key])

    @staticmethod
    def units_on(day: date, prefix: str = "") -> Case:
        """Return SQL for the units that a row spent on that day. Only its latest day is known."""
        that_day = When(Q(**{f"{prefix}spent_on": day}), then=f"{prefix}units_that_day")
        return Case(that_day, default=0, output_field=models.IntegerField())

    @property
    def key(self) -> Key:
        return Key("batch" if self.is_batch else "task", self.former_number or self.pk)

    @property
    def is_batch(self) -> bool:
        return self.video_id is None

    @property
    def is_for_watch(self) -> bool:
        return self.purpose == Purpose.WATCH

    @property
    def is_check(self) -> bool:
        """A watch has one row of the queue with its links, and each check is a run of that row."""
        return self.is_batch and self.is_for_watch

    @property
    def stored_only(self) -> bool:
        return self.purpose == Purpose.FILE

    @property
    def lists_only(self) -> bool:
        """Its result is an excerpt without comments for each video, and no file."""
        return self.purpose == Purpose.LIST

    @property
    def origin(self) -> "DownloadTask":
        """Return the download that fetched its comments, if that still exists."""
        return (self.stored_only and self.source) or self

    @property
    def download(self) -> "DownloadTask":
        """Return what the owner asked for: the batch that this task is under, or else the task."""
        return self.batch or self

    @property
    def name(self) -> str:
        return self.label or (self.video.name if self.video else self.name_of_links)

    @property
    def sources(self) -> list[Link]:
        return [Link(Kind.VIDEO, self.video.youtube_id)] if self.video else super().sources

    def tasks_in_order(self) -> TaskQuerySet:
        tasks: TaskQuerySet = DownloadTask.objects.filter(batch=self.pk).order_by("position")
        return tasks.select_related("video", "snapshot")

    def keep_first_videos_title(self) -> None:
        """Name a batch whose links start with a video after the first that YouTube knows."""
        if not self.title_id and self.links[0][0] == Kind.VIDEO:
            task = self.tasks_in_order().exclude(video__title="").first()
            if task and task.video and task.video.refreshed_at:
                self.keep_title(task.video.title, task.video.refreshed_at)

    @property
    def conditions(self) -> Conditions:
        return Conditions.from_json(self.task_conditions)

    @property
    def valid_conditions(self) -> Conditions | None:
        with suppress(InvalidConditions):
            return self.conditions
        return None

    @property
    def readable_conditions(self) -> Conditions | None:
        """A download's comments can still be read once its format has been uninstalled."""
        stored = self.task_conditions if isinstance(self.task_conditions, dict) else {}
        with suppress(InvalidConditions):
            usual_format = stored | {"format": Conditions.format}
            return self.valid_conditions or Conditions.from_json(usual_format)
        return None

    @property
    def has_erased_filter(self) -> bool:
        """Repeating a download without its erased filter would give a wider file."""
        stages = self.readable_conditions.all_filters if self.readable_conditions else ()
        return any(each.erased for each in stages)

    @property
    def has_one_comparison(self) -> bool:
        """A refresh's changes come from one comparison, and a watch's from those of a period."""
        stages = self.valid_conditions.all_filters if self.valid_conditions else ()
        return self.refresh and not (self.is_for_watch or any(e.changed_after for e in stages))

    @property
    def is_unfinished(self) -> bool:
        return self.status in UNFINISHED

    @property
    def is_retryable(self) -> bool:
        return self.status in RETRYABLE

    @property
    def is_stalled(self) -> bool:
        """A worker that has missed two renewals of its lease has probably died."""
        if self.status != Status.DOING or not self.lease_until:
            return False
        left = self.lease_until - clock.now()
        return bool(left.total_seconds() < settings.QUEUE_LEASE_SECONDS * 0.4)

    @property
    def needs_api(self) -> bool:
        is_fetched = self.snapshot and self.snapshot.finished_at
        return not (self.stored_only or self.expanded or self.out_of_time or is_fetched)

    @property
    def explanation(self) -> str:
        snapshot = self.snapshot if self.is_partial else None
        return snapshot.explain(self.reason) if snapshot else reasons.explain(self.reason)

    @property
    def rows_fetched(self) -> int:
        return self.snapshot.row_count if self.snapshot else 0

    @property
    def has_comments(self) -> bool:
        return bool(self.snapshot and self.snapshot.row_count and not self.snapshot.discarded)

    @property
    def is_partial(self) -> bool:
        return self.keeps_earlier_file or (self.status == Status.SUCCESS and bool(self.reason))

    @property
    def keeps_earlier_file(self) -> bool:
        """A retried task keeps its partial file until a new one replaces it."""
        return self.status != Status.SUCCESS and (bool(self.file) or self.is_written_on_demand)

    @property
    def is_written_on_demand(self) -> bool:
        is_small = self.row_count is not None and self.row_count <= ROWS_ON_DEMAND
        return is_small and not (self.file or self.is_batch) and bool(self.valid_conditions)

    @property
    def has_file(self) -> bool:
        return (bool(self.file) or self.is_written_on_demand) and not self.has_expired

    @property
    def comments_up_to(self) -> datetime | None:
        began = self.snapshot.started_at if self.snapshot and self.snapshot.has_begun else None
        return min(filter(None, [self.fetched_at, began]), default=None)

    @property
    def expires_at(self) -> datetime:
        fetch = self.snapshot.kept_from if self.snapshot else None
        return min(filter(None, [self.oldest_data_at, fetch]), default=self.queued_at) + retention()

    @property
    def has_expired(self) -> bool:
        """The date counts, even if housekeeping has yet to run."""
        return self.status == Status.EXPIRED or self.expires_at <= timezone.now()
