from datetime import datetime, timedelta
from typing import ClassVar, Self

from django.db import models
from django.db.models import OuterRef, Subquery, Sum
from django.utils.translation import gettext_lazy as _

from downloads.models.batch import Batch, BatchEntry
from downloads.models.change import ChangeSet
from downloads.models.conditions import Change

# So long after its owner last opened it, opening a watch is another visit.
VISIT = timedelta(minutes=30)


class Every(models.TextChoices):
    DAY = "day", _("Daily")
    WEEK = "week", _("Weekly")


class PausedBy(models.TextChoices):
    OWNER = "owner", _("Paused")
    STAFF = "staff", _("Paused by staff")


class WatchQuerySet(models.QuerySet["Watch"]):
    def of(self, user_id: int | None) -> Self:
        own = self.filter(batch__user=user_id).select_related("batch__title")
        return own.defer("batch__cursor").order_by("pk")

    def count_unseen(self) -> dict[int, int]:
        """By watch, the new comments that its owner has not been shown."""
        sets = ChangeSet.objects.filter(snapshot=OuterRef("copy"), kind=Change.NEW)
        unseen = sets.noticed_after(OuterRef("batch__watch__seen_until")).values("snapshot")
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
    def unseen_since(self) -> datetime:
        """Earlier changes are of no more use."""
        return min(self.shown_since, self.digested_until)

    def look(self, latest: datetime | None, now: datetime) -> None:
        """Its owner opens it, and sees changes up to `latest`. A reload shows the same again."""
        if not self.looked_at or self.looked_at < max(now - VISIT, self.checked_at):
            self.shown_since = self.seen_until
        self.seen_until, self.looked_at = max(self.seen_until, latest or self.seen_until), now
        marks = {name: getattr(self, name) for name in ("shown_since", "seen_until", "looked_at")}
        Watch.objects.filter(pk=self.pk).update(**marks)
