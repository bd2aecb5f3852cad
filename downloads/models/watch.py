from datetime import datetime, timedelta
from typing import ClassVar, Self

from django.conf import settings
from django.db import models
from django.db.models import OuterRef, Subquery, Sum
from django.utils.translation import gettext_lazy as _

from downloads.models.batch import Batch, BatchEntry
from downloads.models.change import ChangeSet
from downloads.models.conditions import Change
from downloads.models.notice import Subscription
from downloads.models.snapshot import retention
from downloads.reasons import Reason, explain

# So long after its owner last opened it, opening a watch is another visit.
VISIT = timedelta(minutes=30)


class Every(models.TextChoices):
    DAY = "day", _("Daily")
    WEEK = "week", _("Weekly")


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
        own = self.filter(batch__user=user_id).select_related("batch__title")
        return own.defer("batch__cursor").order_by("pk")

    def count_unseen(self, kind: Change = Change.NEW) -> dict[int, int]:
        """By watch, the changes of that kind that its owner has not been shown."""
        sets = ChangeSet.objects.filter(snapshot=OuterRef("copy"), kind=kind)
        unseen = sets.since(OuterRef("batch__watch__seen_until")).values("snapshot")
        count = Subquery(unseen.annotate(total=Sum("count")).values("total"))
        entries = BatchEntry.objects.filter(batch__watch__in=self.values("pk")).with_copy()
        totals = entries.values_list("batch__watch").annotate(new=Sum(count, default=0))
        return dict(totals.order_by())


class Watch(models.Model):
    """Keeps a batch current. Each check is that batch's next run, and replaces some tasks."""

    batch = models.OneToOneField(Batch, models.CASCADE, related_name="watch", editable=False)
    every = models.CharField(_("how often"), max_length=8, choices=Every, default=Every.DAY)
    paused_by = models.CharField(_("paused"), max_length=8, choices=PausedBy, blank=True)
    created_at = models.DateTimeField(_("created"))

    checked_at = models.DateTimeField(_("last check"))  # When it was queued.
    renew_at = models.DateTimeField(null=True)  # When a copy is next due, check or no check.
    # Its lists have been read once, so a video that appears now is news.
    is_listed = models.BooleanField(default=False)
    failed_checks = models.PositiveIntegerField(default=0)  # In a row.

    units = models.PositiveBigIntegerField(_("units in all"), default=0)
    last_units = models.PositiveIntegerField(_("latest units"), default=0)

    # Each of these three is held against the times at which changes were noticed.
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
        return self.batch.get_absolute_url()

    @property
    def next_check_at(self) -> datetime:
        """It counts from the last one, so those that were missed are not made up for."""
        return self.checked_at + timedelta(days=7 if self.every == Every.WEEK else 1)

    @property
    def outcome(self) -> Outcome | None:
        """Of its last check, for every front to show. None during a check or a pause."""
        if self.paused_by or self.batch.is_unfinished:
            return None
        if not self.reason:
            return Outcome.OK
        return Outcome.PARTIAL if self.reason in PARTLY_CHECKED else Outcome.FAILING

    @property
    def reason(self) -> str:
        is_stopped = self.batch.is_retryable and not self.paused_by
        return self.batch.reason or (Reason.CHECK_STOPPED if is_stopped else "")

    @property
    def explanation(self) -> str:
        return explain(self.reason)

    @property
    def is_failing(self) -> bool:
        return self.outcome == Outcome.FAILING

    def subscription(self) -> Subscription | None:
        """Its owner's, if they get mails about it."""
        if not (settings.EMAIL_URL and self.mails):
            return None
        return Subscription.objects.filter(user=self.batch.user_id, digests=True).first()

    @property
    def unseen_since(self) -> datetime:
        """Earlier changes have been both shown and mailed."""
        return min(self.shown_since, self.digested_until)

    def needs_changes_since(self, now: datetime) -> datetime:
        """A digest's link is good for a week. Each removal that is kept brings a renewal nearer."""
        mailed_since = now - retention() / 4 if self.subscription() else now
        return min(self.unseen_since, mailed_since)

    def look(self, latest: datetime | None, now: datetime) -> None:
        """Its owner opens it, and sees changes up to `latest`. A reload shows the same again."""
        if not self.looked_at or self.looked_at < max(now - VISIT, self.checked_at):
            self.shown_since = self.seen_until
        self.seen_until, self.looked_at = max(self.seen_until, latest or self.seen_until), now
        marks = {name: getattr(self, name) for name in ("shown_since", "seen_until", "looked_at")}
        Watch.objects.filter(pk=self.pk).update(**marks)
