from datetime import UTC, datetime, timedelta
from typing import ClassVar, Self
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import models
from django.db.models import Case, F, OuterRef, Q, Subquery, Sum, When
from django.utils.dates import WEEKDAYS
from django.utils.translation import gettext_lazy as _

from downloads.models.change import ChangeSet
from downloads.models.conditions import Change
from downloads.models.notice import Subscription
from downloads.models.snapshot import Snapshot, retention
from downloads.models.source import BULKY_FIELDS
from downloads.models.task import BUILT_IN_ACCOUNT, UNFINISHED, DownloadTask, Status
from downloads.models.video import Video
from downloads.reasons import Reason, explain
from downloads.youtube.records import BELIEVABLE_SHARE
from project.accounts.preferences import time_zone_of

# Opening a watch this long after the last time counts as another visit.
VISIT = timedelta(minutes=30)


class Every(models.TextChoices):
    DAY = "day", _("Daily")
    WEEK = "week", _("Weekly")


class Weekday(models.TextChoices):
    MONDAY = "monday", WEEKDAYS[0]
    TUESDAY = "tuesday", WEEKDAYS[1]
    WEDNESDAY = "wednesday", WEEKDAYS[2]
    THURSDAY = "thursday", WEEKDAYS[3]
    FRIDAY = "friday", WEEKDAYS[4]
    SATURDAY = "saturday", WEEKDAYS[5]
    SUNDAY = "sunday", WEEKDAYS[6]


class PausedBy(models.TextChoices):
    OWNER = "owner", _("Paused")
    STAFF = "staff", _("Paused by staff")


class Outcome(models.TextChoices):
    OK = "ok"
    PARTIAL = "partial", _("Partly checked")
    FAILING = "failing", _("Failing")


# A check that ends with any other reason could read none of its lists, or none of its videos.
PARTLY_CHECKED = {
    Reason.LIST_UNREAD,
    Reason.LIST_TOO_LONG,
    Reason.VIDEOS_MISSING,
    Reason.LINKS_LEFT_OUT,
}


class WatchQuerySet(models.QuerySet["Watch"]):
    def of(self, user_id: int | None) -> Self:
        own = self.filter(task__user=user_id, task__batch=None)
        own = own.select_related("task__title", "task__user")
        return own.defer(*(f"task__{name}" for name in BULKY_FIELDS)).order_by("pk")

    def count_unseen(self, kind: Change = Change.NEW) -> dict[int, int]:
        """Count for each watch the changes of that kind that its owner has not been shown."""
        sets = ChangeSet.objects.filter(snapshot=OuterRef("copy"), kind=kind)
        unseen = sets.since(OuterRef("watch__seen_until")).values("snapshot")
        count = Subquery(unseen.annotate(total=Sum("count")).values("total"))
        videos = WatchedVideo.objects.filter(watch__in=self.values("pk")).with_copy()
        totals = videos.values_list("watch").annotate(new=Sum(count, default=0))
        return dict(totals.order_by())


