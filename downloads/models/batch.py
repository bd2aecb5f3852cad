from datetime import datetime
from typing import Any, ClassVar, Self

from django.db import models
from django.db.models import Case, Exists, F, OuterRef, Q, When
from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from downloads import limits
from downloads.links import Kind, LeftOut, Link, LinkRefusal, leave_out
from downloads.models.snapshot import retention
from downloads.models.task import DownloadTask
from downloads.models.work import TURN_FIELDS, UNFINISHED, Work
from downloads.youtube.counts import BELIEVABLE_SHARE


class ListTitle(models.Model):
    """The title that names a batch. It is API data, so it has a date of its own to go by."""

    text = models.CharField(max_length=255)
    read_at = models.DateTimeField(db_index=True)
    is_of_first_link = models.BooleanField(default=False)  # Otherwise it stands for all of them.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"list title {self.pk}"

    @property
    def half_life_at(self) -> datetime:
        return self.read_at + retention() / 2


class BatchQuerySet(models.QuerySet["Batch"]):
    def with_file(self) -> Self:
        """`has_file` in SQL: the date counts, whether or not housekeeping has run."""
        in_date = self.dated().filter(start__gt=timezone.now() - retention())
        return in_date.exclude(file="")

    def dated(self) -> Self:
        """With `start`, the time that `expires_at` counts from."""
        return self.alias(start=Coalesce("oldest_data_at", "comments_up_to", "queued_at"))

    def ready(self, *, may_fetch: bool) -> Self:
        """The batches that have lists to expand or a combined file to write."""
        unfinished = BatchEntry.objects.filter(batch=OuterRef("pk"), task__status__in=UNFINISHED)
        only_writes = (
            Q(stored_only=True) | Q(out_of_time=True) | Q(~Exists(unfinished), expanded=True)
        )
        return self.filter(only_writes | Q(expanded=False) if may_fetch else only_writes)


