import secrets
from contextlib import suppress
from datetime import datetime

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from downloads import clock, reasons
from downloads.links import LeftOut, Link
from downloads.models.conditions import Conditions, InvalidConditions


class Status(models.TextChoices):
    WAITING = "WAITING", _("Waiting")
    DOING = "DOING", _("Doing")
    SUCCESS = "SUCCESS", _("Success")
    FAILED = "FAILED", _("Failed")
    CANCEL = "CANCEL", _("Cancelled")
    EXPIRED = "EXPIRED", _("Expired")


UNFINISHED = (Status.WAITING, Status.DOING)
RETRYABLE = (Status.FAILED, Status.CANCEL, Status.EXPIRED)
# An index of these answers who is waiting, and what each of them has next, by itself.
TURN_FIELDS = ("status", "user", "for_watch", "-stored_only", "queued_at")

# It owns what commands ask for, and is inactive only so that it cannot sign in. No form accepts
# its name, so nobody can sign up as it.
BUILT_IN_ACCOUNT = "(command line)"


def new_slot() -> int:
    return secrets.randbits(63)


class Work(models.Model):
    """A request, for one video or for many. It is claimed, leased and fenced, and ends in a file.

    Only `downloads.queue` writes these fields, and never on behalf of another request.
    """

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, verbose_name=_("person"))
    status = models.CharField(_("status"), max_length=8, choices=Status, default=Status.WAITING)
    task_conditions = models.JSONField(_("conditions"), default=dict, null=True, blank=True)
    task_create_time = models.DateTimeField(_("submitted"), default=timezone.now, db_index=True)
    # It writes a file from what is stored, and never calls the API.
    stored_only = models.BooleanField(_("from stored comments"), default=False)
    # The request whose comments those are.
    source = models.ForeignKey("self", models.SET_NULL, null=True, editable=False, related_name="+")

    queued_at = models.DateTimeField(_("queued"), default=timezone.now)
    not_before = models.DateTimeField(_("not before"), null=True, blank=True)
    # Counts claims. With the lease, it is the fence.
    attempt = models.PositiveIntegerField(_("slices run"), default=0)
    # A slot is taken while this is set, even if the status has changed under the worker.
    lease_until = models.DateTimeField(_("lease until"), null=True, blank=True, db_index=True)
    # Tasks that one slice advances together have the same.
    slot = models.BigIntegerField(default=new_slot, editable=False)
    failures = models.PositiveIntegerField(_("attempts without progress"), default=0)

    reason = models.CharField(_("reason"), max_length=32, blank=True)
    last_error = models.TextField(_("last error"), blank=True)
    finished_at = models.DateTimeField(_("finished"), null=True, blank=True)
    file = models.FileField(_("file"), max_length=200, blank=True)
    row_count = models.PositiveIntegerField(_("rows"), null=True, blank=True)
    # When the oldest data in its file was read, where nothing else that dates it is as old.
    oldest_data_at = models.DateTimeField(null=True, editable=False)
    # An `export` command waited for it and has yet to get the result, so a rerun returns to it.
    awaited = models.BooleanField(default=False, editable=False)
    # That command only submitted it, so it is collected however old it is by then.
    no_wait = models.BooleanField(default=False, editable=False)
    # It asks YouTube again, and tells what has changed. A file made from such work has it too.
    refresh = models.BooleanField(default=False, editable=False)
    # A refresh that carries over the replies of threads that look unchanged.
    quick = models.BooleanField(default=False, editable=False)
    # It was taken up after days of rest. See `downloads.queue.resting`.
    started_over = models.BooleanField(default=False, editable=False)
    # A watch's batch, or a task of one. Nobody is waiting for it, and it writes no file.
    for_watch = models.BooleanField(_("for a watch"), default=False, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"

    def get_absolute_url(self) -> str:
        raise NotImplementedError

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
        """Its comments can still be read once its format has been uninstalled."""
        stored = self.task_conditions if isinstance(self.task_conditions, dict) else {}
        with suppress(InvalidConditions):
            usual_format = stored | {"format": Conditions.format}
            return self.valid_conditions or Conditions.from_json(usual_format)
        return None

    @property
    def is_filtered(self) -> bool:
        return bool(self.valid_conditions and self.valid_conditions.all_filters)

    @property
    def has_erased_filter(self) -> bool:
        """Asked for again without that filter, it would give a wider file."""
        stages = self.readable_conditions.all_filters if self.readable_conditions else ()
        return any(each.erased for each in stages)

    @property
    def has_one_comparison(self) -> bool:
        """Whether its changes are those of one refresh. A watch's are those of a period."""
        stages = self.valid_conditions.all_filters if self.valid_conditions else ()
        return self.refresh and not (self.for_watch or any(each.changed_after for each in stages))

    @property
    def is_unfinished(self) -> bool:
        return self.status in UNFINISHED

    @property
    def is_stalled(self) -> bool:
        """Whether its worker has missed two renewals of the lease, and so has probably died."""
        if self.status != Status.DOING or not self.lease_until:
            return False
        left = self.lease_until - clock.now()
        return bool(left.total_seconds() < settings.QUEUE_LEASE_SECONDS * 0.4)

    @property
    def is_retryable(self) -> bool:
        return self.status in RETRYABLE

    @property
    def is_partial(self) -> bool:
        return self.keeps_earlier_file or (self.status == Status.SUCCESS and bool(self.reason))

    @property
    def keeps_earlier_file(self) -> bool:
        """Whether it has a partial file that a retry has yet to replace."""
        return self.status != Status.SUCCESS and bool(self.file)

    @property
    def has_expired(self) -> bool:
        """The date counts, even if housekeeping has yet to run."""
        return self.status == Status.EXPIRED or self.expires_at <= timezone.now()

    @property
    def has_file(self) -> bool:
        return (bool(self.file) or self.is_written_on_demand) and not self.has_expired

    @property
    def is_written_on_demand(self) -> bool:
        return False

    @property
    def explanation(self) -> str:
        return reasons.explain(self.reason)

    @property
    def name(self) -> str:
        raise NotImplementedError

    @property
    def sources(self) -> list[Link]:
        raise NotImplementedError

    @property
    def request(self) -> "Work":
        """What its owner asked for: the batch that it belongs to, or else itself."""
        return self

    @property
    def links_left_out(self) -> list[LeftOut]:
        return []

    @property
    def lost_links(self) -> set[str]:
        """The YouTube links that were asked for and could not be used."""
        return {each.text for each in self.links_left_out if each.is_youtube_link}

    @property
    def needs_api(self) -> bool:
        raise NotImplementedError

    @property
    def expires_at(self) -> datetime:
        raise NotImplementedError