class Watch(models.Model):
    """A schedule, and the latest copy of each of its videos."""

    # This row of the queue has the watch's links. Each check is that row's next run.
    task = models.OneToOneField(DownloadTask, models.CASCADE, related_name="watch", editable=False)
    every = models.CharField(_("how often"), max_length=8, choices=Every, default=Every.DAY)
    # Of a weekly check, in its owner's zone.
    weekday = models.CharField(_("weekday"), max_length=9, choices=Weekday, default=Weekday.MONDAY)
    paused_by = models.CharField(_("paused"), max_length=8, choices=PausedBy, blank=True)
    created_at = models.DateTimeField(_("created"))

    checked_at = models.DateTimeField(_("last check"))  # When it was queued.
    renew_at = models.DateTimeField(null=True)  # When a copy is next due, check or no check.
    # Once the lists have been read, a video that appears in them is news.
    is_listed = models.BooleanField(default=False)
    failed_checks = models.PositiveIntegerField(default=0)  # In a row.

    units_before_check = models.PositiveBigIntegerField(default=0)

    # Each of these three is compared with the times at which changes were noticed.
    seen_until = models.DateTimeField()  # The last that its owner has been shown.
    shown_since = models.DateTimeField()  # Where that stood before their latest visit.
    digested_until = models.DateTimeField()
    looked_at = models.DateTimeField(null=True)

    mails = models.BooleanField(default=True)  # If its owner takes digests at all.
    mail_query = models.TextField(blank=True)

    objects: ClassVar = WatchQuerySet.as_manager()

    class Meta:
        verbose_name = _("watch")
        verbose_name_plural = _("watches")

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"

    def get_absolute_url(self) -> str:
        return self.task.get_absolute_url()

    @property
    def units(self) -> int:
        return self.task.units

    @property
    def last_units(self) -> int:
        return self.task.units - self.units_before_check

    @property
    def is_owner_deactivated(self) -> bool:
        return not self.task.user.is_active and self.task.user.username != BUILT_IN_ACCOUNT

    @property
    def next_check_at(self) -> datetime:
        """The next check counts from the last one, so missed checks are not made up for."""
        if self.every != Every.WEEK:
            return self.checked_at + timedelta(days=1)
        last = self.checked_locally
        days = (Weekday.values.index(self.weekday) - last.weekday()) % 7 or 7
        return (last + timedelta(days=days)).astimezone(UTC)

    @property
    def checked_locally(self) -> datetime:
        return self.checked_at.astimezone(ZoneInfo(time_zone_of(self.task.user_id)))

    @property
    def outcome(self) -> Outcome | None:
        """Return how the last check ended, or None during a check or a pause."""
        if self.paused_by or self.task.is_unfinished:
            return None
        if not self.reason:
            return Outcome.OK
        return Outcome.PARTIAL if self.reason in PARTLY_CHECKED else Outcome.FAILING

    @property
    def reason(self) -> str:
        is_stopped = self.task.is_retryable and not self.paused_by
        return self.task.reason or (Reason.CHECK_STOPPED if is_stopped else "")

    @property
    def explanation(self) -> str:
        return explain(self.reason)

    @property
    def is_failing(self) -> bool:
        return self.outcome == Outcome.FAILING

    def subscription(self) -> Subscription | None:
        """Return the owner's subscription, if they get mails about this watch."""
        if not (settings.EMAIL_URL and self.mails):
            return None
        return Subscription.objects.filter(user=self.task.user_id, digests=True).first()

    @property
    def unseen_since(self) -> datetime:
        """The changes before this time have been both shown and mailed."""
        return min(self.shown_since, self.digested_until)

    def needs_changes_since(self, now: datetime) -> datetime:
        """A digest's link is good for a week. Each removal that is kept brings a renewal nearer."""
        mailed_since = now - retention() / 4 if self.subscription() else now
        return min(self.unseen_since, mailed_since)

    def note_visit(self, latest: datetime | None, now: datetime) -> None:
        """The owner has seen the changes up to `latest`. A reload shows the same ones again."""
        if not self.looked_at or self.looked_at < max(now - VISIT, self.checked_at):
            self.shown_since = self.seen_until
        self.seen_until, self.looked_at = max(self.seen_until, latest or self.seen_until), now
        marks = {name: getattr(self, name) for name in ("shown_since", "seen_until", "looked_at")}
        Watch.objects.filter(pk=self.pk).update(**marks)


class WatchedVideoQuerySet(models.QuerySet["WatchedVideo"]):
    def with_copy(self) -> Self:
        """Add `copy`, the key of the snapshot that a watch shows and compares the next with.

        A new one must end first. If it is partial, it replaces only a partial one of its size.
        """
        least = F("earlier__row_count") * (1 - BELIEVABLE_SHARE)
        is_worse = Q(earlier__gap="") | Q(task__snapshot__row_count__lt=least)
        is_doubtful = Q(is_worse, task__snapshot__gap__gt="", takes_partial=False)
        keeps_earlier = Q(Q(task__snapshot__finished_at=None) | is_doubtful, earlier__isnull=False)
        copy = Case(When(keeps_earlier, then="earlier"), default="task__snapshot")
        return self.annotate(copy=copy)

    def with_tasks(self) -> Self:
        return self.with_copy().select_related("video", "earlier", "task__snapshot").order_by("pk")

    def outdated(self) -> Self:
        """Keep the videos whose earlier copy will not be shown again."""
        # A digest's query finds the text of removed comments in the earlier copy.
        is_searched = Q(watch__task__status__in=UNFINISHED, watch__mail_query__gt="")
        is_whole = Q(task__status=Status.SUCCESS, task__reason="")
        return self.filter(is_whole, ~is_searched, earlier__isnull=False)


class WatchedVideo(models.Model):
    """One video of a watch, its latest fetch, and the copy that this fetch is to replace."""

    watch = models.ForeignKey(Watch, models.CASCADE, related_name="videos")
    video = models.ForeignKey(Video, models.CASCADE, related_name="+")
    task = models.OneToOneField(DownloadTask, models.CASCADE, related_name="watched")
    earlier = models.ForeignKey(Snapshot, models.SET_NULL, null=True, related_name="+")
    # The earlier copy is about to expire, so any new one replaces it.
    takes_partial = models.BooleanField(default=False)

    objects: ClassVar = WatchedVideoQuerySet.as_manager()

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"video {self.video_id} of watch {self.watch_id}"

    @property
    def shown(self) -> Snapshot | None:
        """Return the snapshot that `with_copy` chose. The row must have been read through that."""
        return self.earlier if vars(self)["copy"] == self.earlier_id else self.task.snapshot