class Batch(Work):
    """One person's request for several videos. It owns a task for each, and has one file."""

    links = models.JSONField(_("links"), default=list)  # [kind, value] pairs, as submitted.
    # Its owner's name for it, which is at first that of their uploaded list.
    label = models.CharField(_("name"), max_length=limits.NAME_CHARACTERS, blank=True)
    title = models.ForeignKey(
        ListTitle, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    # [text, message, code] for each link that was refused at submission. Older ones have no code.
    left_out = models.JSONField(default=list, editable=False)
    newest_videos = models.PositiveIntegerField(_("newest videos"), null=True, blank=True)
    # The same links and scope give the same fingerprint, so a repeat finds this batch.
    fingerprint = models.CharField(max_length=64, editable=False, db_index=True)
    expanded = models.BooleanField(_("lists expanded"), default=False)
    cursor = models.JSONField(default=dict, editable=False)
    # [address, Reason] for each list that could not be read.
    unread_lists = models.JSONField(default=list, editable=False)
    videos_not_listed = models.PositiveIntegerField(default=0, editable=False)  # Only counted.
    # Its first videos will soon expire, so its file waits for no others.
    out_of_time = models.BooleanField(default=False, editable=False)
    # The start of the oldest snapshot in its file.
    comments_up_to = models.DateTimeField(null=True, editable=False)
    tasks: "models.ManyToManyField[DownloadTask, BatchEntry]" = models.ManyToManyField(
        DownloadTask, through="BatchEntry", through_fields=("batch", "task"), related_name="batches"
    )

    objects: ClassVar = BatchQuerySet.as_manager()

    class Meta:
        verbose_name = _("batch")
        verbose_name_plural = _("batches")
        indexes = [models.Index(fields=TURN_FIELDS, name="batch_by_turn")]

    def get_absolute_url(self) -> str:
        return reverse("batch", args=[self.pk])

    @staticmethod
    def unread() -> dict[str, Any]:
        """The values with which it reads its lists again. That adds only the videos it lacks."""
        return {"expanded": False, "cursor": {}, "unread_lists": [], "videos_not_listed": 0}

    @property
    def sources(self) -> list[Link]:
        return [Link(Kind(kind), value) for kind, value in self.links]

    @property
    def links_left_out(self) -> list[LeftOut]:
        return [
            leave_out(text, LinkRefusal(*code)) if any(code) else LeftOut(text, message, "")
            for text, message, *code in self.left_out
        ]

    @property
    def name(self) -> str:
        return self.label or self.own_name

    @property
    def own_name(self) -> str:
        """What it is called unless its owner has renamed it."""
        if not self.links or (self.title and not self.title.is_of_first_link):
            return self.title.text if self.title else ""
        kind, value = self.links[0]
        first = Link(Kind(kind), value)
        name = self.title.text if self.title else "@" * (kind == Kind.HANDLE) + first.name
        if first.tab:
            name = f"{name} · {first.tab.label}"
        if not (more := len(self.links) + len(self.lost_links) - 1):
            return name
        return gettext("%(name)s and %(count)s more") % {"name": name, "count": f"{more:,}"}

    def keep_title(self, text: str, read_at: datetime) -> None:
        """Name it after its first link."""
        self.title = ListTitle.objects.create(
            text=text[:255], read_at=read_at, is_of_first_link=True
        )
        self.save(update_fields=["title"])

    def keep_first_videos_title(self) -> None:
        """If its links start with a video. One that YouTube does not know gives way to the next."""
        if not self.title_id and self.links[0][0] == Kind.VIDEO:
            task = self.tasks_in_order().exclude(video__title="").first()
            if task and task.video.refreshed_at:
                self.keep_title(task.video.title, task.video.refreshed_at)

    @property
    def has_whole_channel(self) -> bool:
        return any(each.is_whole_channel for each in self.sources)

    @property
    def needs_api(self) -> bool:
        return not (self.stored_only or self.expanded or self.out_of_time)

    @property
    def expires_at(self) -> datetime:
        return (self.oldest_data_at or self.comments_up_to or self.queued_at) + retention()

    def watched_entries(self) -> "EntryQuerySet":
        entries: EntryQuerySet = BatchEntry.objects.filter(batch=self).with_copy().order_by("pk")
        related = ("task__video", "task__snapshot", "fallback__snapshot")
        return entries.select_related(*related)

    def tasks_in_order(self) -> models.QuerySet[DownloadTask]:
        tasks = DownloadTask.objects.filter(entries__batch=self).order_by("entries__pk")
        return tasks.select_related("video", "snapshot")


class EntryQuerySet(models.QuerySet["BatchEntry"]):
    def with_copy(self) -> Self:
        """With `copy`, the key of the snapshot that a watch shows, and compares the next with.

        A refresh must end first. A partial one replaces only a partial one of about its size.
        """
        is_far_shorter = Q(
            task__snapshot__row_count__lt=F("fallback__snapshot__row_count")
            * (1 - BELIEVABLE_SHARE)
        )
        is_worse = Q(fallback__snapshot__gap="") | is_far_shorter
        is_doubtful = Q(is_worse, task__snapshot__gap__gt="", takes_partial=False)
        is_unready = Q(task__snapshot__finished_at=None) | is_doubtful
        falls_back = Q(is_unready, fallback__snapshot__isnull=False)
        copy = Case(When(falls_back, then="fallback__snapshot"), default="task__snapshot")
        return self.annotate(copy=copy)


class BatchEntry(models.Model):
    """A task's place in the batch that owns it."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="entries")
    task = models.ForeignKey(DownloadTask, models.CASCADE, related_name="entries")
    # A partial task that had this place. Its comments count while a retry has got fewer.
    # In a watch, it is the task with the last copy.
    fallback = models.ForeignKey(DownloadTask, models.SET_NULL, null=True, related_name="+")

    # In a watch: the last copy is about to expire, so any new one replaces it.
    takes_partial = models.BooleanField(default=False)

    objects: ClassVar = EntryQuerySet.as_manager()

    class Meta:
        verbose_name = _("batch entry")
        verbose_name_plural = _("batch entries")
        constraints = [models.UniqueConstraint(fields=["task"], name="task_in_one_batch")]

    def __str__(self) -> str:
        return f"{self.batch_id}/{self.task_id}"

    @property
    def shown(self) -> DownloadTask:
        """The task that has the `copy`, for an entry that was read `with_copy`."""
        copy, fallback = vars(self)["copy"], self.fallback
        return fallback if fallback and copy != self.task.snapshot_id else self.task
