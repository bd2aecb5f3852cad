"""The queue's own state: its pauses, whose turn it is, and the quota spent."""

from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from downloads import clock

POLLER_SILENCE = timedelta(seconds=20)


class FetchPause(models.TextChoices):
    QUOTA = "quota"
    KEY = "key"
    NETWORK = "network"
    COMMENTS = "comments"  # YouTube answers, but gives no comments.
    DISK = "disk"  # This one also stops the writing of files.


class QueueControl(models.Model):
    """The single row that every change to the queue locks first."""

    paused_by_staff = models.BooleanField(default=False)
    fetch_pause = models.CharField(max_length=8, choices=FetchPause, blank=True)
    # When quota returns, when the cause is next probed, or when the last pause was lifted.
    fetch_pause_until = models.DateTimeField(null=True)
    # When a cause began that costs quota to probe. It outlasts a pause that soon comes back.
    trouble_since = models.DateTimeField(null=True)
    fetch_pause_error = models.TextField(blank=True)
    fetch_pause_key = models.CharField(max_length=64, blank=True)  # A salted hash, not the key.
    # Expired text stays in SQLite's files until its log has been emptied.
    erasing_unfinished = models.BooleanField(default=False)
    last_tick = models.DateTimeField(null=True)
    clock_at = models.DateTimeField(null=True)  # A later time means the clock was put back.

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return "queue control"

    @classmethod
    def current(cls) -> "QueueControl":
        return cls.objects.filter(pk=1).first() or cls(pk=1)

    @property
    def poller_is_alive(self) -> bool:
        return bool(self.last_tick and abs(clock.now() - self.last_tick) < POLLER_SILENCE)


class Turn(models.Model):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    submitted_at = models.DateTimeField(null=True, db_index=True)
    served_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()
        verbose_name = _("turn")

    def __str__(self) -> str:
        return f"turn of {self.user_id}"


class QuotaUse(models.Model):
    """The units and searches that one person's tasks spent on one Pacific day."""

    day = models.DateField()
    # Empty for probes, and once the account is deleted: the units stay spent.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+")
    units = models.PositiveIntegerField(default=0)
    watch_units = models.PositiveIntegerField(default=0)  # Of those, what their watches spent.
    searches = models.PositiveIntegerField(default=0)  # Calls, which YouTube counts apart.
    watch_searches = models.PositiveIntegerField(default=0)

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["day", "user"], name="quota_use_once")]

    def __str__(self) -> str:
        return f"{self.day}: {self.units}"
