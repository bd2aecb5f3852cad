from uuid import uuid4

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Preferences(models.Model):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # Each is empty until the person has chosen one.
    time_zone = models.CharField(_("time zone"), max_length=64, blank=True)
    language = models.CharField(_("language"), max_length=16, blank=True)

    class Meta:
        default_permissions = ()
        verbose_name = verbose_name_plural = _("preferences")

    def __str__(self) -> str:
        return f"preferences of {self.user_id}"

    @classmethod
    def of(cls, user_id: int | None) -> "Preferences":
        return (cls.objects.filter(user_id=user_id).first() if user_id else None) or cls()


class Token(models.Model):
    """What a script signs in with. See `project.accounts.tokens`."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="tokens")
    label = models.CharField(_("name"), max_length=60)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True)
    uses_that_minute = models.PositiveIntegerField(default=0)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"token {self.pk}"


class JobLease(models.Model):
    """Who is running a scheduled job now. See `project.jobs.exclusive`."""

    name = models.CharField(max_length=100, primary_key=True)
    holder = models.CharField(max_length=32, blank=True)
    renewed_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return self.name


class StoredKey(models.Model):
    """At most one row: the API key that was entered in a browser. See `project.api_key`."""

    sealed = models.TextField(editable=False)
    changed_at = models.DateTimeField(auto_now=True)

    class Meta:
        default_permissions = ()
        verbose_name = verbose_name_plural = _("YouTube API key")

    def __str__(self) -> str:
        return "YouTube API key"


class Invitation(models.Model):
    """A link that makes one account, and is deleted by that. See `project.accounts.invitations`."""

    class Mail(models.TextChoices):
        QUEUED = "queued", _("The mail is on its way")
        SENT = "sent", _("Mailed")
        FAILED = "failed", _("The mail could not be sent")

    UNSENT = ("", Mail.FAILED)

    invitee = models.CharField(_("name or mail address"), max_length=150)
    inviter = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # The link is this, signed. So neither the database nor the secret key alone gives a link.
    nonce = models.UUIDField(default=uuid4, unique=True, editable=False)
    expires_at = models.DateTimeField()
    mail = models.CharField(max_length=6, choices=Mail, blank=True)

    class Meta:
        default_permissions = ("add",)
        verbose_name = _("invitation")
        unique_together = [("inviter", "invitee")]

    def __str__(self) -> str:
        return self.invitee

    @property
    def may_be_mailed(self) -> bool:
        return self.mail in self.UNSENT


class AddressCheck(models.Model):
    """The address that a person was last asked to confirm. See `project.accounts.addresses`."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    address = models.EmailField(blank=True)
    is_confirmed = models.BooleanField(default=False)
    asked_at = models.DateTimeField(default=timezone.now)
    mails_that_day = models.PositiveSmallIntegerField(default=0)

    class Meta:
        default_permissions = ()
        verbose_name = _("confirmation of the address")

    def __str__(self) -> str:
        return f"address check of {self.user_id}"


class ResetMail(models.Model):
    """When a person was last sent a link to a new password, so that nobody can flood them."""

    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    asked_at = models.DateTimeField(null=True)

    class Meta:
        default_permissions = ()
        verbose_name = _("password reset")

    def __str__(self) -> str:
        return f"reset mail of {self.user_id}"


class DerivedData(models.Model):
    """At most one row: what a superuser chose. See `project.derived_data`."""

    is_allowed = models.BooleanField()

    class Meta:
        default_permissions = ()
        verbose_name = verbose_name_plural = _("derived data")

    def __str__(self) -> str:
        return "DERIVED_DATA"
