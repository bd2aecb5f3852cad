"""What people have chosen to be mailed, and the mails that have yet to go."""

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Subscription(models.Model):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    downloads = models.BooleanField(_("When a long download ends or fails"), default=False)
    digests = models.BooleanField(
        _("When one of my watches finds something, or keeps failing"), default=False
    )
    # A job has no request to tell it these. SITE_URL and the person's own choice go first.
    origin = models.CharField(max_length=255, editable=False)
    language = models.CharField(max_length=16, editable=False)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"subscription of {self.user_id}"


class Topic(models.TextChoices):
    """Each is a flag of Subscription, and the name of a mail's template."""

    DOWNLOADS = "downloads"
    DIGESTS = "digests"


class Notice(models.Model):
    """A mail to send. It is worded as it goes, and holds nothing that YouTube gave."""

    subscription = models.ForeignKey(Subscription, models.CASCADE, related_name="notices")
    topic = models.CharField(max_length=16, choices=Topic)
    facts = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)
    not_before = models.DateTimeField(default=timezone.now)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"notice {self.pk}"
